// What the modules export, for simulate to check before a run.

import { Meter } from './meter.ts';
import { manifest, newCopy } from './program.ts';
import { roomExports, roomMistakes } from './room.ts';
import { buildStepper } from './world.ts';

/** JSON in which what is not a finite number stays visible as a mistake, and does not become null. */
export const toJSON = (value: unknown): string =>
  JSON.stringify(value, (_key, item) =>
    (typeof item === 'number' && !Number.isFinite(item)) || typeof item === 'bigint' || typeof item === 'function' ? String(item) : item);

/** Returns the Go type `description`. */
export async function describe(): Promise<object> {
  const copy = newCopy();
  const exports = await copy[0]();
  const mistakes: string[] = [];
  const { timestep, epsilon, maxPredictedBodies, smoothingHalfLifeMs, smoothingSnapUnits, renderLagTicks } = exports;
  if (exports.world !== undefined && typeof exports.world !== 'function') {
    mistakes.push(`${manifest.names[0]}: the export \`world\` must be a function that returns a stepper`);
  } else if (exports.world === undefined && typeof (exports.default?.world ?? exports.default) === 'function') {
    mistakes.push(`${manifest.names[0]}: export the factory by name, as \`export function world()\`, and not by default`);
  }
  if (manifest.room) {
    const name = manifest.names[manifest.room];
    mistakes.push(...roomMistakes(await roomExports(copy)).map((mistake) => `${name}: ${mistake}`));
  }
  for (const module of Object.values(manifest.behaviors)) {
    if (typeof (await copy[module]()).default !== 'function') {
      mistakes.push(`${manifest.names[module]}: a behavior module's default export must be a function that returns the behavior`);
    }
  }
  const stepper = mistakes.length > 0 ? undefined : buildStepper(exports, 'server', new Meter(0, 0, false));
  return {
    timestep, maxPredictedBodies, smoothingHalfLifeMs, smoothingSnapUnits, renderLagTicks, mistakes,
    epsilon: typeof epsilon === 'object' || epsilon === undefined ? epsilon : { default: epsilon },
    noFactory: exports.world === undefined,
    missingHooks: stepper && (['readState', 'writeState'] as const).filter((hook) => !stepper[hook]),
    behaviors: Object.keys(exports.behaviors ?? {}),
  };
}

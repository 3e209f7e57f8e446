// What the modules export, for simulate to check before a run.

import { Meter } from './meter.ts';
import { memoryNotes } from './once.ts';
import { gameExports } from './plain.ts';
import { PLAIN_EXPORTS, inferPlain, isPlain } from './plain_describe.ts';
import { Mistake } from './plain_shape.ts';
import { manifest, newCopy, packages } from './program.ts';
import { roomExports, roomMistakes, roomNotes } from './room.ts';
import { buildStepper } from './world.ts';

const TUNING = ['timestep', 'epsilon', 'maxPredictedBodies', 'smoothingHalfLifeMs', 'smoothingSnapUnits', 'renderLagTicks', 'maxWorlds', 'solverWorkers', 'solverPrecision'];

/** Returns the Go type `description`. */
export async function describe(): Promise<object> {
  try {
    return await describeModules();
  } catch (thrown) {
    const mistake = thrown instanceof Mistake ? thrown.message : packages.explain(thrown);
    if (mistake === undefined) throw thrown;
    return { mistakes: [`${manifest.names[0]}: ${mistake}`] };
  }
}

async function describeModules(): Promise<object> {
  const copy = newCopy();
  const exports = gameExports(await copy[0]());
  const mistakes: string[] = [];
  const notes = worldNotes(exports);
  if (exports.world !== undefined && typeof exports.world !== 'function') {
    mistakes.push(`${manifest.names[0]}: the export \`world\` must be a function that returns a stepper`);
  } else if (exports.world === undefined && typeof (exports.default?.world ?? exports.default) === 'function') {
    mistakes.push(`${manifest.names[0]}: export the factory by name, as \`export function world()\`, and not by default`);
  }
  if (manifest.room) {
    const [name, room] = [manifest.names[manifest.room], await roomExports(copy)];
    mistakes.push(...roomMistakes(room).map((mistake) => `${name}: ${mistake}`));
    // One file may be both modules.
    if (mistakes.length === 0 && name !== manifest.names[0]) notes.push(...roomNotes(name, room));
  }
  for (const module of Object.values(manifest.behaviors)) {
    if (typeof (await copy[module]()).default !== 'function') {
      mistakes.push(`${manifest.names[module]}: a behavior module's default export must be a function that returns the behavior`);
    }
  }
  const stepper = mistakes.length > 0 ? undefined : buildStepper(exports, 'server', new Meter(0, 0, false));
  if (stepper && !stepper.saveWorld !== !stepper.restoreWorld) notes.push(`The stepper of ${manifest.names[0]} has only one of saveWorld and restoreWorld, so it is never saved.`);
  const inferred = mistakes.length === 0 && isPlain(exports) ? inferPlain(exports, manifest.names[0]) : undefined;
  if (stepper || inferred) notes.push(...(await memoryNotes(manifest.names[0], () => newCopy()[0]())));
  return {
    ...Object.fromEntries(TUNING.map((name) => [name, exports[name]])),
    ...inferred,
    mistakes,
    notes: [...(inferred?.notes ?? []), ...notes],
    loaded: packages.files(),
    noFactory: exports.world === undefined && !inferred,
    missingHooks: stepper && (['applyIntent', 'readState', 'writeState'] as const).filter((hook) => !stepper[hook]),
    saves: typeof stepper?.saveWorld === 'function' && typeof stepper.restoreWorld === 'function',
    behaviors: Object.keys(exports.behaviors ?? {}),
  };
}

/** Finds the exports that look like one of ours, which the module lacks. */
function worldNotes(exports: Record<string, unknown>): string[] {
  const plain = (name: string) => name.toLowerCase().replaceAll('_', '').replace(/^(create|make|build|new)|s$/g, '');
  return [...(isPlain(exports) ? PLAIN_EXPORTS : ['world']), 'behaviors', ...TUNING].flatMap((wanted) => {
    const given = Object.keys(exports).find((name) => plain(name) === plain(wanted));
    return given && !(wanted in exports) ? `${manifest.names[0]} exports ${given}, which is not used. Export it as ${wanted}.` : [];
  });
}

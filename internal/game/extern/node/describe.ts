// What the modules export, for simulate to check before a run.

import { Meter } from './meter.ts';
import { memoryNotes } from './once.ts';
import { gameExports } from './plain.ts';
import { PLAIN_EXPORTS, inferPlain, isPlain } from './plain_describe.ts';
import { Mistake } from './plain_shape.ts';
import { type Copy, manifest, newCopy, packages } from './program.ts';
import { HOOKS, roomExports, roomMistakes, roomNotes } from './room.ts';
import { TUNING, configOf, describeConfig, factoryOf, worldExports } from './room_config.ts';
import { buildStepper } from './world.ts';

/** Returns the Go type `description`. */
export async function describe(): Promise<object> {
  try {
    return await describeModules();
  } catch (thrown) {
    const mistake = thrown instanceof Mistake ? thrown.message : packages.explain(thrown);
    if (mistake === undefined) throw thrown;
    return { mistakes: [`${(thrown instanceof Mistake && thrown.cause) || manifest.names.find(Boolean)}: ${mistake}`] };
  }
}

async function describeModules(): Promise<object> {
  const copy = newCopy();
  const exports = gameExports(await worldExports(copy));
  const mistakes: string[] = [];
  const notes = worldNotes(exports);
  if (exports.world !== undefined && typeof exports.world !== 'function') {
    mistakes.push(`${manifest.names[0]}: the export \`world\` must be a function that returns a stepper`);
  } else if (exports.world === undefined && !isPlain(exports) && typeof (exports.default?.world ?? exports.default) === 'function') {
    mistakes.push(`${manifest.names[0]}: export the factory by name, as \`export function world()\`, and not by default`);
  }
  const room = await describeRoom(copy, exports, mistakes, notes);
  for (const module of Object.values(manifest.behaviors)) {
    if (typeof (await copy[module]()).default !== 'function') {
      mistakes.push(`${manifest.names[module]}: a behavior module's default export must be a function that returns the behavior`);
    }
  }
  const factory = await factoryOf(copy, 'server');
  const stepper = mistakes.length > 0 ? undefined : buildStepper(factory, 'server', new Meter(0, 0, false));
  if (stepper && !stepper.saveWorld !== !stepper.restoreWorld) notes.push(`The stepper of ${manifest.names[0]} has only one of saveWorld and restoreWorld, so it is never saved.`);
  const inferred = mistakes.length === 0 && isPlain(exports) ? inferPlain(exports, manifest.names[0]) : undefined;
  if (stepper || inferred) notes.push(...(await memoryNotes(manifest.names[0], () => newCopy()[0]())));
  return {
    ...Object.fromEntries(TUNING.map((name) => [name, exports[name]])),
    ...inferred,
    room,
    mistakes,
    notes: [...(inferred?.notes ?? []), ...notes],
    loaded: packages.files(),
    noFactory: factory.world === undefined && !inferred,
    missingHooks: stepper && (['applyIntent', 'readState', 'writeState'] as const).filter((hook) => !stepper[hook]),
    saves: typeof stepper?.saveWorld === 'function' && typeof stepper.restoreWorld === 'function',
    configures: typeof stepper?.configure === 'function',
    behaviors: Object.keys(exports.behaviors ?? {}),
  };
}

/** Checks the room module, which may be the world's own file, and describes its config if it has one. */
async function describeRoom(copy: Copy, world: Record<string, any>, mistakes: string[], notes: string[]): Promise<object | undefined> {
  const [name, worldName] = [manifest.names[manifest.room ?? 0], manifest.names[0]];
  const config = configOf(await copy[manifest.room ?? 0]());
  if (configOf(world) && name !== worldName) throw new Mistake(`it is a room already, so the scenario cannot have ${name} as its \`room\`; remove that key`);
  if (!config && !manifest.room) return undefined;
  const described = config && describeConfig(name, config, [...HOOKS, 'systems', 'mortal', 'settings']);
  manifest.roomHasWorld = config?.physics?.world !== undefined;
  if (worldName === '' || isPlain(world)) {
    const has = manifest.roomHasWorld ? 'physics.world' : config?.schema && isPlain(world) ? 'schema' : undefined;
    if (has) mistakes.push(`${name}: the scenario's world brings its own ${has === 'schema' ? 'schema' : 'stepper'}, so the room cannot have a ${has}; remove it`);
  }
  const module = await roomExports(copy);
  mistakes.push(...roomMistakes(module, config !== undefined).map((mistake) => `${name}: ${mistake}`));
  // One file may be both modules, and then only its config is the room's.
  if (mistakes.length === 0) notes.push(...(described?.notes ?? []), ...roomNotes(name, name !== worldName ? module : (config ?? {})));
  return described?.room;
}

/** Finds the exports that look like one of ours, which the module lacks. */
function worldNotes(exports: Record<string, unknown>): string[] {
  const plain = (name: string) => name.toLowerCase().replaceAll('_', '').replace(/^(create|make|build|new)|s$/g, '');
  return [...(isPlain(exports) ? PLAIN_EXPORTS : ['world']), 'behaviors', ...TUNING].flatMap((wanted) => {
    const given = Object.keys(exports).find((name) => plain(name) === plain(wanted));
    return given && !(wanted in exports) ? `${manifest.names[0]} exports ${given}, which is not used. Export it as ${wanted}.` : [];
  });
}

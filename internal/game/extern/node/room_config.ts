// A room config: the default export that holds a room's schema, rate, world and code.

import type { Context, Room, RoomConfig, State, System } from 'simulate';
import { Mistake } from './plain_shape.ts';
import { shown } from './plain_values.ts';
import { type Copy, manifest } from './program.ts';

type Exports = Record<string, any>;

export const TUNING = ['timestep', 'epsilon', 'maxPredictedBodies', 'smoothingHalfLifeMs', 'smoothingSnapUnits', 'renderLagTicks', 'maxWorlds', 'solverWorkers', 'solverPrecision'];
const CONFIG_KEYS = ['schema', 'mode', 'tickRate', 'physics', 'rpc'];
const PHYSICS_KEYS = ['engine', 'timestep', 'history', 'world'];
/** What other engines take from a config, and a stepper does itself. */
const STEPPERS_OWN = { gravity: 'apply it in step', setup: 'do that in world()', bodies: 'make them in createBody', intents: 'apply them in applyIntent' };
const MAX_HISTORY = 240;

const isObject = (value: unknown): value is Exports => typeof value === 'object' && value !== null && !Array.isArray(value);

export function configOf(exports: Exports): RoomConfig | undefined {
  const config = exports.default;
  return isObject(config) && !config.spawn && CONFIG_KEYS.some((key) => key in config) ? config : undefined;
}

/** The exports of the world module. A room that is named alone has those of the world module beside it too. */
export async function worldExports(copy: Copy): Promise<Exports> {
  const exports = await copy[0]();
  if (!manifest.shared || !configOf(exports)) return exports;
  const shared = await copy[manifest.shared]();
  return { ...Object.fromEntries([...TUNING, 'behaviors'].flatMap((name) => (name in shared ? [[name, shared[name]]] : []))), ...exports };
}

/** What builds one side's stepper. The server takes the config's factory, and so do clients that have none of their own. */
export async function factoryOf(copy: Copy, side: Context['side']): Promise<Exports> {
  const exports = await copy[0]();
  if (!manifest.roomHasWorld || (side === 'client' && exports.world !== undefined)) return exports;
  return { world: configOf(await copy[manifest.room ?? 0]())!.physics!.world };
}

/** The system that hands each event to the `rpc` of its name. */
export function rpcSystem({ rpc }: RoomConfig): System[] {
  const run = (state: State, _dt: number, room: Room): void => {
    const failures: unknown[] = [];
    for (const { name, data, player, step } of room.events) {
      try {
        const result: unknown = Object.hasOwn(rpc!, name) ? rpc![name](state, data, { room, player, step }) : undefined;
        if (!(result instanceof Promise)) continue;
        result.catch(() => {});
        throw new TypeError(`rpc.${name} cannot be async: the tick does not wait for it`);
      } catch (thrown) {
        failures.push(thrown); // one player's call does not cost the others theirs
      }
    }
    if (failures.length > 0) throw failures[0];
  };
  return rpc ? [{ name: 'rpc', run }] : [];
}

/** Returns the Go type `roomConfig`, and what is to be said of the config. It throws a Mistake if the config is refused. */
export function describeConfig(file: string, config: Exports, known: readonly string[]): { room: object; notes: string[] } {
  const { mode = 'tick', tickRate, physics = {}, rpc = {}, schema } = config;
  const require = (ok: unknown, message: string): void => {
    if (!ok) throw new Mistake(message, { cause: file });
  };
  require(mode === 'tick' || mode === 'event', `mode is ${shown(mode)}; write 'tick'`);
  require(mode === 'tick' || config.physics === undefined, "mode 'event' cannot have physics, which needs a tick; write mode: 'tick'");
  require(mode === 'tick' || config.tick === undefined, "mode 'event' cannot have a tick; write mode: 'tick'");
  require(isObject(physics), `physics is ${shown(physics)}; write { timestep, history, world }`);
  const { engine = 'custom', timestep, history = 0, world } = physics;
  require(engine === 'custom', `physics.engine is ${shown(engine)}, and only 'custom' has a stepper to run and to fill physics.state; wrap the engine in physics.world`);
  for (const [key, instead] of Object.entries(STEPPERS_OWN)) {
    require(!(key in physics || key in config), `${key in physics ? 'physics.' : ''}${key} is not for a custom room, whose stepper does that; ${instead}`);
  }
  require(Number.isInteger(history) && history >= 0 && history <= MAX_HISTORY, `physics.history is ${shown(history)}; write a number of steps from 0 to ${MAX_HISTORY}`);
  require(tickRate === undefined || (typeof tickRate === 'number' && tickRate >= 1 && tickRate <= 1000), `tickRate is ${shown(tickRate)}; write a number from 1 to 1000`);
  require(timestep === undefined || (typeof timestep === 'number' && timestep >= 0.001 && timestep <= 1), `physics.timestep is ${shown(timestep)}; give it in seconds, from 0.001 to 1, such as 1 / 60`);
  require(!tickRate || !timestep || Math.abs(tickRate * timestep - 1) <= 1e-9, `physics.timestep is ${timestep}, but a tickRate of ${tickRate} makes it 1 / ${tickRate}; make them agree`);
  require(world === undefined || typeof world === 'function', 'physics.world must be a function that returns a stepper');
  require(world || config.physics === undefined || manifest.room, 'physics has no world; write world: () => makeStepper()');
  require(isObject(rpc) && Object.values(rpc).every((call) => typeof call === 'function'), 'rpc must be an object of functions, as in { warp(state, data, ctx) {} }');
  require(schema === undefined || (isObject(schema) && Object.values(schema).every((each) => isObject(each) && isObject(each.fields))),
    'the schema must be an object of entities, as in defineRoom({ runners: entity({ x: f32 }) }, config)');
  const unused = [
    ...Object.keys(config).filter((key) => ![...CONFIG_KEYS, ...known].includes(key) && typeof config[key] !== 'function'),
    ...Object.keys(physics).filter((key) => !PHYSICS_KEYS.includes(key)).map((key) => `physics.${key}`),
  ];
  return {
    room: { file, history, timestep: timestep ?? (tickRate && 1 / tickRate), hasWorld: world !== undefined, schema: schema && scenarioSchema(schema) },
    notes: unused.length > 0 ? [`The room config of ${file} has ${unused.join(', ')}, which simulate does not use.`] : [],
  };
}

/** Entities as a scenario would write them. One that is steered is each player's, unless it says how its rows come to be. */
function scenarioSchema(schema: Exports): object {
  return Object.fromEntries(Object.entries(schema).map(([name, { physics, ...rest }]) => {
    const owned = physics?.intents?.length > 0 && rest.count === undefined && !rest.spawnable;
    return [name, { owned, ...rest, ...physics }];
  }));
}

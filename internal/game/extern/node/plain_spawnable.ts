// A plain game's `spawnable`: the kinds of object that its steps make and remove, such as bullets.

import type { PlainGame, Spawnable } from 'simulate';
import { copyOf } from './plain_access.ts';
import { Mistake } from './plain_shape.ts';
import { shown } from './plain_values.ts';
import { params } from './schema.ts';

const EXAMPLE = 'export const spawnable = { bullets: { spawn: () => ({ x: 0, vx: 0 }), step(bullet, dt, context) {} } }';

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

export function readKinds(given: unknown = {}): [string, Spawnable][] {
  const kinds = isObject(given) && !Array.isArray(given) ? Object.entries(given as Record<string, Spawnable>) : undefined;
  const wrong = kinds?.find(([, kind]) => typeof kind?.spawn !== 'function' || typeof kind.step !== 'function');
  if (!kinds || wrong) throw new Mistake(`${wrong ? `spawnable.${wrong[0]} needs a spawn and a step` : `spawnable is ${shown(given)}`}; write ${EXAMPLE}`);
  if (kinds.some(([name]) => name === 'players')) throw new Mistake('spawnable cannot have `players`, which are the game\'s own; use another name');
  return kinds;
}

export function kindOf({ spawnable = {} }: PlainGame, collection: string): Spawnable {
  if (typeof collection === 'string' && Object.hasOwn(spawnable, collection)) return spawnable[collection];
  const known = Object.keys(spawnable).join(', ');
  throw new RangeError(`rows was given the collection ${shown(collection)}; ${known ? `the game's spawnable has ${known}` : `first ${EXAMPLE}`}`);
}

/** What a kind's `spawn` returns, with the values that a step gave to rows.add laid over it. */
export function makeSpawnable(game: PlainGame, collection: string, values: object = {}): object {
  const kind = kindOf(game, collection);
  const made = kind.spawn({ params });
  if (!isObject(made)) throw new Mistake(`spawnable.${collection}.spawn returned ${shown(made)}; return an object, such as { x: 0, vx: 0 }`);
  const { synced } = kind;
  const sent = synced && (Array.isArray(synced) ? synced : Object.entries(synced).flatMap(([path, type]) => (type === false ? [] : path)));
  return overlay(made, values, { collection, sent }, '');
}

/** Copies what it changes, since `spawn` may give out a constant. */
function overlay(base: object, values: object, kind: { collection: string; sent?: readonly string[] }, prefix: string): object {
  let result: any = base;
  for (const [key, value] of Object.entries(values)) {
    const [path, held] = [prefix + key, result[key]];
    if (!(key in base)) throw new RangeError(`a new row of ${kind.collection} was given ${path}, which its spawn does not make`);
    if (Object.is(value, held) || typeof held === 'function') continue;
    if (isObject(value) && !isObject(held)) throw new TypeError(`${path} of a new row of ${kind.collection} is an object, and its spawn makes it ${shown(held)}. A row holds no reference; its step has context.maker`);
    if (prefix.length > 200) throw new RangeError(`${path.slice(0, 60)}... of a new row of ${kind.collection} is nested too deep, or in a cycle`);
    // Both sides make the object from its row, so what is not sent would be lost on both, and never noticed.
    if (!isObject(value) && kind.sent && !kind.sent.some((sent) => `${path}.`.startsWith(`${sent}.`))) {
      throw new RangeError(`a new row of ${kind.collection} was given ${path}, which its synced leaves out; a row starts from what is synced`);
    }
    if (result === base) result = copyOf(base);
    result[key] = isObject(value) ? overlay(held, value, kind, `${path}.`) : value;
  }
  return result;
}

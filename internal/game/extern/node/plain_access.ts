// Moving a player's fields to and from its pose and state. The code is compiled from the plan, since
// it runs for every body in every step, and a loop over paths costs several times as much.

import type { Fields, Pose } from 'simulate';
import { type Field, type Part, fieldsOf } from './plain_plan.ts';
import { RESERVED, decode, encode, refuse } from './plain_values.ts';

/** A player, and by part the object that was last written to. */
export interface Held {
  player: object;
  readonly written: (object | undefined)[];
}

export interface Access {
  readPose(player: object, into: Pose): void;
  readState(player: object, into: Fields): void;
  writePose(held: Held, pose: Readonly<Pose>): void;
  writeState(held: Held, state: Readonly<Fields>): void;
}

const quote = JSON.stringify;
const isPose = (field: Field): boolean => field.channel !== undefined;
const isState = (field: Field): boolean => field.channel === undefined;

/** A shallow copy that keeps the object's methods. */
export function copyOf(object: object): object {
  if (Array.isArray(object) || ArrayBuffer.isView(object)) return (object as unknown[]).slice();
  const prototype = Object.getPrototypeOf(object);
  return prototype === Object.prototype ? { ...object } : Object.assign(Object.create(prototype), object);
}

function requireObject(value: unknown, path: string): unknown {
  return typeof value === 'object' && value !== null ? value : refuse(path, value, 'an object');
}

export function compileAccess(root: Part): Access {
  const numbers = new Map<Part, number>();
  const numberOf = (part: Part): number => numbers.get(part) ?? numbers.set(part, numbers.size).size - 1;

  const reads = (part: Part, from: string, wanted: (field: Field) => boolean): string[] => {
    if (!fieldsOf(part).some(wanted)) return [];
    const object = `part${numberOf(part)}`;
    return [
      `const ${object} = requireObject(${from}, ${quote(part.keys.join('.'))});`,
      ...part.fields.filter(wanted).map((field) => readField(field, `${object}[${quote(field.keys.at(-1))}]`)),
      ...part.parts.flatMap((inner) => reads(inner, `${object}[${quote(inner.keys.at(-1))}]`, wanted)),
    ];
  };

  const writes = (part: Part, place: string, wanted: (field: Field) => boolean): string[] => {
    if (!fieldsOf(part).some(wanted)) return [];
    const [object, last] = [`part${numberOf(part)}`, `held.written[${numberOf(part)}]`];
    const copy = `${place} = ${object} = copyOf(${object})`;
    return [
      `let ${object} = requireObject(${place}, ${quote(part.keys.join('.'))});`,
      part.copy === 'always' ? `${copy};` : '',
      // What a step put in place of the player's own object may be a constant of the game's, such as a zero vector.
      part.copy === 'once-replaced' ? `if (${object} !== ${last}) { if (${last} !== undefined) ${copy}; ${last} = ${object}; }` : '',
      ...part.fields.filter(wanted).map((field) => writeField(field, `${object}[${quote(field.keys.at(-1))}]`)),
      ...part.parts.flatMap((inner) => writes(inner, `${object}[${quote(inner.keys.at(-1))}]`, wanted)),
      part.assigned ? `${place} = ${object};` : '',
    ];
  };

  const method = (head: string, lines: string[]): string => `${head} {\nlet value;\n${lines.join('\n')}\n}`;
  const methods = [
    method('readPose(player, row)', reads(root, 'player', isPose)),
    method('readState(player, row)', reads(root, 'player', isState)),
    method('writePose(held, row)', writes(root, 'held.player', isPose)),
    method('writeState(held, row)', writes(root, 'held.player', isState)),
  ];
  const helpers = { copyOf, requireObject, encode, decode };
  return new Function(...Object.keys(helpers), `'use strict'; return {${methods.join(',\n')}};`)(...Object.values(helpers));
}

function readField({ name, codec, channel }: Field, place: string): string {
  const slow = `encode(${quote(codec)}, value, ${quote(name)})`;
  // An infinite position or velocity is a fault, where an infinite timer is a value like any other.
  const usual = channel ? `typeof value === 'number'` : 'Number.isFinite(value)';
  return `value = ${place}; row[${quote(channel ?? name)}] = ${codec === 'number' ? `${usual} ? value : ${slow}` : slow};`;
}

function writeField({ name, codec, channel, late }: Field, place: string): string {
  const read = `value = row[${quote(channel ?? name)}];`;
  const slow = `decode(${quote(codec)}, value, ${quote(name)})`;
  if (late) return `${read} value = ${slow}; if (value !== undefined) ${place} = value; else if (${place} !== undefined) delete ${place};`;
  if (channel || codec === 'word') return `${read} ${place} = value;`;
  return `${read} ${place} = ${codec === 'number' ? `value < ${RESERVED} ? value : ${slow}` : slow};`;
}

/** Returns a test that throws once a player has a key or an item which the plan lacks, and which no rebase would restore. */
export function newKeyWatch(part: Part): (object: any) => void {
  const known = part.known && new Set(part.known);
  const inner = part.parts.map((each) => [each.keys.at(-1)!, newKeyWatch(each)] as const);
  return (object) => {
    if (typeof object !== 'object' || object === null) return; // reading its fields says so
    if (part.length !== undefined && object.length !== part.length) refuse(part.keys.join('.'), object, `an array of ${part.length}`);
    for (const key of known ? Object.keys(object) : []) {
      if (known!.has(key) || typeof object[key] === 'function') continue;
      const path = [...part.keys, key].join('.');
      throw new TypeError(`the player's ${path} appeared in mid-game, so no row carries it. Give it a first value in spawn, or export a \`synced\` that leaves it out`);
    }
    for (const [key, watch] of inner) watch(object[key]);
  };
}

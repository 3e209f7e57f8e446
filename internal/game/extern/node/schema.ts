// The schema and params that every world of this process shares.

import type { Fields, Pose } from 'simulate';
import { request } from './pipe.ts';

export const CHANNELS = ['x', 'y', 'z', 'qx', 'qy', 'qz', 'qw', 'vx', 'vy', 'vz', 'wx', 'wy', 'wz'] as const;
export const POSE = CHANNELS.length;
const UNBOUND = 0xffffffff;

/** The values of a bool or a list of names, in the order of their numbers. A number has none. */
export type Words = readonly (boolean | string)[] | undefined;

export interface Collection {
  name: string;
  /** The length of a body's vector: the pose, then the state. */
  width: number;
  fields: string[];
  /** Whether each field belongs to the body. */
  bound: boolean[];
  state: string[];
  /** One for each field, and one for each state field. */
  words: Words[];
  stateWords: Words[];
  /** For each state field, what the wire makes of a number. */
  stateRounding: ((value: number) => number)[];
  /** A record of first values. Its copies share one hidden class, which keeps the user's code fast. */
  blank: Fields;
}

export let collections: Collection[] = [];
export let params: Record<string, unknown> = {};

export function readParams(): void {
  params = JSON.parse(request.text(), (_key, value) => Object.freeze(value));
}

export function readSchema(): void {
  collections = request.list(() => {
    const [name, width] = [request.text(), request.u32()];
    const fields = request.list(() => ({ name: request.text(), entry: request.u32() }));
    const state = fields.filter((f) => f.entry >= POSE && f.entry !== UNBOUND).sort((a, b) => a.entry - b.entry);
    return {
      name,
      width,
      fields: fields.map((f) => f.name),
      bound: fields.map((f) => f.entry !== UNBOUND),
      state: state.map((f) => f.name),
      words: [],
      stateWords: [],
      stateRounding: [],
      blank: {},
    };
  });
  for (const c of collections) {
    const types = c.fields.map(() => request.text());
    c.words = types.map(wordsOf);
    c.stateRounding = c.state.map((name) => roundingOf(types[c.fields.indexOf(name)]));
    c.stateWords = c.state.map((name) => c.words[c.fields.indexOf(name)]);
    c.blank = Object.fromEntries(c.fields.map((name, field) => [name, toGame(c.words[field], 0)]));
  }
}

export function wordsOf(type: string): Words {
  if (type === 'bool') return [false, true];
  return type.startsWith('[') ? type.slice(1, -1).split(',').map((name) => name.trim()) : undefined;
}

/** Rounds as the Go type `fieldtype.Codec` does. A word is left to toGame. */
function roundingOf(type: string): (value: number) => number {
  if (['f32', 'radians', 'degrees'].includes(type)) return Math.fround;
  const [, sign, bits, step = 1] = /^([iu])(\d+)(?:\*(.+))?$/.exec(type) ?? [];
  if (!sign) return (value) => value;
  const [scale, least] = [Number(step), sign === 'i' ? -(2 ** (Number(bits) - 1)) : 0];
  const [greatest, perUnit] = [least + 2 ** Number(bits) - 1, Math.round(1 / scale)];
  const clamp = (count: number): number => Math.min(Math.max(Math.round(count), least), greatest) + 0;
  return 1 / perUnit === scale ? (value) => clamp(value * perUnit) / perUnit : (value) => clamp(value / scale) * scale;
}

/** A field's number as the game's code sees it. */
export function toGame(words: Words, value: number): number | boolean | string {
  if (words === undefined) return value;
  return words[Math.min(Math.max(Math.round(value), 0), words.length - 1)] ?? value;
}

/** The number for what the game's code gave a field. */
export function fromGame(words: Words, value: unknown, field: string): number {
  if (typeof value === 'number') return value;
  if (words === undefined || typeof value !== 'string') return Number(value);
  const index = words.indexOf(value);
  if (index < 0) throw new RangeError(`${field} is ${JSON.stringify(value.slice(0, 100))}, which is not one of its type's values: ${words.join(', ')}`);
  return index;
}

export function readRecord({ fields, words }: Collection, into: Fields): Fields {
  for (let i = 0; i < fields.length; i++) into[fields[i]] = toGame(words[i], request.f64());
  return into;
}

export const restingPose = (): Pose => ({ x: 0, y: 0, z: 0, qx: 0, qy: 0, qz: 0, qw: 1, vx: 0, vy: 0, vz: 0, wx: 0, wy: 0, wz: 0 });

export function fillPose(pose: Pose, numbers: number[], at: number): Pose {
  pose.x = numbers[at];
  pose.y = numbers[at + 1];
  pose.z = numbers[at + 2];
  pose.qx = numbers[at + 3];
  pose.qy = numbers[at + 4];
  pose.qz = numbers[at + 5];
  pose.qw = numbers[at + 6];
  pose.vx = numbers[at + 7];
  pose.vy = numbers[at + 8];
  pose.vz = numbers[at + 9];
  pose.wx = numbers[at + 10];
  pose.wy = numbers[at + 11];
  pose.wz = numbers[at + 12];
  return pose;
}

// Deciding, from a player's shape, what its row carries and how.

import type { Input } from './plain_inputs.ts';
import { LIST_SYNCED, Mistake, SCALARS, type Shape, type Synced } from './plain_shape.ts';
import { type Codec, encode } from './plain_values.ts';

/** All that a process needs to play a plain game. The first one works it out, and simulate gives it to the rest. */
export interface Plan {
  root: Part;
  inputs: Input[];
  /** The game's other collections, by name. */
  spawnable?: Record<string, Part>;
  /** The strings that players have been seen to hold. */
  texts: string[];
  /** Whether `step` has no use for the other players, so that a client needs no proxies. */
  solitary: boolean;
}

/** An object in the player. */
export interface Part {
  keys: string[];
  fields: Field[];
  parts: Part[];
  /** When it is copied before a write, so that an object which something else holds too is not changed. */
  copy: 'always' | 'once-replaced' | 'never';
  /** Whether it is assigned after a write, since its getter may have given a copy. */
  assigned: boolean;
  /** If all of it is synced: the keys that it may have, or its length if it is an array. */
  known?: string[];
  length?: number;
}

export interface Field {
  name: string;
  keys: string[];
  codec: Codec;
  type: unknown;
  /** The pose channel that holds it. Without one it is state. */
  channel?: string;
  /** Whether it is missing at spawn. */
  late: boolean;
}

export const fieldsOf = (part: Part): Field[] => [...part.fields, ...part.parts.flatMap(fieldsOf)];

/** A field of an object, as a record holds it. */
export const carriedValue = (object: object, { name, keys, codec }: Field): number | boolean | string =>
  encode(codec, keys.reduce((holder: any, key) => holder?.[key], object), name);

export class Planner {
  readonly notes: string[] = [];
  /** The paths of references to the game's own objects, and of what `synced` leaves out. */
  readonly shared: string[] = [];
  readonly unsynced: string[] = [];

  constructor(private readonly synced: Synced) {}

  plan(root: Shape): Part {
    keepAliasedInPlace(root);
    const part = this.part(root, true);
    const late = fieldsOf(part).flatMap((field) => (field.late ? field.name : []));
    if (late.length > 0) this.notes.push(`The player gains ${late.join(', ')} only after spawn. That is carried, but a field is best given its first value in spawn.`);
    return part;
  }

  private part(shape: Shape, inherited: unknown): Part {
    const keepsPlace = shape.irreplaceable || shape.accessor || !shape.writable;
    const part: Part = {
      keys: shape.keys, fields: [], parts: [], assigned: shape.accessor && shape.writable,
      copy: keepsPlace ? 'never' : shape.borrowed || shape.replaced ? 'always' : 'once-replaced',
      ...(shape.whole && (shape.length === undefined ? { known: [...shape.children.keys(), ...shape.passed] } : { length: shape.length })),
    };
    if (!shape.whole) this.unsynced.push(...[...shape.passed].map((key) => [...shape.keys, key].join('.')));
    for (const child of shape.children.values()) {
      const declared = this.synced?.get(child.path) ?? true;
      const type = declared === true ? inherited : declared;
      if (child.named && !child.present) {
        const keys = [...shape.children].filter(([, each]) => each.present).map(([key]) => key).concat(...shape.passed);
        throw new Mistake(`synced names ${child.path}, which the player does not have; ${shape.path || 'it'} has ${keys.slice(0, 30).join(', ') || 'no fields'}`);
      }
      if (child.obstacle) this.cannotCarry(child, child.obstacle);
      else if (child.kinds.has('own')) part.parts.push(this.part(child, type));
      else if (child.varies) this.cannotCarry(child, 'refers to one shared object and then another');
      else if (child.kinds.has('shared')) this.shared.push(child.path);
      else if (child.kinds.has('alias')) continue;
      else if (child.named && !child.whole) throw new Mistake(`synced names a path inside ${child.path}, which is not an object`);
      else if (child.writable && !child.kinds.has('function')) part.fields.push(this.field(child, type));
      else if (child.named) this.cannotCarry(child, child.writable ? 'is a function' : 'is read-only');
    }
    const unreached = shape.whole ? shape.privates.filter((name) => !shape.children.has(name)).map((name) => [...shape.keys, `#${name}`].join('.')) : [];
    if (unreached.length > 0) this.notes.push(`A rebase restores the player's private ${unreached.join(', ')} only through a getter and a setter.`);
    return part;
  }

  /** What the game says that it sends must be sent, or the run would blame the game for our omission. */
  private cannotCarry({ path }: Shape, obstacle: string): void {
    const message = `${path} ${obstacle}, so it cannot be carried`;
    const advice = 'in numbers, booleans, short strings and fixed arrays';
    if (this.synced) throw new Mistake(`the player's ${message}. Keep it ${advice}, or leave it out of \`synced\``);
    this.notes.push(`The player's ${message}, and a rebase does not restore it. If your netcode sends it, keep it ${advice}.`);
  }

  private field(shape: Shape, declared: unknown): Field {
    const { path, keys, kinds, spawned } = shape;
    const types = SCALARS.filter((kind) => kinds.has(kind));
    if (types.length > 1) this.notes.push(`The player's ${path} changes type, between ${types.join(' and ')}. It is carried, but most netcode would not keep that.`);
    const only = types.length === 1 && !kinds.has('empty') && spawned ? types[0] : undefined;
    const [codec, type] = choose(only, declared);
    if (!codec) {
      const held = [...types.map((kind) => `a ${kind}`), ...(kinds.has('empty') || !spawned ? ['null or undefined'] : [])].join(' or ');
      throw new Mistake(`the player's ${path} holds ${held}, which the type ${JSON.stringify(declared)} cannot carry; write true in its place`);
    }
    return { name: path, keys, codec, type, late: !spawned };
  }
}

/** Pairs what a field holds with the wire type that `synced` gives it, which is true for our choice. */
function choose(held: string | undefined, declared: unknown): [Codec?, unknown?] {
  const isNames = Array.isArray(declared) || (typeof declared === 'string' && declared.startsWith('['));
  if (held === 'number') return isNames || declared === 'bool' ? [] : ['number', declared === true ? 'f64' : declared];
  if (held === 'boolean') return isNames ? [] : declared === true || declared === 'bool' ? ['word', 'bool'] : ['flag', declared];
  if (held === 'string') return isNames ? ['word', declared] : declared === true ? ['text', 'u32'] : [];
  return declared === true || declared === 'f64' ? ['any', 'f64'] : [];
}

/** An object that always has a second path must stay the same object at both. */
function keepAliasedInPlace(shape: Shape): void {
  if (shape.aliasOf && !shape.kinds.has('own') && !shape.aliasOf.borrowed) shape.aliasOf.irreplaceable = true;
  shape.children.forEach(keepAliasedInPlace);
}

/** One bit of a 64-bit mask stands for each field of a row. */
const MAX_FIELDS = 64;

export function requireFit(root: Part, inputs: number): void {
  const count = fieldsOf(root).length;
  if (count === 0) throw new Mistake('the player has no number, boolean or string of its own to carry; have spawn return a new object each time, such as { x: 0, vx: 0 }');
  if (count + inputs <= MAX_FIELDS) return;
  const [largest] = root.parts.map((part): [string, number] => [part.keys[0], fieldsOf(part).length]).sort((a, b) => b[1] - a[1]);
  const where = largest && largest[1] > root.fields.length / 4 ? `${largest[1]} of them under ${largest[0]}` : `from ${root.fields[0].name} to ${root.fields.at(-1)!.name}`;
  throw new Mistake(`the player has ${count} fields, ${where}, and a row holds ${MAX_FIELDS} with the inputs. ${LIST_SYNCED}`);
}

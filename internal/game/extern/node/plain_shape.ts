// What a plain game's player has been seen to hold, at each path.

import { isAnyArrayBuffer, isDate, isMap, isPromise, isProxy, isRegExp, isSet, isTypedArray, isWeakMap, isWeakSet } from 'node:util/types';
import { MAX_TEXT, meet } from './plain_values.ts';

/** Something in a module's exports that the user must change. Its cause is the file, if that is not the world's. */
export class Mistake extends Error {}

export const MAX_DEPTH = 8;
/** How many paths are looked at before a player is refused. */
const MAX_PATHS = 2000;
export const LIST_SYNCED = "List what your netcode sends, as in `export const synced = ['pos', 'vel']`";

/** An `own` object belongs to one player, a `shared` one to the game, and an `alias` was reached by a shorter path. */
export type Kind = 'number' | 'boolean' | 'string' | 'empty' | 'function' | 'own' | 'shared' | 'alias';

/** The paths that `synced` names, each with its wire type, or true. Undefined is everything. */
export type Synced = Map<string, unknown> | undefined;

type Holder = Record<string, any>;

export class Shape {
  readonly children = new Map<string, Shape>();
  readonly kinds = new Set<Kind>();
  readonly path: string;
  /** Whether everything from here down is synced. */
  readonly whole: boolean;
  /** Whether `synced` names this path or one below it. */
  readonly named: boolean;
  /** Why it cannot be carried, as the end of a sentence. */
  obstacle: string | undefined;
  visited = false;
  /** Whether its parent ever had it, and whether it did at spawn. */
  present = false;
  spawned = false;
  /** Whether it is reached through a getter, and whether it can be assigned. */
  accessor = false;
  writable = true;
  /** Whether its object was at times not the player's alone to change. */
  borrowed = false;
  /** One player's first object, and whether a step has put another in its place. */
  first: object | undefined;
  replaced = false;
  /** The private members of its class, methods aside. */
  privates: string[] = [];
  /** Whether a copy of its object would not stand in for it. */
  irreplaceable = false;
  aliasOf: Shape | undefined;
  /** The first shared object that it held, and whether it held another. */
  reference: object | undefined;
  varies = false;
  length: number | undefined;
  /** The keys of its objects that are not followed. */
  readonly passed = new Set<string>();
  /** The values of a number in one player's steps. */
  readonly trail: number[] = [];

  constructor(
    readonly keys: string[],
    parent: Shape | undefined,
    synced: Synced,
  ) {
    this.path = keys.join('.');
    this.whole = parent ? parent.whole || synced!.has(this.path) : synced === undefined;
    this.named = [...(synced?.keys() ?? [])].some((path) => `${path}.`.startsWith(`${this.path}.`));
  }

  get size(): number {
    return [...this.children.values()].reduce((sum, child) => sum + child.size, 1);
  }
}

/** When a player is looked at. */
export interface Moment {
  spawned: boolean;
  /** Whether it is the one player who is followed from step to step. */
  traced: boolean;
}

export class Observer {
  readonly root: Shape;
  private paths = 0;

  constructor(private readonly synced: Synced) {
    this.root = new Shape([], undefined, synced);
  }

  /**
   * Takes in a player. Its twin was made and played in just the same way, so an object that both hold is
   * the game's. It goes breadth first, so that an object with two paths is known by the shorter.
   */
  observe(player: Holder, twin: Holder, others: object[], moment: Moment): void {
    const seen = new Map<object, Shape | undefined>(others.map((other) => [other, undefined]));
    seen.set(player, this.root);
    this.root.kinds.add('own');
    this.root.borrowed ||= player === twin;
    const queue: [Shape, Holder, Holder | undefined][] = [[this.root, player, twin]];
    for (const [shape, holder, twinHolder] of queue) {
      this.discover(shape, holder);
      const early = moment.spawned || !shape.visited;
      shape.visited = true;
      if (moment.traced) shape.replaced ||= (shape.first ??= holder) !== holder;
      for (const [key, child] of shape.children) {
        if (child.obstacle) continue;
        const [value, twinValue] = [peek(holder, key), peek(twinHolder, key)];
        child.present ||= key in holder;
        child.spawned ||= early && key in holder;
        if (typeof value === 'string') meet(child.path, value);
        if (typeof value !== 'object' || value === null) noteScalar(child, value, twinValue, moment);
        else if (noteObject(child, value, twinValue, seen)) queue.push([child, value, twinValue as Holder | undefined]);
      }
    }
  }

  /** Adds the keys of an object that are new to its shape. */
  private discover(shape: Shape, holder: Holder): void {
    shape.borrowed ||= Object.isFrozen(holder) && !isTypedArray(holder) && Object.keys(holder).length > 0;
    const first = !shape.visited;
    if (first) {
      // No reflection shows a private member, but its class's source does.
      const source = [...chainOf(holder)].map((at) => (Object.hasOwn(at, 'constructor') ? String(at.constructor) : '')).join();
      shape.irreplaceable = /\.#\w|__private(Get|Set)\(/.test(source) || isProxy(holder);
      shape.privates = [...new Set(source.match(/(?<=this\.#)\w+\b(?!\()/g))];
    }
    if (shape.whole && (shape.length ?? 0) > MAX_PATHS) throw new Mistake(`the player's ${shape.path} has ${shape.length} items, which is too many to send. ${LIST_SYNCED}`);
    const named = first ? this.namedKeys(shape) : [];
    const indexes = Array.from({ length: first && shape.whole ? (shape.length ?? 0) : 0 }, (_, index) => String(index));
    const keys = shape.length === undefined ? [...Object.keys(holder), ...(first && shape.whole ? inheritedGetters(holder) : [])] : indexes;
    for (const key of new Set([...keys, ...named])) {
      if (shape.children.has(key) || shape.passed.has(key)) continue;
      const property = findProperty(holder, key);
      if (named.includes(key) || (shape.whole && (!property?.get || holdsState(holder, key, property, shape)))) this.add(shape, key, holder, property);
      else shape.passed.add(key);
    }
  }

  private namedKeys({ path, keys }: Shape): string[] {
    return [...(this.synced?.keys() ?? [])].filter((named) => keys.length === 0 || named.startsWith(`${path}.`)).map((named) => named.split('.')[keys.length]);
  }

  private add(parent: Shape, key: string, holder: Holder, property: PropertyDescriptor | undefined): void {
    const child = new Shape([...parent.keys, key], parent, this.synced);
    if (child.keys.length > MAX_DEPTH) throw new Mistake(`the player's ${child.path} is nested over ${MAX_DEPTH} deep. ${LIST_SYNCED}`);
    if (++this.paths > MAX_PATHS) {
      const [largest] = [...this.root.children.values()].sort((a, b) => b.size - a.size);
      throw new Mistake(`the player holds over ${MAX_PATHS} values, ${largest.size} of them under ${largest.path}, which is too many to send. ${LIST_SYNCED}`);
    }
    child.accessor = property?.get !== undefined;
    child.writable = child.accessor ? property!.set !== undefined : (property?.writable ?? true) || Object.isFrozen(holder);
    if (parent.visited) child.kinds.add('empty');
    parent.irreplaceable ||= child.accessor;
    parent.children.set(key, child);
  }
}

function peek(holder: Holder | undefined, key: string): unknown {
  try {
    return holder?.[key];
  } catch {
    return undefined; // a getter that has nothing to give yet
  }
}

function noteScalar(shape: Shape, value: unknown, twin: unknown, moment: Moment): void {
  const type = typeof value;
  if (type === 'bigint' || type === 'symbol') shape.obstacle = `is a ${type}`;
  else if (typeof value === 'string' && value.length > MAX_TEXT) shape.obstacle = `is a string of over ${MAX_TEXT} characters`;
  else if (type === 'string' && moment.spawned && value !== twin) shape.obstacle = 'is a new string at every spawn';
  else if (type === 'object' || type === 'undefined' || (moment.spawned && Number.isNaN(value))) shape.kinds.add('empty');
  else shape.kinds.add(type as Kind);
  if (moment.traced && typeof value === 'number') shape.trail.push(value);
  noteConflict(shape);
}

const OPAQUE: [(value: object) => boolean, string][] = [
  [isMap, 'a Map'], [isSet, 'a Set'], [isWeakMap, 'a WeakMap'], [isWeakSet, 'a WeakSet'], [isDate, 'a Date'],
  [isRegExp, 'a RegExp'], [isPromise, 'a promise'], [isAnyArrayBuffer, 'an ArrayBuffer'], [(value) => value instanceof DataView, 'a DataView'],
  [(value) => Symbol.iterator in value && 'size' in value && !isList(value), 'a collection'],
];

/** An array, a typed array, or a library's stand-in for one. */
const isList = (value: Holder): value is { length: number } => Symbol.iterator in value && typeof value.length === 'number';

/** Returns whether to look inside the object. */
function noteObject(shape: Shape, value: object, twin: unknown, seen: Map<object, Shape | undefined>): boolean {
  const shared = value === twin;
  if (shared && !shape.named) {
    shape.kinds.add('shared');
    shape.varies ||= (shape.reference ??= value) !== value;
  } else if (seen.has(value) && !shared) {
    shape.kinds.add('alias');
    shape.aliasOf = seen.get(value);
    if (!shape.aliasOf) shape.obstacle = 'refers to another player';
  } else {
    shape.kinds.add('own');
    shape.borrowed ||= shared;
    seen.set(value, shape);
    const opaque = OPAQUE.find(([is]) => is(value));
    if (opaque) shape.obstacle = `is ${opaque[1]}`;
    if (isList(value) && (shape.length ??= value.length) !== value.length) shape.obstacle = 'is an array whose length changes';
    noteConflict(shape);
    return !shape.obstacle;
  }
  shape.borrowed = true;
  noteConflict(shape);
  return false;
}

export const SCALARS: Kind[] = ['number', 'boolean', 'string'];

function noteConflict(shape: Shape): void {
  const { kinds } = shape;
  if (kinds.size < 2 || !(kinds.has('own') || kinds.has('shared') || kinds.has('alias') || kinds.has('function'))) return;
  const scalar = SCALARS.find((kind) => kinds.has(kind));
  if (scalar) shape.obstacle ??= `changes type, between a ${scalar} and ${kinds.has('function') ? 'a function' : 'an object'}`;
  else if (kinds.has('empty') && !kinds.has('function')) shape.obstacle ??= 'is at times an object, and at times null or missing';
}

function* chainOf(holder: object): Generator<object> {
  for (let at = holder; at !== null && at !== Object.prototype; at = Object.getPrototypeOf(at)) yield at;
}

function findProperty(holder: object, key: string): PropertyDescriptor | undefined {
  const owner = [...chainOf(holder)].find((at) => Object.hasOwn(at, key));
  return owner && Object.getOwnPropertyDescriptor(owner, key);
}

function inheritedGetters(holder: object): string[] {
  return [...chainOf(holder)].slice(1).flatMap((at) => Object.getOwnPropertyNames(at).filter((key) => Object.getOwnPropertyDescriptor(at, key)!.get));
}

/**
 * Whether a getter is the only way to some state, as with a private field. One that is worked out from
 * other fields, such as a vector's length, is not: restoring it would disturb them.
 */
function holdsState(holder: Holder, key: string, { set }: PropertyDescriptor, shape: Shape): boolean {
  try {
    const value = holder[key];
    if (typeof value === 'object' && value !== null) return set !== undefined || value === holder[key];
    if (set === undefined) return false;
    const before = carriedValues(holder, shape);
    holder[key] = typeof value === 'boolean' ? !value : typeof value === 'string' ? `${value}.` : (value ?? 0) + 1;
    const after = carriedValues(holder, shape);
    holder[key] = value;
    return before.every((each, i) => Object.is(each, after[i]));
  } catch {
    return set !== undefined; // a setter that checks its value
  }
}

/** The values of the keys that are followed so far, and of the objects directly in them. */
const carriedValues = (holder: Holder, shape: Shape): unknown[] =>
  [...shape.children.keys()].flatMap((key) => {
    const value = peek(holder, key);
    return typeof value === 'object' && value !== null ? Object.values(value).slice(0, 64) : [value];
  });

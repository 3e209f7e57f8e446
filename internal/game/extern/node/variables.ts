// Listing and setting all that a world keeps, in the terms of internal/game/engine/variables.go.

import { isModuleNamespaceObject, isProxy, isTypedArray } from 'node:util/types';
import { PRIVATE } from './scopes.ts';

export const NO_BODY = -1;

export interface Variable {
  slot: number;
  path: string;
  value: string;
}

/** An object whose parts are variables. */
export interface Holder {
  slot: number;
  path: string;
  object: any;
  /** Its getters are safe to call. */
  scope?: boolean;
}

/** What a path needs to know of a slot. */
export interface Owner {
  body: unknown;
  id: string;
}

const LAST_SEGMENT = /(\.[^.[\]]*|\[[^[\]]*\])$/;
const CONSTANTS = new Map<string, unknown>([['true', true], ['false', false], ['null', null], ['undefined', undefined]]);

const isObject = (value: unknown): value is object => (typeof value === 'object' && value !== null) || typeof value === 'function';
const isKeyed = (object: object): boolean => object instanceof Map || object instanceof WeakMap;
const isSet = (object: object): boolean => object instanceof Set || object instanceof WeakSet;

/** One pass through a world's variables, the nearest first, which sets those that are wanted. */
export class Walk {
  readonly listed: Variable[] = [];
  private readonly queue: Holder[] = [];
  /** The text that stands for each object met so far, and the reverse. */
  private readonly names = new Map<unknown, string>();
  private readonly objects = new Map<string, object>();
  /** The prototypes of the classes met so far, by the text of their instances. */
  private readonly classes = new Map<string, object>([['<Object>', Object.prototype]]);
  /** The slot of each body and each id. */
  private readonly slots = new Map<unknown, number>();
  /** By the path of the object that holds them. */
  private readonly wanted = new Map<string, Variable[]>();

  constructor(
    private readonly owners: (Owner | undefined)[],
    roots: Holder[],
    private readonly limit: number,
    wanted: Variable[] = [],
  ) {
    for (const [slot, owner] of owners.entries()) {
      for (const key of owner ? [owner.body, owner.id] : []) if (!this.slots.has(key)) this.slots.set(key, slot);
    }
    for (const variable of wanted) {
      const parent = variable.path.replace(LAST_SEGMENT, '');
      if (!this.wanted.get(parent)?.push(variable)) this.wanted.set(parent, [variable]);
    }
    for (const root of roots) this.enter(root);
    for (const holder of this.queue) if (this.listed.length < limit) this.visit(holder);
    this.listed.length = Math.min(this.listed.length, limit);
  }

  private enter(holder: Holder): void {
    const { slot, path, object } = holder;
    if (!isObject(object) || this.names.has(object)) return;
    this.names.set(object, `&${slot}:${path}`);
    this.objects.set(`&${slot}:${path}`, object);
    if (typeof object === 'function' && object.prototype) this.classes.set(`<${object.name}>`, object.prototype);
    if (object !== globalThis && object !== process && !isProxy(object) && !isModuleNamespaceObject(object)) this.queue.push(holder);
  }

  private visit(holder: Holder): void {
    for (const variable of this.wanted.get(holder.path) ?? []) this.assign(holder, variable);
    for (const [key, value] of this.entries(holder)) {
      const [segment, slot] = this.segment(holder, key);
      if (segment === '') continue;
      const path = holder.path + segment;
      if (typeof value !== 'function') this.listed.push({ slot, path, value: this.describe(value) });
      this.enter({ slot, path, object: value });
    }
  }

  private *entries({ object, scope }: Holder): Iterable<[unknown, unknown]> {
    if (object instanceof Map) yield* object;
    else if (object instanceof Set) for (const key of object) yield [key, true];
    else if (isKeyed(object) || isSet(object)) {
      for (const key of this.slots.keys()) if (object.has(key)) yield [key, isKeyed(object) ? object.get(key) : true];
    } else if (Array.isArray(object) || isTypedArray(object)) {
      if (object.length <= this.limit / 4) yield* object.entries();
    } else {
      for (const key of Object.keys(object)) {
        const property = Object.getOwnPropertyDescriptor(object, key)!;
        if ('value' in property) yield [key, property.value];
        else if (scope) yield [key, attempt(() => object[key])];
      }
    }
  }

  /** The last part of the path to an element, and the slot that the element belongs to. */
  private segment({ object, slot }: Holder, key: unknown): [string, number] {
    const owner = slot === NO_BODY ? this.slots.get(key) : undefined;
    if (owner !== undefined) return [key === this.owners[owner]!.body ? '[body]' : '[id]', owner];
    if (typeof key === 'string' && !isKeyed(object) && !isSet(object) && /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(key)) {
      return [`.${key.replace(PRIVATE, '#')}`, slot];
    }
    if (isObject(key) ? !this.names.has(key) : typeof key === 'symbol') return ['', slot];
    return [`[${encodeURIComponent(this.describe(key)).replaceAll('.', '%2E')}]`, slot];
  }

  private describe(value: unknown): string {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (!isObject(value)) return String(value);
    return this.names.get(value) ?? (Array.isArray(value) ? `list ${value.length}` : `<${Object.getPrototypeOf(value)?.constructor?.name ?? 'Object'}>`);
  }

  /** Reverses `describe`. What cannot be made stays as it is. */
  private parse(text: string, current?: unknown): unknown {
    if (CONSTANTS.has(text)) return CONSTANTS.get(text);
    if (text[0] === '"') return JSON.parse(text);
    if (text[0] === '&') return this.objects.get(text) ?? current;
    if (text.startsWith('list ')) return Object.assign(Array.isArray(current) ? current : [], { length: Number(text.slice(5)) });
    if (text === '<Map>') return new Map();
    if (text === '<Set>') return new Set();
    if (text[0] === '<') return this.classes.has(text) ? Object.create(this.classes.get(text)!) : current;
    return text.endsWith('n') ? BigInt(text.slice(0, -1)) : Number(text);
  }

  private assign({ object, slot, path }: Holder, variable: Variable): void {
    const segment = variable.path.slice(path.length);
    const owned = segment === '[body]' || segment === '[id]';
    const owner = this.owners[variable.slot];
    if (owned ? slot !== NO_BODY || !owner : slot !== variable.slot) return;
    // A constant, or a part of a frozen object, cannot have differed.
    attempt(() => {
      let key: any;
      if (owned) key = segment === '[id]' ? owner!.id : owner!.body;
      else key = segment[0] === '.' ? segment.slice(1).replace('#', PRIVATE) : this.parse(decodeURIComponent(segment.slice(1, -1)));
      const current = isKeyed(object) ? object.get(key) : object[key];
      if (key === undefined) return;
      if (variable.value === '') return isKeyed(object) || isSet(object) ? object.delete(key) : Reflect.deleteProperty(object, key);
      if (isSet(object)) return object.add(key);
      const value = this.describe(current) === variable.value ? current : this.parse(variable.value, current);
      return isKeyed(object) ? object.set(key, value) : (object[key] = value);
    });
  }
}

function attempt(access: () => unknown): unknown {
  try {
    return access();
  } catch {
    return undefined;
  }
}

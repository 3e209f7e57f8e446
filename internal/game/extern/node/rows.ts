// A room's rows as its code sees them. simulate owns them, and hears of each assignment.

import type { Fields, Row, State } from 'simulate';
import { wrote } from './halting.ts';
import { Kind, reply, request } from './pipe.ts';
import { type Collection, collections, fromGame, toGame } from './schema.ts';
import { writingLine } from './writes.ts';

/** What lies behind a row. */
export interface Entry {
  handle: number;
  collection: Collection;
  id: string;
  owner: number | undefined;
  values: number[];
  dead: boolean;
  removed: boolean;
  row: Row;
}

/** What rows need of their room. */
interface Keeper {
  /** Throws unless the room's code is being called. */
  requireCall(): void;
  add(collection: string, id: string, values: Fields): void;
  remove(row: Row): void;
}

const ENTRY = Symbol('entry');
type Backed = { [ENTRY]: Entry };

export function entryOf(row: object): Entry {
  const entry = (row as Partial<Backed> | undefined)?.[ENTRY];
  if (!entry) throw new TypeError('expected a row from the state, and not its id or a copy of it');
  return entry;
}

/** A collection, whose `set`, `delete` and `clear` change the room. */
class Table extends Map<string, Row> {
  readonly #keeper: Keeper;
  readonly #name: string;

  constructor(keeper: Keeper, name: string) {
    super();
    [this.#keeper, this.#name] = [keeper, name];
  }

  override set(id: string, values: Fields): this {
    const row = this.get(id);
    if (!row) this.#keeper.add(this.#name, id, values);
    else for (const field in values) if (row[field] !== values[field]) row[field] = values[field];
    return this;
  }

  override delete(id: string): boolean {
    const row = this.get(id);
    if (row) this.#keeper.remove(row);
    return row !== undefined;
  }

  override clear(): void {
    for (const id of this.keys()) this.delete(id);
  }
}

export class Rows {
  readonly state: State;
  readonly byHandle = new Map<number, Entry>();
  private readonly accessors: PropertyDescriptorMap[];

  constructor(keeper: Keeper, hasFactory: boolean) {
    this.state = Object.freeze(Object.fromEntries(collections.map((c) => [c.name, new Table(keeper, c.name)])));
    this.accessors = collections.map((c) =>
      Object.fromEntries(c.fields.map((name, field) => [name, accessor(keeper, field, hasFactory && c.bound[field])])));
  }

  added(): void {
    const [handle, index, id, owned, player] = [request.u32(), request.u32(), request.text(), request.bool(), request.u32()];
    const collection = collections[index];
    const row: Row = Object.defineProperties({}, this.accessors[index]);
    const entry: Entry = { handle, collection, id, owner: owned ? player : undefined, values: [], dead: false, removed: false, row };
    // A misspelt field then throws, where it would quietly do nothing.
    Object.preventExtensions(Object.defineProperty(row, ENTRY, { value: entry }));
    this.byHandle.set(handle, entry);
    Map.prototype.set.call(this.state[collection.name], id, row);
  }

  changed(): void {
    const entry = this.byHandle.get(request.u32())!;
    entry.dead = request.bool();
    request.numbers(entry.collection.fields.length, entry.values);
  }

  removed(): void {
    const entry = this.byHandle.get(request.u32())!;
    entry.removed = true;
    this.byHandle.delete(entry.handle);
    Map.prototype.delete.call(this.state[entry.collection.name], entry.id);
  }
}

function accessor(keeper: Keeper, field: number, readOnly: boolean): PropertyDescriptor & ThisType<Backed> {
  return {
    enumerable: true,
    get() {
      const { collection, values } = this[ENTRY];
      return toGame(collection.words[field], values[field]);
    },
    set: function assign(this: Backed, given: unknown) {
      const { handle, collection, owner, values } = this[ENTRY];
      if (readOnly) {
        const name = collection.fields[field];
        throw new TypeError(`${collection.name}.${name} belongs to the body, so it is read-only here; ` +
          `${collection.state.includes(name) ? '' : 'use room.setPose, or '}change room.physicsCustom.body(collection, id)`);
      }
      keeper.requireCall();
      values[field] = fromGame(collection.words[field], given, collection.fields[field]);
      const line = owner === undefined ? '' : writingLine(collection.fields[field], assign);
      reply.begin(Kind.FieldSet).u32(handle).u32(field).f64(values[field]).text(line);
      wrote(32 + line.length);
    },
  };
}

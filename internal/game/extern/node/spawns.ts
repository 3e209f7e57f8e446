// The `rows` of a world's context: what a step asks to have made and removed. simulate does both, after the step.

import type { Fields, Rows } from 'simulate';
import { Kind, reply, request } from './pipe.ts';
import { type Collection, collections, fromGame } from './schema.ts';

const NO_SLOT = 0xffffffff;
const MAX_ROWS = 1 << 16;

/** The collections whose rows a step may add and remove. */
let spawnable = new Set<Collection>();

export function readSpawnable(): void {
  spawnable = new Set(request.list(() => collections[request.u32()]));
}

interface Added {
  by: number;
  collection: number;
  values: [field: number, value: number][];
}

export class Spawns {
  private readonly bodies = new Map<unknown, { slot: number; collection: Collection }>();
  private added: Added[] = [];
  private removedSlots: number[] = [];
  private stepping = false;

  readonly rows: Rows = {
    add: (by, name, values = {}) => this.add(by, name, values),
    remove: (body) => {
      if (spawnable.size === 0) throw new Error('a step can remove only the rows of a collection that the schema marks `spawnable`');
      const { slot, collection } = this.find(body);
      this.require(collection);
      this.removedSlots.push(slot);
    },
  };

  private add(by: unknown, name: string, given: Fields): void {
    const index = collections.findIndex((c) => c.name === name);
    if (index < 0) throw new RangeError(`the schema has no collection "${name}"; call rows.add(by, collection, values)`);
    const { fields, words } = collections[index];
    this.require(collections[index]);
    const values = Object.entries(given).map(([field, value]): [number, number] => {
      if (!fields.includes(field)) throw new RangeError(`${name} has no field "${field}"; its fields are ${fields.join(', ')}`);
      const number = fromGame(words[fields.indexOf(field)], value, field);
      if (!Number.isFinite(number)) throw new RangeError(`${field} of a new row of ${name} must be a finite number, not ${value}`);
      return [fields.indexOf(field), number];
    });
    if (this.added.length >= MAX_ROWS) throw new RangeError(`one step added over ${MAX_ROWS} rows; is it looping?`);
    this.added.push({ by: by === undefined || by === null ? NO_SLOT : this.find(by).slot, collection: index, values });
  }

  private require(collection: Collection): void {
    if (!spawnable.has(collection)) throw new Error(`a step cannot add or remove rows of ${collection.name}; mark that collection \`spawnable\` in the schema`);
    if (!this.stepping) throw new Error('rows works only in applyIntent, physicsUpdate and step; room code has room.add and room.remove');
  }

  private find(body: unknown): { slot: number; collection: Collection } {
    const found = this.bodies.get(body);
    if (!found) throw new TypeError(`rows was given something that is not one of the world's bodies; pass what createBody returned`);
    return found;
  }

  created(body: unknown, slot: number, collection: Collection): void {
    if (spawnable.size > 0) this.bodies.set(body, { slot, collection });
  }

  removed(body: unknown): void {
    this.bodies.delete(body);
  }

  beginStep(): void {
    if (this.added.length + this.removedSlots.length > 0) [this.added, this.removedSlots] = [[], []];
    this.stepping = true;
  }

  endStep(): void {
    this.stepping = false;
  }

  /** Serves ReadSpawns. */
  send(): void {
    reply.begin(Kind.Spawns).u32(this.removedSlots.length);
    for (const slot of this.removedSlots) reply.u32(slot);
    reply.u32(this.added.length);
    for (const { by, collection, values } of this.added) {
      reply.u32(by).u32(collection).u32(values.length);
      for (const [field, value] of values) reply.u32(field).f64(value);
    }
  }
}

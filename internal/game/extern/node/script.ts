// One bot's user-written behaviour.

import { isAsyncFunction } from 'node:util/types';
import type { Behavior, Controls, Seen } from 'simulate';
import { running } from './audit.ts';
import { Kind, reply, request } from './pipe.ts';
import { manifest, newCopy } from './program.ts';
import { readStream } from './random.ts';
import { worldExports } from './room_config.ts';
import { type Words, collections, fromGame, readRecord, wordsOf } from './schema.ts';

export class Script {
  private readonly sets = new Map<number, number>();
  private events: [name: string, data: string][] = [];

  private constructor(
    private readonly behavior: Behavior,
    private readonly random: () => number,
    private readonly intents: { name: string; words: Words }[],
  ) {}

  /** Each bot gets its own copy of the modules, so that sharing a process changes nothing. */
  static async open(): Promise<Script> {
    const [name, random, intents] = [request.text(), readStream(), request.list(() => ({ name: request.text(), words: wordsOf(request.text()) }))];
    running.random = random;
    const own = Object.hasOwn(manifest.behaviors, name);
    const exports = own ? await newCopy()[manifest.behaviors[name]]() : await worldExports(newCopy());
    const factory = own ? exports.default : exports.behaviors[name];
    const behavior = typeof factory === 'function' && factory.length === 0 ? factory() : undefined;
    if (typeof behavior !== 'function') {
      throw new TypeError(`the behavior ${name} must have the form () => (view, controls) => {...}: the outer function runs once per bot`);
    }
    if (isAsyncFunction(behavior)) throw new TypeError(`the behavior ${name} cannot be async: the tick does not wait for it`);
    return new Script(behavior, random, intents);
  }

  private readonly controls: Controls = {
    set: (given, value) => {
      // A plain game's input has a prefix if the player has a field of its name.
      const intent = manifest.plain?.inputs.find(({ keys }) => keys.join('.') === given)?.name ?? given;
      if (!this.intents.some(({ name }) => name === intent)) throw new RangeError(`the behavior set "${intent}", which is not an intent of an owned collection`);
      this.intents.forEach(({ name, words }, index) => {
        if (name !== intent) return;
        const number = fromGame(words, value, name);
        if (!Number.isFinite(number)) throw new RangeError(`the behavior set "${intent}" to ${value}`);
        this.sets.set(index, number);
      });
    },
    send: (name, data) => void this.events.push([String(name), JSON.stringify(data) ?? 'null']),
  };

  decide(): void {
    const { random } = this;
    running.random = random;
    const view = { bot: request.u32(), step: request.f64(), seenStep: request.f64(), own: request.list(readSeen), others: request.list(readSeen), random };
    this.behavior(view, this.controls);
    reply.begin(Kind.Decision).u32(this.sets.size);
    for (const [intent, value] of this.sets) reply.u32(intent).f64(value);
    for (const [name, data] of this.events) reply.text(name).text(data);
    this.sets.clear();
    this.events = [];
  }
}

function readSeen(): Seen {
  const collection = collections[request.u32()];
  return {
    collection: collection.name,
    id: request.text(),
    position: { x: request.f64(), y: request.f64(), z: request.f64() },
    record: readRecord(collection, { ...collection.blank }),
  };
}

// Playing a plain game for a few seconds before any run, to see what its player holds.

import type { PlainGame, PlainRows, StepContext } from 'simulate';
import { running } from './audit.ts';
import { Meter } from './meter.ts';
import { spawnWith, successor } from './plain.ts';
import { type Input, drawInput, inputReader } from './plain_inputs.ts';
import { Mistake, Observer, type Shape, type Synced } from './plain_shape.ts';
import { kindOf, makeSpawnable } from './plain_spawnable.ts';
import { shown } from './plain_values.ts';
import { seededStream } from './random.ts';
import { params } from './schema.ts';
import { working } from './watchdog.ts';

const SPAWNS = 16;
const PLAYERS = 3;
const STEPS = 300;
/** The most objects of one spawnable kind that are followed at a time. */
const MAX_MADE = 12;
/** The chance that an input is drawn afresh in a step. */
const INPUT_CHANGE = 0.1;

export interface Rehearsal {
  shape: Shape;
  readsOthers: boolean;
  spawnable: Map<string, Shape>;
}

/** One of two copies of the game, which are played alike. */
interface Table {
  players: object[];
  made: Made[];
}

interface Made {
  collection: string;
  object: object;
  /** The index of the player who made it. */
  maker: number;
  /** Whether it is the first of its kind, which is followed from step to step. */
  traced: boolean;
  removed: boolean;
}

/** It is seeded, since every process of a run must find the same. */
export function rehearse(game: PlainGame, inputs: Input[], synced: Synced, kinds: Map<string, Synced>, dt: number): Rehearsal {
  const observer = new Observer(synced);
  const observers = new Map([...kinds].map(([name, itsSynced]) => [name, new Observer(itsSynced)]));
  for (const [name, each] of observers) each.observe(makeSpawnable(game, name), makeSpawnable(game, name), [], { spawned: true, traced: false });
  const found: Rehearsal = { shape: observer.root, readsOthers: false, spawnable: new Map([...observers].map(([name, { root }]) => [name, root])) };
  const [players, twins]: object[][] = [[], []];
  for (let seed = 0; seed < SPAWNS; seed++) {
    const [player, twin] = [spawnWith(game, seed), spawnWith(game, seed)];
    if (typeof player !== 'object' || player === null || player instanceof Promise) {
      throw new Mistake(`spawn returned ${shown(player)}; return the player as an object, such as { x: 0, vx: 0 }`);
    }
    observer.observe(player, twin, [], { spawned: true, traced: false });
    if (seed < PLAYERS) [players[seed], twins[seed]] = [player, twin];
  }
  const random = seededStream(SPAWNS);
  const records = players.map((): Record<string, unknown> => ({}));
  const toInput = inputReader(inputs);
  const tables: Table[] = [players, twins].map((group) => ({ players: group, made: [] }));
  const { queries, metrics } = new Meter(0, 0, false);
  const contextOf = (table: Table, acting: number, seed: number): StepContext<object> => {
    working();
    running.random = seededStream(seed);
    return {
      side: 'server', params, queries, metrics, rows: rowsOf(game, table, acting, observers), maker: table.players[acting],
      get others() {
        found.readsOthers = true;
        return table.players.filter((_, other) => other !== acting);
      },
    };
  };
  const inBoth = (advance: (table: Table) => void): boolean => {
    try {
      tables.forEach(advance);
      return true;
    } catch (thrown) {
      if (thrown instanceof Mistake) throw thrown;
      return false; // the check reports a throw, with its line and step
    }
  };
  for (let step = 0; step < STEPS; step++) {
    const alive = Math.min(...tables.map(({ made }) => made.length));
    for (let i = 0; i < PLAYERS; i++) {
      for (const input of inputs) if (step === 0 || random() < INPUT_CHANGE) records[i][input.name] = drawInput(input, random);
      const stepped = inBoth((table) => {
        table.players[i] = successor(table.players[i], game.step(table.players[i], toInput(records[i]), dt, contextOf(table, i, step * PLAYERS + i)));
      });
      if (!stepped) return found;
      observer.observe(players[i], twins[i], players.filter((other) => other !== players[i]), { spawned: false, traced: i === 0 });
    }
    for (let i = 0; i < alive; i++) {
      const stepped = inBoth((table) => {
        const made = table.made[i];
        made.object = successor(made.object, kindOf(game, made.collection).step(made.object, dt, contextOf(table, made.maker, step)));
      });
      if (!stepped) return found;
      const { collection, object, traced } = tables[0].made[i];
      observers.get(collection)!.observe(object, tables[1].made[i].object, players, { spawned: false, traced });
    }
    for (const table of tables) table.made = table.made.filter(({ removed }) => !removed);
  }
  return found;
}

function rowsOf(game: PlainGame, table: Table, maker: number, observers: Map<string, Observer>): PlainRows {
  const all = (name: string): Made[] => table.made.filter(({ collection }) => collection === name);
  return {
    add(collection, values) {
      const [object, alive] = [makeSpawnable(game, collection, values), all(collection).length];
      const traced = alive === 0 && observers.get(collection)!.root.first === undefined;
      if (alive < MAX_MADE) table.made.push({ collection, object, maker, traced, removed: false });
    },
    remove(object) {
      for (const made of table.made) made.removed ||= made.object === object;
    },
    all: (collection) => all(collection).map(({ object }): any => object),
  };
}

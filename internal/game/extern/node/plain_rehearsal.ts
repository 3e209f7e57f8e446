// Playing a plain game for a few seconds before any run, to see what its player holds.

import type { PlainGame, StepContext } from 'simulate';
import { running } from './audit.ts';
import { Meter } from './meter.ts';
import { spawnWith, successor } from './plain.ts';
import { type Input, drawInput, inputReader } from './plain_inputs.ts';
import { Mistake, Observer, type Shape, type Synced } from './plain_shape.ts';
import { shown } from './plain_values.ts';
import { seededStream } from './random.ts';
import { params } from './schema.ts';
import { working } from './watchdog.ts';

const SPAWNS = 16;
const PLAYERS = 3;
const STEPS = 300;
/** The chance that an input is drawn afresh in a step. */
const INPUT_CHANGE = 0.1;

export interface Rehearsal {
  shape: Shape;
  readsOthers: boolean;
}

/** It is seeded, since every process of a run must find the same. */
export function rehearse(game: PlainGame, inputs: Input[], synced: Synced, dt: number): Rehearsal {
  const observer = new Observer(synced);
  const found: Rehearsal = { shape: observer.root, readsOthers: false };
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
  const { queries, metrics } = new Meter(0, 0, false);
  const advance = (group: object[], i: number, seed: number): void => {
    working();
    running.random = seededStream(seed);
    const context: StepContext<object> = {
      side: 'server', params, queries, metrics,
      get others() {
        found.readsOthers = true;
        return group.filter((_, other) => other !== i);
      },
    };
    group[i] = successor(group[i], game.step(group[i], toInput(records[i]), dt, context));
  };
  for (let step = 0; step < STEPS; step++) {
    for (let i = 0; i < PLAYERS; i++) {
      for (const input of inputs) if (step === 0 || random() < INPUT_CHANGE) records[i][input.name] = drawInput(input, random);
      try {
        for (const group of [players, twins]) advance(group, i, step * PLAYERS + i);
      } catch (thrown) {
        if (thrown instanceof Mistake) throw thrown;
        return found; // the check reports a throw, with its line and step
      }
      observer.observe(players[i], twins[i], players.filter((other) => other !== players[i]), { spawned: false, traced: i === 0 });
    }
  }
  return found;
}

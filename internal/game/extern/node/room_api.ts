// The `room` that room code gets. Most of it is a question to simulate.

import type { Fields, Past, Pose, Room } from 'simulate';
import { manifest } from './program.ts';
import type { Rules } from './room.ts';
import { entryOf } from './rows.ts';
import { CHANNELS, POSE, collections, fillPose, fromGame, params, restingPose } from './schema.ts';
import { noteHeld, writingLine } from './writes.ts';

function handleOf(row: object): number {
  const { handle, removed, collection, id } = entryOf(row);
  if (removed) throw new Error(`the row ${collection.name}/${id} has been removed`);
  return handle;
}

function finite<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => {
    if (!Number.isFinite(Number(value))) throw new RangeError(`${name} must be a finite number, not ${value}`);
    return [name, Number(value)];
  })) as T;
}

function numbersOf(collection: string, values: Fields): Fields {
  const known = collections.find((c) => c.name === collection);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => {
    const words = known?.words[known.fields.indexOf(name)];
    return [name, words ? fromGame(words, value, name) : value];
  }));
}

function channelsOf(given: Partial<Pose>): Partial<Pose> {
  const stray = Object.keys(given).find((name) => !(CHANNELS as readonly string[]).includes(name));
  if (stray) throw new RangeError(`${stray} is not a pose channel; use ${CHANNELS.join(', ')}`);
  return finite(given);
}

export function roomFor(rules: Rules): Room {
  const { world } = rules;
  const room: Room = {
    get step() {
      return rules.step;
    },
    get events() {
      return rules.events;
    },
    params,
    queries: world.meter.queries,
    metrics: world.meter.metrics,
    physicsCustom: {
      body: function body<Body>(collection: string, id: string) {
        requireModule();
        const row = rules.rows.state[collection]?.get(id);
        if (row && rules.calling && entryOf(row).owner !== undefined) noteHeld(entryOf(row).handle, body);
        return world.body(collection, id) as Body | undefined;
      },
      get stepper() {
        requireModule();
        if (!world.stepper) throw new Error('there is no stepper, since the world module exports no world()');
        if (rules.calling) noteHeld(0, noteHeld);
        return world.stepper;
      },
    },
    random: () => rules.random!(),
    rewind: (step, look) => look(rewind(rules, step)),
    add(collection, id, values = {}) {
      const [handle] = rules.ask({ ask: 'add', collection, id: String(id), values: finite(numbersOf(collection, values)) });
      return rules.rows.byHandle.get(handle)!.row;
    },
    remove(row) {
      if (!entryOf(row).removed) rules.ask({ ask: 'remove', row: handleOf(row) });
    },
    collection: (row) => entryOf(row).collection.name,
    id: (row) => entryOf(row).id,
    owner: (row) => entryOf(row).owner,
    dead: (row) => entryOf(row).dead,
    pose: (row) => fillPose(restingPose(), rules.ask({ ask: 'pose', row: handleOf(row) }), 0),
    setPose: function setPose(row, channels) {
      rules.ask({ ask: 'setPose', row: handleOf(row), pose: channelsOf(channels), at: writingLine(Object.keys(channels).join(), setPose) });
    },
    setParent(row, parent, local = {}) {
      rules.ask({ ask: 'setParent', row: handleOf(row), other: parent && handleOf(parent), pose: channelsOf(local) });
    },
    weld(row, to) {
      rules.ask({ ask: 'weld', row: handleOf(row), other: handleOf(to) });
    },
    setLifetime(row, seconds) {
      rules.ask({ ask: 'setLifetime', row: handleOf(row), ...finite({ seconds }) });
    },
  };
  for (const name of ['physics', 'physics2d', 'physicsRapier2d']) {
    Object.defineProperty(room, name, {
      get() {
        throw new TypeError(`a room with a stepper of its own has no room.${name}; use room.physicsCustom`);
      },
    });
  }
  return room;
}

function requireModule(): void {
  if (manifest.names[0] === '') throw new TypeError("the world's bodies are not in Node, so room.physicsCustom cannot reach them; use room.pose and room.setPose, or assign to the row's fields");
}

function rewind(rules: Rules, requested: number): Past {
  const step = Math.round(finite({ step: requested }).step);
  // The step that was found, and then each row's handle and pose.
  const numbers = rules.ask({ ask: 'rewind', step });
  const offsets = new Map<number, number>();
  for (let at = 1; at < numbers.length; at += 1 + POSE) offsets.set(numbers[at], at + 1);

  const pose = (collection: string, id: string): Pose | undefined => {
    const row = rules.rows.state[collection]?.get(id);
    const at = row && offsets.get(entryOf(row).handle);
    if (row) return at === undefined ? undefined : fillPose(restingPose(), numbers, at);
    const gone = rules.ask({ ask: 'pastPose', step, collection, id: String(id) });
    return gone.length > 0 ? fillPose(restingPose(), gone, 0) : undefined;
  };
  const each: Past['custom']['each'] = (visit) => {
    for (const [handle, at] of offsets) {
      const entry = rules.rows.byHandle.get(handle);
      if (entry) visit(entry.collection.name, entry.id, fillPose(restingPose(), numbers, at));
    }
  };
  return { tick: numbers[0], requested, clamped: numbers[0] !== step, custom: { pose, each }, channels: pose };
}

// Steps one room by hand inside your own tests, with no network and no clock. The room runs in
// simulate, which is found on PATH or in the environment variable SIMULATE. No call needs an await.
//
//   const t = openRoom('room.ts');
//   const id = t.join();
//   t.physics.impulse('runners', id, { x: 2 });
//   t.step(30);
//   assert.ok(t.physics.position('runners', id).x > 0);
//   t.close();

import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads';

/** @typedef {{ x: number, y: number, z: number }} Vec3 */

// A pipe can be awaited only asynchronously, so another thread does that while the test's own waits.
const RELAY = `
const { port, answered, program, args } = require('node:worker_threads').workerData;
const answer = (line) => (port.postMessage(line), Atomics.add(answered, 0, 1), Atomics.notify(answered, 0));
const child = require('node:child_process').spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
let ended;
const end = (error) => answer((ended ??= JSON.stringify({ error })));
child.on('error', (error) => end('cannot run ' + program + ' (' + error.code + '); put simulate on PATH, or name it in SIMULATE'));
child.on('close', () => end('simulate has ended'));
child.stdin.on('error', () => {});
require('node:readline').createInterface({ input: child.stdout }).on('line', answer);
port.on('message', (line) => (ended ? answer(ended) : line === null ? child.stdin.end() : child.stdin.write(line + '\\n')));
`;

/**
 * Opens a room. A throw in the game, or a name that it lacks, is thrown by the call that met it.
 * @param {string} scenario A scenario, a room module or a plain game, by its path from the working folder.
 * @param {string[]} overrides As for --set, such as 'params.crates=40'.
 */
export function openRoom(scenario, ...overrides) {
  const { port1: port, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const args = ['drive', ...overrides.map((override) => `--set=${override}`), '--', scenario];
  const workerData = { port: port2, answered, program: process.env.SIMULATE ?? 'simulate', args };
  const relay = new Worker(RELAY, { eval: true, execArgv: [], workerData, transferList: [port2] });
  relay.unref();
  let [heard, closed] = [0, false];

  const receive = () => {
    while (Atomics.load(answered, 0) === heard) Atomics.wait(answered, 0, heard);
    heard++;
    return JSON.parse(receiveMessageOnPort(port)?.message);
  };
  /** @param {string} call @param {object} [given] */
  const ask = (call, given) => {
    if (closed) throw new Error('the room is closed');
    port.postMessage(JSON.stringify({ call, ...given }));
    const { result, error } = receive();
    if (error) throw new Error(error);
    return result;
  };
  /** @param {Partial<Vec3>} vector */
  const finite = (vector) => {
    const wrong = Object.entries(vector).find(([axis, value]) => !['x', 'y', 'z'].includes(axis) || !Number.isFinite(value));
    if (wrong) throw new RangeError(`a vector has finite numbers for x, y and z, and not ${wrong.join(': ')}`);
    return vector;
  };
  /** Ends the room. One that is left open ends with the test's process. */
  const close = () => {
    if (closed) return;
    closed = true;
    port.postMessage(null);
    receive();
    void relay.terminate();
  };

  const opening = receive();
  if (opening.error) {
    close();
    throw new Error(opening.error);
  }
  return {
    /** Adds a player, and returns the id of its rows. @type {() => string} */
    join: () => ask('join'),
    /** Holds a player's intent until it is set again. @type {(id: string, intent: string, value: number | boolean | string) => void} */
    setIntent: (id, name, value) => ask('setIntent', { id, name, value }),
    /** Gives the next tick a player's event, which calls the rpc of that name. @type {(id: string, name: string, data?: unknown) => void} */
    send: (id, name, value) => ask('send', { id, name, value }),
    /** Runs so many ticks, each of one step. @type {(ticks?: number) => void} */
    step: (ticks = 1) => ask('step', { ticks }),
    /** Rebuilds the world and the room's code from the rows. @type {() => void} */
    wake: () => ask('wake'),
    /** The ids of a collection's rows, in creation order. @type {(collection: string) => string[]} */
    ids: (collection) => ask('ids', { collection }),
    /** A copy of a row's fields. @type {(collection: string, id: string) => Record<string, any>} */
    row: (collection, id) => ask('row', { collection, id }),
    physics: {
      /** Where a body is, unrounded. @type {(collection: string, id: string) => Vec3} */
      position: (collection, id) => ask('position', { collection, id }),
      /** Moves a body along the given axes, and keeps the rest of its pose. @type {(collection: string, id: string, to: Partial<Vec3>) => void} */
      teleport: (collection, id, to) => ask('teleport', { collection, id, value: finite(to) }),
      /** Adds to a body's velocity. There is no mass to divide by. @type {(collection: string, id: string, change: Partial<Vec3>) => void} */
      impulse: (collection, id, change) => ask('impulse', { collection, id, value: finite(change) }),
    },
    close,
  };
}

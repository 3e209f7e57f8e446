// A room module: checking its exports, and running the callbacks that simulate asks for.

import type { Death, Pose, Room, RoomEvent, RoomModule, Row, Settings, State } from 'simulate';
import { running } from './audit.ts';
import { describeThrown } from './fault.ts';
import { halt, haltable, unhaltable } from './halting.ts';
import { Kind, reply, request, toJSON } from './pipe.ts';
import { type Copy, manifest } from './program.ts';
import { readStream } from './random.ts';
import { roomFor } from './room_api.ts';
import { configOf, rpcSystem } from './room_config.ts';
import { Rows } from './rows.ts';
import { POSE, fillPose, restingPose } from './schema.ts';
import { hang, working } from './watchdog.ts';
import type { World } from './world.ts';
import { calls } from './writes.ts';

export const HOOKS = ['opened', 'update', 'tick', 'physicsUpdate', 'joined', 'left', 'died', 'respawned'] as const;

export async function roomExports(copy: Copy): Promise<RoomModule> {
  const exports = await copy[manifest.room ?? 0]();
  const [module, config] = [{ ...exports.default, ...exports }, configOf(exports)];
  // Systems of the wrong type are left for roomMistakes.
  if (config && Array.isArray(module.systems ?? [])) module.systems = [...rpcSystem(config), ...(module.systems ?? [])];
  return module;
}

export function roomMistakes(module: RoomModule, isConfig: boolean): string[] {
  const { systems = [], mortal = [], settings } = module;
  const mistakes = HOOKS.filter((hook) => !['function', 'undefined'].includes(typeof module[hook])).map((hook) => `\`${hook}\` must be a function`);
  if (!Array.isArray(systems) || systems.some((system) => typeof system?.name !== 'string' || typeof system.run !== 'function')) {
    mistakes.push('`systems` must be a list of {name, phase, run}');
  }
  if (!Array.isArray(mortal) || mortal.some((checks) => typeof checks?.collection !== 'string')) {
    mistakes.push('`mortal` must be a list of {collection, health, fallHeight, respawnAfter}');
  }
  if (!isConfig && !HOOKS.some((hook) => module[hook]) && !module.systems && !module.mortal && !settings) {
    mistakes.push(`a room module exports \`tick(state, dt, room)\`, or any of ${HOOKS.join(', ')}, systems, mortal and settings`);
  }
  return mistakes;
}

/** Names the exported functions that are never called, since a misnamed hook would quietly do nothing. */
export function roomNotes(file: string, module: RoomModule): string[] {
  const called: unknown[] = [...HOOKS.map((hook) => module[hook]), ...(module.systems ?? []).map((system) => system.run)];
  const idle = Object.entries(module).filter(([, value]) => typeof value === 'function' && !called.includes(value));
  return idle.length > 0 ? [`${file} exports ${idle.map(([name]) => name).join(', ')}, which simulate never calls. Its hooks are ${HOOKS.join(', ')}.`] : [];
}

interface Arguments {
  dt: number;
  player: number;
  row: Row | undefined;
  cause: Death;
  from: Pose;
}

type Callback = (state: State, room: Room, args: Arguments) => unknown;

function hooksOf(m: RoomModule): [string, Callback][] {
  const hooks: [string, unknown, Callback][] = [
    ['opened', m.opened, (state, room) => m.opened!(state, room)],
    ['update', m.update, (state, room, { dt }) => m.update!(state, dt, room)],
    ['tick', m.tick ?? m.physicsUpdate, (state, room, { dt }) => (m.physicsUpdate?.(state, dt, room), m.tick?.(state, dt, room))],
    ['joined', m.joined, (state, room, { player }) => m.joined!(state, player, room)],
    ['left', m.left, (state, room, { player }) => m.left!(state, player, room)],
    ['died', m.died, (state, room, { row, cause }) => row && m.died!(state, row, cause, room)],
    ['respawned', m.respawned, (state, room, { row, from }) => row && m.respawned!(state, row, from, room)],
  ];
  return hooks.filter(([, exported]) => exported).map(([name, , callback]) => [name, callback]);
}

export class Rules {
  readonly rows: Rows;
  step = 0;
  events: RoomEvent[] = [];
  random: (() => number) | undefined;
  private readonly room: Room;
  private readonly callbacks: Callback[];
  calling = false;
  private sentSettings: string;

  /** `awaitAnswer` serves simulate's messages until an Answer is the current one. */
  constructor(
    readonly world: World,
    private readonly module: RoomModule,
    private readonly awaitAnswer: () => void,
  ) {
    this.room = roomFor(this);
    const { add, remove } = this.room;
    this.rows = new Rows({ add, remove, requireCall: () => this.requireCall() }, world.stepper !== undefined);
    const { systems = [], mortal } = module;
    const hooks = hooksOf(module);
    this.callbacks = hooks.map(([, callback]) => callback);
    for (const system of systems) this.callbacks.push((state, room, { dt }) => system.run(state, dt, room));
    this.sentSettings = toJSON(this.settings());
    reply.begin(Kind.Description).text(toJSON({
      hooks: hooks.map(([name]) => name),
      perPass: module.tick ? 'tick' : 'physicsUpdate',
      systems: systems.map(({ name, phase }) => ({ name, phase })),
      mortal,
      settings: this.settings(),
    }));
  }

  private settings(): Partial<Settings> | undefined {
    const { settings } = this.module;
    return settings && { ...settings, ignores: Array.from(settings.ignores ?? [], (mask) => mask >>> 0) };
  }

  readEvents(): void {
    this.events = [];
    while (request.left > 0) {
      this.events.push({ name: request.text(), player: request.u32(), step: request.f64(), data: JSON.parse(request.text() || 'null') ?? undefined });
    }
  }

  call(): void {
    const callback = this.callbacks[(calls.callback = request.u32())];
    calls.count++;
    const limitMs = request.u32();
    this.step = request.f64();
    const args: Arguments = {
      dt: request.f64(),
      player: request.u32(),
      row: this.rows.byHandle.get(request.u32())?.row,
      cause: request.text() as Death,
      from: fillPose(restingPose(), request.numbers(POSE), 0),
    };
    running.random = this.random ??= readStream();
    this.calling = true;
    const haltedAt = haltable(limitMs, () => this.attempt(callback, args));
    if (haltedAt) {
      working();
      this.sendFailure('halted', { message: 'the callback did not return, and was halted', ...haltedAt });
    }
    this.calling = false;
  }

  private attempt(callback: Callback, args: Arguments): void {
    try {
      const result = callback(this.rows.state, this.room, args);
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new TypeError('room code cannot be async: the tick does not wait for it');
      }
      this.sendSettings();
    } catch (thrown) {
      this.sendFailure('threw', describeThrown(thrown));
    }
  }

  private sendFailure(ask: 'threw' | 'halted', fault: ReturnType<typeof describeThrown>): void {
    reply.begin(Kind.Question).text(JSON.stringify({ ask, fault }));
  }

  private sendSettings(): void {
    const settings = this.settings();
    if (!settings || toJSON(settings) === this.sentSettings) return;
    this.ask({ ask: 'settings', settings });
    this.sentSettings = toJSON(settings);
  }

  requireCall(): void {
    if (!this.calling) throw new Error('the room can be changed only while one of its callbacks runs');
  }

  /** Sends the Go type `question` and waits for its answer. */
  ask(question: { ask: string; [argument: string]: unknown }): number[] {
    this.requireCall();
    const text = toJSON(question);
    reply.begin(Kind.Question).text(text);
    unhaltable(this.awaitAnswer);
    running.random = this.random;
    if (request.bool()) {
      halt();
      hang();
    }
    const refusal = request.text();
    if (refusal) throw new Error(refusal);
    return request.numbers(request.left / 8);
  }
}

// One stepper and its bodies. Each method serves the message of the same name,
// and calls the stepper as internal/game/engine/native.go calls a Go one.

import { isAsyncFunction } from 'node:util/types';
import type { Context, Fields, Pose, Stepper } from 'simulate';
import type { Meter } from './meter.ts';
import { Kind, reply, request } from './pipe.ts';
import { playerOf } from './plain.ts';
import { type Copy, manifest } from './program.ts';
import { Save } from './saves.ts';
import { type Collection, POSE, collections, fillPose, fromGame, params, readRecord, restingPose, toGame } from './schema.ts';
import { Spawns } from './spawns.ts';

const UNFILLED: number[] = new Array(POSE).fill(-Number.MAX_VALUE / 3);
const REQUIRED = ['createBody', 'removeBody', 'readPose', 'writePose', 'step'] as const;
const OPTIONAL = ['applyIntent', 'readState', 'writeState', 'setKinematic', 'update', 'physicsUpdate', 'configure', 'saveWorld', 'restoreWorld'] as const;
/** After a proxy's vector come its drift in x, y and z, the step it drifts from, and for how many. */
const PIN_EXTRAS = 5;

export interface Slot {
  collection: Collection;
  id: string;
  body: unknown;
  record: Fields;
  /** What the state hooks see, if the collection has state. */
  state: Fields | undefined;
  /** A proxy's pin, or all there is of a row with no body. */
  vector: number[];
  pinned: boolean;
}

const written: number[] = [];
const stateRead: number[] = [];

/** Calls a module's factory, if it has one, and checks what that returns. */
export function buildStepper(exports: Record<string, any>, side: Context['side'], meter: Meter, { rows } = new Spawns()): Stepper | undefined {
  if (exports.world === undefined) return undefined;
  const stepper = exports.world({ side, params, queries: meter.queries, metrics: meter.metrics, rows } satisfies Context);
  if (typeof stepper?.then === 'function') {
    throw new TypeError(`world() in ${manifest.names[0]} returned a promise; await at the top of the module instead`);
  }
  const missing = REQUIRED.filter((method) => typeof stepper?.[method] !== 'function');
  if (missing.length > 0) throw new TypeError(`what world() in ${manifest.names[0]} returned has no ${missing.join(', ')}`);
  const late = [...REQUIRED, ...OPTIONAL].find((method) => isAsyncFunction(stepper[method]));
  if (late) throw new TypeError(`${late} in ${manifest.names[0]} cannot be async: the step does not wait for it`);
  return stepper;
}

/** Makes the state that a body last had what its row holds. */
function roundState({ state: names, stateWords, stateRounding }: Collection, state: Fields): void {
  for (let i = 0; i < names.length; i++) state[names[i]] = toGame(stateWords[i], stateRounding[i](fromGame(stateWords[i], state[names[i]], names[i])));
}

export class World {
  protected readonly slots: (Slot | undefined)[] = [];
  /** The slots that have a body, by creation. */
  private readonly order: Slot[] = [];
  /** For room code, which finds bodies by collection and id. */
  private named: Map<string, Map<string, unknown>> | undefined;
  private readonly saves: Save[] = [];
  private readonly poseIn = restingPose();
  private readonly poseOut = restingPose();

  constructor(
    readonly copy: Copy,
    readonly stepper: Stepper | undefined,
    readonly meter: Meter,
    readonly audited: boolean,
    readonly spawns: Spawns,
  ) {}

  private slot(): Slot {
    return this.slots[request.u32()]!;
  }

  create(): void {
    const [index, collection, id] = [request.u32(), collections[request.u32()], request.text()];
    const record = readRecord(collection, { ...collection.blank });
    const vector = request.numbers(collection.width);
    const body = this.stepper?.createBody(collection.name, id, record) ?? undefined;
    const slot: Slot = { collection, id, body, record, state: collection.state.length > 0 ? {} : undefined, vector, pinned: false };
    this.slots[index] = slot;
    if (body === undefined) return;
    this.order.push(slot);
    this.spawns.created(body, index, collection);
    this.named?.get(collection.name)!.set(id, body);
    this.put(slot, fillPose(this.poseIn, vector, 0), vector);
  }

  remove(index = request.u32()): void {
    const slot = this.slots[index];
    this.slots[index] = undefined;
    if (slot?.body === undefined) return;
    this.order.splice(this.order.indexOf(slot), 1);
    this.named?.get(slot.collection.name)!.delete(slot.id);
    this.spawns.removed(slot.body);
    this.stepper!.removeBody(slot.body);
  }

  setRow(): void {
    const slot = this.slot();
    readRecord(slot.collection, slot.record);
  }

  write(): void {
    const slot = this.slot();
    const vector = request.numbers(slot.collection.width, slot.body === undefined ? slot.vector : written);
    if (slot.body !== undefined) this.put(slot, fillPose(this.poseIn, vector, 0), vector);
  }

  private put({ collection, body, state }: Slot, pose: Pose, vector: number[]): void {
    this.stepper!.writePose(body, pose);
    if (state === undefined) return;
    for (let i = 0; i < collection.state.length; i++) state[collection.state[i]] = toGame(collection.stateWords[i], vector[POSE + i]);
    this.stepper!.writeState?.(body, state);
  }

  pin(): void {
    const slot = this.slot();
    request.numbers(slot.collection.width + PIN_EXTRAS, slot.vector);
    if (slot.pinned) return;
    slot.pinned = true;
    if (slot.body !== undefined) this.stepper!.setKinematic?.(slot.body, true);
  }

  configure(): void {
    const [x, y, z, sleepSpeed] = request.numbers(4);
    const ignores = [];
    while (request.left > 0) ignores.push(request.u32());
    this.stepper?.configure?.({ gravity: { x, y, z }, sleepSpeed, ignores });
  }

  update(): void {
    this.stepper?.update?.(request.f64());
  }

  step(): void {
    const { stepper } = this;
    if (stepper === undefined) return;
    const step = request.f64();
    const dt = request.f64();
    this.spawns.beginStep();
    for (const slot of this.order) {
      if (slot.pinned) this.place(slot, step);
      else stepper.applyIntent?.(slot.collection.name, slot.body, slot.record);
    }
    stepper.physicsUpdate?.(dt);
    stepper.step(dt);
    this.spawns.endStep();
  }

  private place(slot: Slot, step: number): void {
    const { vector, collection: { width } } = slot;
    const pose = fillPose(this.poseIn, vector, 0);
    const steps = Math.min(step - vector[width + 3], vector[width + 4]);
    if (steps > 0) {
      pose.x += vector[width] * steps;
      pose.y += vector[width + 1] * steps;
      pose.z += vector[width + 2] * steps;
    }
    this.put(slot, pose, vector);
  }

  read(): void {
    const { collection, body, state, vector } = this.slot();
    if (body === undefined) {
      reply.begin(Kind.Vector);
      for (let i = 0; i < collection.width; i++) reply.f64(vector[i]);
      return;
    }
    const p = this.poseOut;
    if (this.audited) fillPose(p, UNFILLED, 0);
    this.stepper!.readPose(body, p);
    if (state !== undefined && this.stepper!.readState) {
      if (!manifest.plain) roundState(collection, state); // a plain game sets every field
      this.stepper!.readState(body, state);
    }
    // An unknown name throws, which must not happen in the middle of a message.
    for (let i = 0; i < collection.state.length; i++) stateRead[i] = fromGame(collection.stateWords[i], state![collection.state[i]], collection.state[i]);
    reply.begin(Kind.Vector).f64(p.x).f64(p.y).f64(p.z).f64(p.qx).f64(p.qy).f64(p.qz).f64(p.qw);
    reply.f64(p.vx).f64(p.vy).f64(p.vz).f64(p.wx).f64(p.wy).f64(p.wz);
    for (let i = 0; i < collection.state.length; i++) reply.f64(stateRead[i]);
  }

  save(): void {
    const number = request.u32();
    this.saves[number]?.discard();
    this.saves[number] = new Save(this.stepper!, this.slots, this.order);
    const { bytes } = this.saves[number];
    reply.begin(Kind.Saved).f64(bytes);
  }

  restore(): void {
    const save = this.saves[request.u32()];
    for (const [index, slot] of this.slots.entries()) if (slot && slot !== save.slots[index]) this.remove(index);
    for (const [index, slot] of save.slots.entries()) {
      if (slot?.body !== undefined && slot !== this.slots[index]) this.spawns.created(slot.body, index, slot.collection);
      this.slots[index] = slot;
    }
    this.order.splice(0, Infinity, ...save.order);
    this.named = undefined;
    save.restore();
  }

  close(): void {
    this.saves.forEach((save) => save.discard());
    this.stepper?.dispose?.();
  }

  body(collection: string, id: string): unknown {
    if (this.named === undefined) {
      this.named = new Map(collections.map((c) => [c.name, new Map()]));
      for (const slot of this.order) this.named.get(slot.collection.name)!.set(slot.id, slot.body);
    }
    return playerOf(this.named.get(collection)?.get(id));
  }
}

// A plain game, which exports `spawn` and `step`, as a stepper.

import type { Context, Fields, PlainGame, Pose, StepContext, Stepper } from 'simulate';
import { running } from './audit.ts';
import { type Access, type Held, compileAccess, newKeyWatch } from './plain_access.ts';
import { inputReader } from './plain_inputs.ts';
import type { Plan } from './plain_plan.ts';
import { Mistake } from './plain_shape.ts';
import { hash } from './plain_values.ts';
import { seededStream } from './random.ts';
import { fillPose, params } from './schema.ts';

export const COLLECTION = 'players';
const AT_REST = [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0];

type Exports = Record<string, any>;

/** A module's exports, with those of a default export that is a plain game. */
export const gameExports = (exports: Exports): Exports => (exports.default?.step && exports.default.spawn ? { ...exports.default, ...exports } : exports);

/** Gives a plain game's exports the factory that any other world module has. */
export function withFactory(exports: Exports, plan: Plan): Exports {
  const game = gameExports(exports);
  return { ...game, world: (context: Context): Stepper => new PlainStepper(game as PlainGame, plan, context) };
}

/** Calls `spawn`, whose Math.random is then the seeded stream too. */
export function spawnWith(game: PlainGame, seed: number): object {
  const { audited, random: outer } = running;
  const random = seededStream(seed);
  [running.audited, running.random] = [false, random];
  try {
    return game.spawn({ random, params });
  } finally {
    [running.audited, running.random] = [audited, outer];
  }
}

/** The player after a step: what the step returned if that is a player, and not some other result of its last line. */
export function successor(player: object, result: unknown): object {
  if (result === player || typeof result !== 'object' || result === null) return player;
  if (result instanceof Promise) throw new Mistake('step cannot be async: the tick does not wait for it');
  const keys = Object.keys(player);
  if (keys.length === 0) return Object.getPrototypeOf(result) === Object.getPrototypeOf(player) ? result : player;
  let missing = 0;
  for (const key of keys) if (!(key in result)) missing++;
  if (missing === 0) return result;
  if (missing === keys.length || Object.values(player).includes(result)) return player;
  if (missing * 2 < keys.length) return result;
  throw new Mistake(`step returned part of a player, without ${keys.filter((key) => !(key in result)).slice(0, 8).join(', ')}; return the whole player, or change it and return nothing`);
}

class PlainBody implements Held {
  readonly written: (object | undefined)[] = [];
  input: object | undefined = undefined;
  proxy = false;

  constructor(
    readonly id: string,
    public player: object,
  ) {}
}

/** What room code gets for a body: in a plain game, the player itself. */
export const playerOf = (body: unknown): unknown => (body instanceof PlainBody ? body.player : body);

/** What is compiled from the plan, once for all the worlds of a process. */
let compiled: { access: Access; toInput: ReturnType<typeof inputReader>; watchKeys: (player: object) => void } | undefined;

class PlainStepper implements Stepper<PlainBody> {
  /** In order of id, so that the order in which a client met them changes nothing. */
  private readonly bodies: PlainBody[] = [];
  private readonly context: StepContext<object>;
  private stepping: PlainBody | undefined = undefined;

  constructor(
    private readonly game: PlainGame,
    plan: Plan,
    context: Context,
  ) {
    compiled ??= { access: compileAccess(plan.root), toInput: inputReader(plan.inputs), watchKeys: newKeyWatch(plan.root) };
    const others = (): object[] => {
      if (plan.solitary) throw new TypeError('step read `others`, and clients keep none for a step that does not declare its context. Write it as (player, input, dt, context)');
      const players = [];
      for (const body of this.bodies) if (body !== this.stepping) players.push(body.player);
      return players;
    };
    this.context = Object.defineProperty({ ...context }, 'others', { get: others, enumerable: true }) as StepContext<object>;
  }

  createBody(collection: string, id: string, record: Readonly<Fields>): PlainBody | undefined {
    if (collection !== COLLECTION) return undefined;
    // What spawn draws and no row carries then differs between a server and a client that met the row later, as in a real game.
    const body = new PlainBody(id, spawnWith(this.game, hash(id + Object.values(record).join())));
    this.bodies.splice(this.bodies.findLastIndex((other) => other.id < id) + 1, 0, body);
    return body;
  }

  removeBody(body: PlainBody): void {
    this.bodies.splice(this.bodies.indexOf(body), 1);
  }

  readPose(body: PlainBody, into: Pose): void {
    compiled!.access.readPose(body.player, fillPose(into, AT_REST, 0));
  }

  writePose(body: PlainBody, pose: Readonly<Pose>): void {
    compiled!.access.writePose(body, pose);
  }

  readState(body: PlainBody, into: Fields): void {
    compiled!.access.readState(body.player, into);
  }

  writeState(body: PlainBody, state: Readonly<Fields>): void {
    compiled!.access.writeState(body, state);
  }

  setKinematic(body: PlainBody, kinematic: boolean): void {
    body.proxy = kinematic;
  }

  applyIntent(_collection: string, body: PlainBody, record: Readonly<Fields>): void {
    body.input = compiled!.toInput(record);
  }

  step(dt: number): void {
    for (const body of this.bodies) {
      if (body.proxy) continue;
      this.stepping = body;
      body.player = successor(body.player, this.game.step(body.player, body.input!, dt, this.context));
      body.input = undefined;
      // Whatever a client's player can come to hold, the server's does too.
      if (this.context.side === 'server') compiled!.watchKeys(body.player);
    }
    this.stepping = undefined;
  }
}

// A plain game, which exports `spawn` and `step`, as a stepper.

import type { Context, Fields, PlainGame, PlainRows, Pose, StepContext, Stepper } from 'simulate';
import { running } from './audit.ts';
import { type Access, type Held, compileAccess, newKeyWatch } from './plain_access.ts';
import { inputReader } from './plain_inputs.ts';
import { type Field, type Plan, carriedValue, fieldsOf } from './plain_plan.ts';
import { Mistake } from './plain_shape.ts';
import { kindOf, makeSpawnable } from './plain_spawnable.ts';
import { hash, shown } from './plain_values.ts';
import { seededStream } from './random.ts';
import { fillPose, params } from './schema.ts';

export const COLLECTION = 'players';
const AT_REST = [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0];

type Exports = Record<string, any>;

/** A module's exports, with those of a default export that is a plain game: an object, an instance, or a class with static members. */
export function gameExports(exports: Exports): Exports {
  const game = exports.default;
  if (typeof game?.step !== 'function' || typeof game.spawn !== 'function') return exports;
  return { ...game, spawn: game.spawn.bind(game), step: game.step.bind(game), ...exports };
}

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
    readonly carrier: Carrier,
    public player: object,
  ) {}
}

/** What room code gets for a body: in a plain game, the player itself. */
export const playerOf = (body: unknown): unknown => (body instanceof PlainBody ? body.player : body);

/** How the objects of one collection travel. */
interface Carrier extends Access {
  collection: string;
  fields: Field[];
  watchKeys(player: object): void;
}

/** What is compiled from the plan, once for all the worlds of a process. */
let compiled: { carriers: Map<string, Carrier>; toInput: ReturnType<typeof inputReader> } | undefined;

function compile({ root, spawnable = {}, inputs }: Plan): typeof compiled {
  const carriers = Object.entries({ [COLLECTION]: root, ...spawnable }).map(([collection, part]): [string, Carrier] =>
    [collection, { ...compileAccess(part), collection, fields: fieldsOf(part), watchKeys: newKeyWatch(part) }]);
  return { carriers: new Map(carriers), toInput: inputReader(inputs) };
}

class PlainStepper implements Stepper<PlainBody> {
  /** By collection, the players first. Each is in order of id, so that the order in which a client met them changes nothing. */
  private readonly bodies = new Map<string, PlainBody[]>();
  private readonly players: PlainBody[];
  private readonly context: StepContext<object>;
  private stepping: PlainBody | undefined = undefined;
  /** The id of the player who is stepping, or who made the row that is. */
  private acting = '';

  constructor(
    private readonly game: PlainGame,
    plan: Plan,
    private readonly outer: Context,
  ) {
    compiled ??= compile(plan);
    for (const collection of compiled!.carriers.keys()) this.bodies.set(collection, []);
    this.players = this.bodies.get(COLLECTION)!;
    const others = (): object[] => {
      if (plan.solitary) throw new TypeError('step read `others`, and clients keep none for a step that does not declare its context. Write it as (player, input, dt, context)');
      const players = [];
      for (const body of this.players) if (body.id !== this.acting) players.push(body.player);
      return players;
    };
    const rows: PlainRows = {
      add: (collection, values) => this.add(collection, values),
      remove: (object) => outer.rows.remove(this.bodyOf(object)),
      all: (collection) => (kindOf(game, collection), this.bodies.get(collection)!.map((body): any => body.player)),
    };
    this.context = Object.defineProperties({ ...outer, rows }, {
      others: { get: others, enumerable: true },
      maker: { get: () => this.players.find((body) => body.id === this.acting)?.player },
    }) as StepContext<object>;
  }

  private add(collection: string, values: object | undefined): void {
    const made = makeSpawnable(this.game, collection, values);
    const { fields } = compiled!.carriers.get(collection)!;
    this.outer.rows.add(this.stepping, collection, Object.fromEntries(fields.map((field) => [field.name, carriedValue(made, field)])));
  }

  private bodyOf(object: object): PlainBody {
    const lists = object === this.stepping?.player ? [[this.stepping]] : this.bodies.values();
    for (const list of lists) for (const body of list) if (body.player === object) return body;
    throw new TypeError(`rows.remove was given ${shown(object)}; pass the object that step got, or one from rows.all`);
  }

  createBody(collection: string, id: string, record: Readonly<Fields>): PlainBody | undefined {
    const [list, carrier] = [this.bodies.get(collection), compiled!.carriers.get(collection)!];
    if (!list) return undefined;
    // What spawn draws and no row carries then differs between a server and a client that met the row later, as in a real game.
    const made = list === this.players ? spawnWith(this.game, hash(id + Object.values(record).join())) : makeSpawnable(this.game, collection);
    const body = new PlainBody(id, carrier, made);
    list.splice(list.findLastIndex((other) => other.id < id) + 1, 0, body);
    return body;
  }

  removeBody(body: PlainBody): void {
    const list = this.bodies.get(body.carrier.collection)!;
    list.splice(list.indexOf(body), 1);
  }

  readPose(body: PlainBody, into: Pose): void {
    body.carrier.readPose(body.player, fillPose(into, AT_REST, 0));
  }

  writePose(body: PlainBody, pose: Readonly<Pose>): void {
    body.carrier.writePose(body, pose);
  }

  readState(body: PlainBody, into: Fields): void {
    body.carrier.readState(body.player, into);
  }

  writeState(body: PlainBody, state: Readonly<Fields>): void {
    body.carrier.writeState(body, state);
  }

  setKinematic(body: PlainBody, kinematic: boolean): void {
    body.proxy = kinematic;
  }

  applyIntent(collection: string, body: PlainBody, record: Readonly<Fields>): void {
    if (collection === COLLECTION) body.input = compiled!.toInput(record);
  }

  step(dt: number): void {
    for (const body of this.players) {
      if (body.proxy) continue;
      this.stepping = body;
      this.acting = body.id;
      this.finish(body, this.game.step(body.player, body.input!, dt, this.context));
      body.input = undefined;
    }
    if (this.bodies.size > 1) this.stepSpawnables(dt);
    this.stepping = undefined;
  }

  private stepSpawnables(dt: number): void {
    for (const [collection, kind] of Object.entries(this.game.spawnable!)) {
      for (const body of this.bodies.get(collection)!) {
        if (body.proxy) continue;
        this.stepping = body;
        this.acting = body.id.slice(0, Math.max(body.id.indexOf('@'), 0));
        this.finish(body, kind.step(body.player, dt, this.context));
      }
    }
  }

  private finish(body: PlainBody, result: unknown): void {
    body.player = successor(body.player, result);
    // Whatever a client's player can come to hold, the server's does too.
    if (this.context.side === 'server') body.carrier.watchKeys(body.player);
  }
}

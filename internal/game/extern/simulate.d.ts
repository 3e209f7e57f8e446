// Types for worlds, rooms and behaviours. `once`, `defineRoom`, `entity` and the field types have code
// behind them. For the rest, use `import type { Stepper } from 'simulate'`.

declare module 'simulate' {
  /**
   * Calls `make` once in each process, and gives its result to every call with that name.
   * It is for what is large and safe to share among bots, such as a WebAssembly engine.
   */
  export function once<T>(name: string, make: () => T): T;

  export interface Vec3 {
    x: number;
    y: number;
    z: number;
  }

  /** Position, rotation quaternion, and linear and angular velocity per second. */
  export interface Pose extends Vec3 {
    qx: number;
    qy: number;
    qz: number;
    qw: number;
    vx: number;
    vy: number;
    vz: number;
    wx: number;
    wy: number;
    wz: number;
  }

  /** A row's values by field name: a boolean for a `bool`, a string for a list of names, and else a number. */
  export type Fields = Record<string, any>;

  /** What `world()` is built from. */
  export interface Context {
    side: 'server' | 'client';
    /** The scenario's `params`. They are frozen. */
    params: Record<string, unknown>;
    queries: Queries;
    metrics: Metrics;
    rows: Rows;
  }

  /**
   * Lets a step make and remove the rows of `spawnable` collections, such as bullets. Call it only from `applyIntent`,
   * `physicsUpdate` or `step`. What it is asked for happens as that step ends, through `createBody` and `removeBody`.
   */
  export interface Rows {
    /** A bot predicts the row if `by` is one of its own bodies, or a row that those made. With no maker, pass undefined. */
    add(by: unknown, collection: string, values?: Fields): void;
    remove(body: unknown): void;
  }

  export interface Queries {
    /**
     * Counts one query at a named call site, and returns the first `query_cap`
     * matches. With a centre, the report's maps show where it was truncated.
     */
    cap<T>(site: string, matches: T[], center?: Vec3): T[];
  }

  /** Carries a game's own figures from the server to the report. A client discards them. */
  export interface Metrics {
    /** Adds to a running total; by 1 if no amount is given. */
    count(name: string, amount?: number): void;
    /** Sets a level. */
    gauge(name: string, value: number): void;
  }

  /**
   * A game's shared physics. Two steppers that get the same calls must give the
   * same numbers: no randomness, clock or module-level state. Records and poses
   * are valid only during the call that gets them.
   */
  export interface Stepper<Body = unknown, Saved = unknown> {
    /** Makes a row's body, or returns undefined if it needs none. `writePose` and `writeState` follow. */
    createBody(collection: string, id: string, record: Readonly<Fields>): Body | undefined | null;
    removeBody(body: Body): void;
    /** Must fill all 13 channels: the buffer is reused between bodies. */
    readPose(body: Body, into: Pose): void;
    writePose(body: Body, pose: Readonly<Pose>): void;
    /** Advances the world by dt seconds. */
    step(dt: number): void;
    /** Steers each simulated body, in creation order, before every step. */
    applyIntent?(collection: string, body: Body, record: Readonly<Fields>): void;
    /** Sets the collection's state fields on `into`, which starts with the row's rounded values. */
    readState?(body: Body, into: Fields): void;
    writeState?(body: Body, state: Readonly<Fields>): void;
    /** Says that a body became a proxy: put in place before every step, and not simulated. */
    setKinematic?(body: Body, kinematic: boolean): void;
    /** Runs once per tick on both sides. It is never replayed, so it must not move predicted bodies. */
    update?(dt: number): void;
    /** Runs on both sides between the intents and every step. */
    physicsUpdate?(dt: number): void;
    /** Gets the room's settings on the server before a tick's passes. */
    configure?(settings: Settings): void;
    /** Returns all that the world holds, the solver's own data included. If that has a `byteLength`, the report shows it. */
    saveWorld?(): Saved;
    /**
     * Goes back to what this stepper saved, perhaps more than once. `removeBody` has been called for each body
     * made since. Those removed since must come back, as the values that `createBody` returned.
     */
    restoreWorld?(saved: Saved): void;
    /** Runs when a save is no longer needed, to free what the collector cannot. */
    discardSave?(saved: Saved): void;
    /** Runs when the world is closed, to free what the collector cannot, such as WebAssembly memory. */
    dispose?(): void;
  }

  /** World-wide physics values that room code may change. */
  export interface Settings {
    /** In units per second squared. */
    gravity: Vec3;
    /** The speed below which a body may sleep, in units per second. */
    sleepSpeed: number;
    /** Bit b of entry a is set when group a passes through group b. Up to 32 entries. */
    ignores: number[];
  }

  /** The exports of a plain game. Its schema is inferred from what `spawn` returns. */
  export interface PlainGame<Player extends object = object, Input = object> extends Omit<WorldModule, 'world'> {
    inputs?: Inputs;
    /** Makes a new player. */
    spawn(context: SpawnContext): Player;
    /** Advances one player by dt seconds. It changes the player, or returns a new one. */
    step(player: Player, input: Input, dt: number, context: StepContext<Player>): unknown;
    /** The paths that the game's netcode sends, or their wire types with `true` for the inferred one. The default is everything. */
    synced?: readonly string[] | Record<string, boolean | string | readonly string[] | { type: string; scale: number }>;
    /** Paths such as 'entity.pos', for vectors that lack a usual name. */
    position?: string;
    velocity?: string;
    /** The kinds of object that steps make and remove, such as bullets, by the name of their collection. */
    spawnable?: Record<string, Spawnable<any, Player>>;
  }

  /** One kind of object in a plain game. Its schema is inferred as the player's is. */
  export interface Spawnable<Thing extends object = object, Player = object> extends Pick<PlainGame, 'synced' | 'position' | 'velocity'> {
    /** Makes one with every field at its first value. What `rows.add` is given is laid over it. */
    spawn(context: { params: Context['params'] }): Thing;
    /** Advances one by dt seconds, after all the players. It changes the object, or returns a new one. */
    step(thing: Thing, dt: number, context: StepContext<Player>): unknown;
    /** Lets a bot predict other players' too. It always predicts its own. */
    predicted?: boolean;
  }

  /** What `add` and `remove` ask for happens as the step ends. */
  export interface PlainRows {
    add(collection: string, values?: object): void;
    remove(thing: object): void;
    /** The objects of a spawnable collection as this side knows them, in order of id. */
    all<Thing = any>(collection: string): Thing[];
  }

  /** What bots press: for each input, a list of values or a pattern as in a scenario's `behavior`. Inputs may be nested. */
  export interface Inputs {
    readonly [name: string]: readonly unknown[] | { between?: readonly number[]; choose?: readonly unknown[]; press?: string; every?: string } | Inputs;
  }

  export interface SpawnContext {
    /** The next number in [0, 1) of a seeded stream. */
    random(): number;
    params: Context['params'];
  }

  export interface StepContext<Player> extends Omit<Context, 'rows'> {
    /** The players other than the maker as this side knows them, in order of id. */
    readonly others: Player[];
    /** The player who is stepping, or who made the object that is. It is undefined if this side lacks that player. */
    readonly maker: Player | undefined;
    rows: PlainRows;
  }

  /** The exports of a world module. */
  export interface WorldModule {
    /** Builds one independent world. Without it only room code moves rows, and bots interpolate. */
    world?(context: Context): Stepper;
    /** The seconds in one step, such as 1 / 60. */
    timestep?: number;
    /** How far a prediction may be off: one number, or `default` and a number by channel or state field. */
    epsilon?: number | Record<string, number>;
    maxPredictedBodies?: number;
    smoothingHalfLifeMs?: number;
    smoothingSnapUnits?: number;
    renderLagTicks?: number;
    /** The most worlds that one process can hold. simulate starts more processes for the rest. */
    maxWorlds?: number;
    /** The physics engine's threads and floats. A recording keeps them, and `replay` says if they differ. */
    solverWorkers?: number;
    solverPrecision?: 'single' | 'double';
    /** What a scenario can name as its `behavior`. */
    behaviors?: Record<string, BehaviorFactory>;
  }

  /**
   * One entity of a room. It is the same object for as long as the row lives.
   * When the world has a factory, body and state fields are read-only.
   */
  export type Row = Fields;

  /** Each collection's rows by id, in creation order. `set` adds a row and `delete` removes one. */
  export type State = Record<string, Map<string, Row>>;

  /** The exports of a room module: the server-only code of one room, which gets its own copy of the module. */
  export interface RoomModule<S = State> {
    /** Runs before the first tick, and again after a wake. */
    opened?(state: S, room: Room): void;
    /** Runs once per tick, with the seconds since the last one. */
    update?(state: S, dt: number, room: Room): void;
    /** Runs before each step, with the fixed timestep. */
    tick?(state: S, dt: number, room: Room): void;
    /** Another name for `tick`. A module with both runs this one first. */
    physicsUpdate?(state: S, dt: number, room: Room): void;
    systems?: System<S>[];
    /** Runs once a player's rows exist. */
    joined?(state: S, player: number, room: Room): void;
    /** Runs before a player's rows go. */
    left?(state: S, player: number, room: Room): void;
    /** Runs at the end of the tick in which a death check caught the row. */
    died?(state: S, row: Row, cause: Death, room: Room): void;
    /** Runs once a dead row has its fresh spawn values, and may change them. `from` is where it was. */
    respawned?(state: S, row: Row, from: Pose, room: Room): void;
    mortal?: Mortal[];
    /** Pushed to the stepper's `configure` before each tick's passes. Room code may change this object. */
    settings?: Partial<Settings>;
  }

  export const u8: 'u8', u16: 'u16', u32: 'u32', i8: 'i8', i16: 'i16', i32: 'i32';
  export const f32: 'f32', f64: 'f64', bool: 'bool', radians: 'radians', degrees: 'degrees';

  /** One of the constants above, a list of names, or a quantised number. */
  export type FieldType = string | readonly string[] | { type: string; scale: number };

  /** The keys of a collection in a scenario's `schema`. */
  export interface EntityOptions<Field extends string = string> {
    physics?: { body?: { [channel in keyof Pose]?: Field }; intents?: readonly Field[]; state?: readonly Field[] };
    /** Gives each player one row. It is the default for an entity that has intents, and neither `count` nor `spawnable`. */
    owned?: boolean;
    count?: number;
    predicted?: boolean;
    spawnable?: boolean;
    spawn?: { [field in Field]?: number | boolean | string | { between: readonly number[] } };
  }

  export interface Entity<Types = Record<string, FieldType>, Options = EntityOptions> {
    fields: Types;
    /** Only for the compiler. */
    readonly options?: Options;
  }

  /** Declares one collection of a room's schema. */
  export function entity<const Types extends Record<string, FieldType>, const Options extends EntityOptions<keyof Types & string> = {}>(
    fields: Types,
    options?: Options,
  ): Entity<Types, Options>;

  type ValueOf<Type> = Type extends 'bool' ? boolean : Type extends readonly (infer Name)[] ? Name : number;
  type BodyFields<Options> =
    | (Options extends { physics: { body: infer Body } } ? Body[keyof Body] : never)
    | (Options extends { physics: { state: readonly (infer Field)[] } } ? Field : never);

  /** A row of an entity. The fields that belong to its body are read-only. */
  export type RowOf<E> = E extends Entity<infer Types, infer Options>
    ? { readonly [F in keyof Types & BodyFields<Options>]: ValueOf<Types[F]> } & { -readonly [F in Exclude<keyof Types, BodyFields<Options>>]: ValueOf<Types[F]> }
    : never;

  export type StateOf<Schema> = { readonly [Name in keyof Schema]: Map<string, RowOf<Schema[Name]>> };

  /** A whole room as one default export, which `simulate room.ts` runs with no scenario. */
  export interface RoomConfig<S = State> extends RoomModule<S> {
    schema?: Record<string, Entity<object, unknown>>;
    mode?: 'tick' | 'event';
    /** Ticks in a second. It and `physics.timestep` must agree, and either will do. */
    tickRate?: number;
    physics?: {
      engine?: 'custom';
      timestep?: number;
      /** The steps that `room.rewind` can look back, from 0 to 240. */
      history?: number;
      world?(context: Context): Stepper;
    };
    /** Each gets the events of its name, which a behaviour sends with `controls.send`. */
    rpc?: Record<string, (state: S, data: any, context: { room: Room; player: number; step: number }) => void>;
  }

  export function defineRoom<Schema extends Record<string, Entity<object, unknown>>>(schema: Schema, config: RoomConfig<StateOf<Schema>>): RoomConfig<StateOf<Schema>>;

  /** Named room code, whose cost is reported by that name. */
  export interface System<S = State> {
    name: string;
    /** `default` runs once per tick after `update`; `physics` once per pass after `tick`. */
    phase?: 'default' | 'physics';
    run(state: S, dt: number, room: Room): void;
  }

  /** The death checks of one collection. A transform that is not finite always kills. */
  export interface Mortal {
    collection: string;
    /** A field that kills at 0 or less. */
    health?: string;
    /** Kills a body whose y is below it. */
    fallHeight?: number;
    /** The seconds until the row returns with fresh spawn values. Without it the row is removed. */
    respawnAfter?: number;
  }

  export type Death = 'health' | 'fall' | 'invalid-transform';

  /** What room code sees and changes. A `row` argument is one of the objects in the state. */
  export interface Room {
    /** The number of the last finished step. */
    readonly step: number;
    /** The events that arrived for this tick. They are gone after it. */
    readonly events: readonly RoomEvent[];
    readonly params: Record<string, unknown>;
    readonly queries: Queries;
    readonly metrics: Metrics;
    readonly physicsCustom: {
      /** What `createBody` returned for a row. */
      body<Body = unknown>(collection: string, id: string): Body | undefined;
      /** What `world()` returned. Reading it throws when the world has no factory. */
      readonly stepper: Stepper;
    };
    /** The next number in [0, 1) of the room's seeded stream. */
    random(): number;
    /** Calls `look` with the stored poses nearest to a step, and returns its result. */
    rewind<T>(step: number, look: (past: Past) => T): T;
    /** Makes a server-owned row from spawn values and then the given ones. */
    add(collection: string, id: string, values?: Fields): Row;
    /** Takes a row and its children out of the room. */
    remove(row: object): void;
    collection(row: object): string;
    id(row: object): string;
    /** The bot number of the player who steers a row, if any. */
    owner(row: object): number | undefined;
    /** Whether a row is waiting to respawn. */
    dead(row: object): boolean;
    pose(row: object): Pose;
    /** Changes the given channels of a row's body, and keeps the rest. */
    setPose(row: object, pose: Partial<Pose>): void;
    /** Makes a row follow another at a local position and rotation. No parent frees it. */
    setParent(row: object, parent?: object, local?: Partial<Pose>): void;
    /** Makes a row follow another from where it stands now. */
    weld(row: object, to: object): void;
    /** Removes a row after so many seconds of game time. */
    setLifetime(row: object, seconds: number): void;
  }

  /** A reliable message from a bot. */
  export interface RoomEvent {
    name: string;
    player: number;
    /** The step at which the bot was seeing other bodies: the one to rewind to. */
    step: number;
    data?: unknown;
  }

  /** A room at an earlier step. It is valid until the function that got it returns. */
  export interface Past {
    /** The step that was found. */
    readonly tick: number;
    readonly requested: number;
    /** Whether the request lay outside the kept history. */
    readonly clamped: boolean;
    readonly custom: {
      pose(collection: string, id: string): Readonly<Pose> | undefined;
      /** Visits the stored pose of each row that is still in the room. */
      each(visit: (collection: string, id: string, pose: Readonly<Pose>) => void): void;
    };
    /** The same as `custom.pose`. */
    channels(collection: string, id: string): Readonly<Pose> | undefined;
  }

  /** Called once per bot: an entry of a world's `behaviors`, or a behaviour module's default export. */
  export type BehaviorFactory = () => Behavior;

  /** Plays one bot. It is called once per tick, and what it decides applies from the bot's next step. */
  export type Behavior = (view: View, controls: Controls) => void;

  /** What a bot has on screen. It is valid during the call. */
  export interface View {
    readonly bot: number;
    /** The bot's predicted present. */
    readonly step: number;
    /** The earlier step at which it draws the bodies it does not predict. */
    readonly seenStep: number;
    /** The rows that the bot steers. */
    readonly own: readonly Seen[];
    readonly others: readonly Seen[];
    /** The next number in [0, 1) of the bot's seeded stream. */
    random(): number;
  }

  /** One row on a bot's screen. */
  export interface Seen {
    readonly collection: string;
    readonly id: string;
    /** Where the body is drawn. */
    readonly position: Readonly<Vec3>;
    /** The row as the server last sent it. */
    readonly record: Readonly<Fields>;
  }

  export interface Controls {
    /** Holds an intent at a value until it is set again. */
    set(intent: string, value: number | boolean | string): void;
    /** Delivers an event to the room. The data travels as JSON. */
    send(name: string, data?: unknown): void;
  }

  /** The exports of an adapter module, which carries bots to your own server. One copy serves all the bots of a process. */
  export interface AdapterModule {
    /** Connects one bot, and returns once the server has let it in. It has 20 seconds. */
    connect(join: Join): Connection | Promise<Connection>;
    /** What the network does with a message that it loses: `reliable`, the default, sends it again. */
    transport?: 'reliable' | 'datagram';
  }

  /** What `connect` is given. */
  export interface Join {
    /** The scenario's `server.url`, or `--server`. */
    url: string;
    /** The bot's number, from 0. */
    bot: number;
    params: Record<string, unknown>;
    /** The seconds in one of the bots' steps. */
    timestep: number;
    /** Call it with each state from the server. It reads the records at once, so they may be changed afterwards. */
    snapshot(snapshot: AdapterSnapshot): void;
    /** Call it when the connection ends. */
    closed(reason?: unknown): void;
  }

  /** All that a bot can see. A row that is left out has gone. */
  export interface AdapterSnapshot {
    /** The `seq` of the last input that the server applied, or 0 before any. It goes with `server.inputs: queue` or `newest`. */
    ack?: number;
    /** In place of `ack`, for a server with numbered steps: the step that this state follows. */
    step?: number;
    /** The id of the bot's own row. */
    me: string | number;
    /** Each collection's records, by id or as a list of records that have an `id`. A field `pos.x` is read from `{ pos: { x } }`, and other keys are ignored. */
    rows: Record<string, Record<string, object> | Pick<ReadonlyMap<unknown, object>, 'forEach'> | readonly { id: string | number }[]>;
    /** The size of the server's message, for the report. */
    bytes?: number;
  }

  /** One bot's connection. */
  export interface Connection {
    /** Sends one input. `seq` counts from 1 for each bot, and `step` is the step that a server with numbered steps applies it in. */
    send(message: { seq: number; step: number; input: Record<string, any> }): unknown;
    /** Sends what a behaviour gave to `controls.send`. */
    event?(event: { name: string; step: number; data: unknown }): unknown;
    close?(): unknown;
  }
}

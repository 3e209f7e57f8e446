import { Body, type BodySpec } from './body.js';
import { Drag, type Grip } from './drag.js';
import { RAPIER } from './engine.js';
import { Joints } from './joints.js';
import { checkedTolerances, reportLimits, requireEnabled, speedOf, spinOf, type Tolerances } from './limits.js';
import { subtract, ZERO, type Vec3 } from './math.js';
import { DEFAULT_SETTINGS, interactionGroups, type Settings } from './settings.js';
import { settle } from './sleep.js';
import { firstRaw } from './vectors.js';

/** Seconds in the fixed step. */
export const TIMESTEP = 1 / 60;
/** Rapier divides a step into this many small ones. */
const SOLVER_ITERATIONS = 4;
/** The hits that a query keeps when no `queries` is given. */
const QUERY_CAP = 64;

/** A world's context fits here as it is. */
export interface SceneOptions extends Partial<Settings>, Partial<Tolerances> {
  /** The point that single-precision physics is centred on. Keep it near the bodies. */
  origin?: Vec3;
  queries?: { cap<T>(site: string, matches: T[], center?: Vec3): T[] };
  metrics?: { count(name: string, amount: number): void; gauge(name: string, value: number): void };
  /** Default: console.warn. */
  warn?: (message: string) => void;
}

const COUNTERS = ['promotions', 'rebuilds', 'ignored_forces', 'speed_clamps', 'spin_clamps', 'unswept_moves'] as const;
export type Counter = (typeof COUNTERS)[number];

/** A scene as it was. It holds no WebAssembly memory. */
export interface SavedScene {
  /** The size of Rapier's snapshot. */
  readonly byteLength: number;
  /** Puts the scene back, with the bodies that it had then and no others. It can be called again. */
  restore(): void;
}

/** One rigid-body world. It holds WebAssembly memory until dispose is called. */
export class Scene {
  /** A restore replaces it. */
  engine: RAPIER.World;
  readonly joints: Joints;
  ticks = 0;
  steps = 0;
  /** @internal A body jumped, and its colliders have not followed yet. */
  collidersStale = false;

  readonly #named = new Map<string, Body>();
  readonly #bodies: Body[] = [];
  readonly #tolerances: Tolerances;
  #origin: Vec3;
  #settings = DEFAULT_SETTINGS;
  #drag: { constraint: Drag; target: Vec3 } | undefined;

  constructor(private readonly options: SceneOptions = {}) {
    this.#origin = { ...(options.origin ?? ZERO) };
    this.#tolerances = checkedTolerances(options);
    this.engine = new RAPIER.World(ZERO);
    this.engine.lengthUnit = this.#tolerances.lengthUnit;
    this.engine.maxCcdSubsteps = this.#tolerances.ccdSubsteps;
    this.engine.numSolverIterations = SOLVER_ITERATIONS;
    this.joints = new Joints(this, this.#named);
    this.configure(options);
  }

  /** In creation order. */
  get bodies(): readonly Body[] {
    return this.#bodies;
  }
  get origin(): Readonly<Vec3> {
    return this.#origin;
  }
  get settings(): Readonly<Settings> {
    return this.#settings;
  }
  get dragged(): Body | undefined {
    return this.#drag?.constraint.body;
  }

  add(spec: BodySpec): Body {
    if (this.#named.has(spec.name)) throw new Error(`the scene already has a body named ${spec.name}`);
    if (spec.shapes.length === 0) throw new Error(`${spec.name} needs at least one shape`);
    const body = new Body(this, spec);
    this.#named.set(spec.name, body);
    this.#bodies.push(body);
    this.joints.attach(body);
    return body;
  }

  remove(body: Body): void {
    if (this.#named.get(body.name) !== body) return;
    if (this.dragged === body) this.release();
    for (const neighbor of this.joints.neighbors(body)) neighbor.wake();
    this.joints.detach(body);
    this.#named.delete(body.name);
    this.#bodies.splice(this.#bodies.indexOf(body), 1);
    this.engine.removeRigidBody(body.engine);
  }

  find(name: string): Body | undefined {
    return this.#named.get(name);
  }

  /** Draws a body toward a target until it is released. A scene has one drag, so this ends any other. */
  drag(body: Body, grip: Grip, target: Vec3): void {
    if (this.dragged !== body || this.#drag?.constraint.grip !== grip) this.release();
    this.#drag = { constraint: this.#drag?.constraint ?? new Drag(this, body, grip), target: { ...target } };
  }

  release(): void {
    this.#drag?.constraint.end();
    this.#drag = undefined;
  }

  /** Keeps Rapier's snapshot, and all that the layer adds to it. Call it between steps. */
  save(): SavedScene {
    const snapshot = this.engine.takeSnapshot();
    const bodies = this.#bodies.map((body) => [body, body.save()] as const);
    const restoreJoints = this.joints.save();
    const values = [this.ticks, this.steps, this.collidersStale, this.#origin, this.#settings, this.#drag] as const;
    const restore = (): void => {
      this.engine.free();
      this.engine = RAPIER.World.restoreSnapshot(snapshot);
      [this.ticks, this.steps, this.collidersStale, this.#origin, this.#settings, this.#drag] = values;
      this.#named.clear();
      this.#bodies.length = 0;
      for (const [body, restoreBody] of bodies) {
        this.#named.set(body.name, body);
        this.#bodies.push(body);
        restoreBody();
      }
      restoreJoints();
    };
    return { byteLength: snapshot.byteLength, restore };
  }

  /** Whether the groups of two bodies let them touch. */
  collides(a: Body, b: Body): boolean {
    const [first, second] = [a.spec.group ?? 0, b.spec.group ?? 0];
    const { ignores } = this.#settings;
    return ((((ignores[first] ?? 0) >> second) | ((ignores[second] ?? 0) >> first)) & 1) === 0;
  }

  /** Changes the given settings, from the next step on. */
  configure(changes: Partial<Settings>): void {
    const before = this.#settings;
    const { gravity = before.gravity, sleepSpeed = before.sleepSpeed, ignores = before.ignores } = changes;
    this.#settings = { gravity: { ...gravity }, sleepSpeed, ignores: [...ignores] };
    if (String(ignores) === String(before.ignores)) return;
    for (const body of this.#bodies) {
      const groups = interactionGroups(body.spec.group ?? 0, this.#settings);
      for (const collider of body.colliders) collider.setCollisionGroups(groups);
    }
  }

  /** Opens a tick. Demotion counts ticks, however many steps each one runs. */
  tick(): void {
    this.ticks++;
    for (const body of this.#bodies) body.demoteIfIdle();
  }

  /** Runs one fixed step. Characters and springs belong in drive, which sees the flushed transforms. */
  step(dt = TIMESTEP, drive?: () => void): void {
    for (const body of this.#bodies) body.flush();
    drive?.();
    this.#drag?.constraint.aim(this.#drag.target);
    this.#solve(dt);
    requireEnabled(this.#bodies);
    const awake = this.#writeBack(dt);
    const slept = settle(this, awake, dt);
    this.options.metrics?.gauge('awake_bodies', awake.length - slept);
    // So that a count of nothing is reported as 0, and not as unmeasured.
    for (const name of COUNTERS) this.options.metrics?.count(name, 0);
    this.steps++;
  }

  /** Centres the physics on another point. No body moves in the world, or is pushed. */
  moveOrigin(origin: Vec3): void {
    this.#origin = { ...origin };
    for (const body of this.#bodies) body.followOrigin();
    this.collidersStale = true;
  }

  dispose(): void {
    this.engine.free();
  }

  /** @internal */
  toLocal(point: Vec3): Vec3 {
    return subtract(point, this.#origin);
  }

  /** @internal */
  refreshColliders(): void {
    if (this.collidersStale) this.engine.propagateModifiedBodyPositionsToColliders();
    this.collidersStale = false;
  }

  /** @internal */
  cap<T>(site: string, matches: T[], center: Vec3): T[] {
    return this.options.queries ? this.options.queries.cap(site, matches, center) : matches.slice(0, QUERY_CAP);
  }

  /** @internal */
  count(name: Counter): void {
    this.options.metrics?.count(name, 1);
  }

  /** @internal */
  warn(message: string): void {
    (this.options.warn ?? console.warn)(message);
  }

  #solve(dt: number): void {
    const { engine } = this;
    engine.timestep = dt;
    // World.step would also search every body and joint for new soft bodies, of which there are none.
    engine.physicsPipeline.raw.step(
      firstRaw(this.#settings.gravity), engine.integrationParameters.raw, engine.islands.raw, engine.broadPhase.raw, engine.narrowPhase.raw,
      engine.bodies.raw, engine.colliders.raw, engine.softBodies.raw, engine.impulseJoints.raw, engine.multibodyJoints.raw, engine.ccdSolver.raw,
    );
    this.collidersStale = false;
    for (const body of this.#bodies) body.clearForces();
  }

  /** Returns the dynamic bodies that are awake. */
  #writeBack(dt: number): Body[] {
    const active: Body[] = [];
    this.engine.forEachActiveRigidBody((moved) => active.push(moved.userData as Body));
    for (const body of active) {
      const speed = speedOf(body.pose);
      const spin = spinOf(body.pose);
      if (body.asleep) body.undoFailedSleep();
      else body.writeBack();
      if (body.motion === 'dynamic') reportLimits(body, this.#tolerances, dt, speed, spin);
    }
    return active.filter((body) => body.motion === 'dynamic');
  }
}

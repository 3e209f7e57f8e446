import { RAPIER } from './engine.js';
import type { JointSpec } from './joints.js';
import { NonFiniteError, speedOf, spinOf } from './limits.js';
import { copyPose, poseAtRest, samePose, subtract, UPRIGHT, vec, ZERO, type Pose, type Quat, type Vec3 } from './math.js';
import type { Counter, Scene } from './scene.js';
import { interactionGroups } from './settings.js';
import { engineShape, extent, reach, thickness, type ChildShape } from './shapes.js';
import { firstRaw } from './vectors.js';

/**
 * The solver moves a dynamic body, and transform writes drive a kinematic one.
 * An anchored body is static until it is written. A proxy stands where restore
 * puts it, and shows the restored velocity to whatever touches it.
 */
export type Motion = 'dynamic' | 'kinematic' | 'anchored' | 'proxy';

export interface BodySpec {
  /** Unique in the scene. Joints and warnings use it. */
  name: string;
  shapes: ChildShape[];
  /** Default: dynamic. */
  motion?: Motion;
  position?: Vec3;
  rotation?: Quat;
  /** Mass per cubic unit. Default: 1. */
  density?: number;
  /** Two bodies in contact use the lesser. Default: 0.6. */
  friction?: number;
  /** The collision group, 0 to 15. Default: 0. */
  group?: number;
  /** Contacts never turn the body. */
  upright?: boolean;
  /** The body, and so all that it touches, never sleeps. */
  restless?: boolean;
  /** When fast, the body is swept against moving bodies too, and not only anchored ones. */
  bullet?: boolean;
  joints?: JointSpec[];
}

/** An anchored body turns static again after so many ticks without a write. */
const DEMOTION_TICKS = 8;

const ENGINE_TYPES: Record<Motion, RAPIER.RigidBodyType> = {
  dynamic: RAPIER.RigidBodyType.Dynamic,
  kinematic: RAPIER.RigidBodyType.KinematicPositionBased,
  anchored: RAPIER.RigidBodyType.Fixed,
  proxy: RAPIER.RigidBodyType.KinematicVelocityBased,
};

/** Reads from the engine land here, so that a step allocates little. */
const [readVector, readSpin] = [vec(0, 0, 0), vec(0, 0, 0)];
const readRotation: Quat = { ...UPRIGHT };

/** One rigid body. Scene.add makes it. Positions are in world units, in double precision. */
export class Body {
  /** What the last step left, or what was written since. Change it through the methods. */
  readonly pose: Pose;
  /** Where the engine has the body: unlike pose, it ignores writes until they are flushed. */
  readonly center: Vec3;
  /** The radius around center that holds all its shapes. */
  readonly reach: number;
  /** The half sizes of an unturned box around center that holds them too. */
  readonly bounds: Vec3;
  /** The least width of its thickest shape. */
  readonly thickness: number;
  readonly mass: number;
  /** A restore of the scene replaces both. */
  engine: RAPIER.RigidBody;
  colliders: RAPIER.Collider[];
  /** Seconds spent below the sleep speed. */
  calm = 0;

  #motion: Motion;
  #promoted = false;
  #written = false;
  #writtenAtTick = 0;
  #forced = false;
  /** A proxy that the last step left exactly where it stood. So will the next, unless it is written. */
  #still = false;
  #warnedOf: Set<Counter> | undefined;
  readonly #bornAtStep: number;

  constructor(
    private readonly scene: Scene,
    readonly spec: BodySpec,
  ) {
    const groups = interactionGroups(spec.group ?? 0, scene.settings);
    this.#motion = spec.motion ?? 'dynamic';
    this.#bornAtStep = scene.steps;
    this.pose = poseAtRest(spec.position ?? scene.origin, spec.rotation);
    this.center = this.position;
    this.reach = Math.max(...spec.shapes.map(reach));
    this.thickness = Math.max(...spec.shapes.map(thickness));
    // Rapier would drop such a shape, and leave the body to fall through everything.
    if (!Number.isFinite(Math.fround(this.reach))) throw new NonFiniteError(`a shape of ${spec.name} has a size or offset that is not a finite number`);
    const widest = (axis: keyof Vec3) => Math.max(...spec.shapes.map((shape) => extent(shape)[axis]));
    this.bounds = vec(widest('x'), widest('y'), widest('z'));
    this.#widenIfTurned();

    // Rapier's own sleep threshold cannot be set, so sleep.ts decides instead.
    const description = new RAPIER.RigidBodyDesc(ENGINE_TYPES[this.#motion]).setCanSleep(false).setUserData(this);
    description.ccdEnabled = spec.bullet ?? false;
    description.translation = scene.toLocal(this.pose);
    description.rotation = this.rotation;
    this.engine = scene.engine.createRigidBody(spec.upright ? description.lockRotations() : description);
    this.colliders = spec.shapes.map((shape) => {
      const { x, y, z } = shape.offset ?? ZERO;
      const collider = new RAPIER.ColliderDesc(engineShape(shape))
        .setTranslation(x, y, z)
        .setRotation(shape.rotation ?? UPRIGHT)
        .setDensity(spec.density ?? 1)
        .setFriction(spec.friction ?? 0.6)
        .setFrictionCombineRule(RAPIER.CoefficientCombineRule.Min)
        .setCollisionGroups(groups);
      return scene.engine.createCollider(collider, this.engine);
    });
    this.mass = this.colliders.reduce((sum, collider) => sum + collider.mass(), 0);
  }

  get name(): string {
    return this.spec.name;
  }
  get motion(): Motion {
    return this.#motion;
  }
  /** Whether an anchored body is kinematic for now, because it was written. */
  get promoted(): boolean {
    return this.#promoted;
  }
  get asleep(): boolean {
    return this.#motion === 'dynamic' && this.engine.isSleeping();
  }
  get position(): Vec3 {
    return vec(this.pose.x, this.pose.y, this.pose.z);
  }
  get rotation(): Quat {
    return { x: this.pose.qx, y: this.pose.qy, z: this.pose.qz, w: this.pose.qw };
  }
  get velocity(): Vec3 {
    return vec(this.pose.vx, this.pose.vy, this.pose.vz);
  }
  get spin(): Vec3 {
    return vec(this.pose.wx, this.pose.wy, this.pose.wz);
  }

  /** Reads back at once, wakes the body, and reaches the engine at the start of the next step. */
  setTransform({ x, y, z }: Vec3, q: Quat = this.rotation): void {
    Object.assign(this.pose, { x, y, z, qx: q.x, qy: q.y, qz: q.z, qw: q.w });
    this.#written = true;
    this.#still = false;
    this.#writtenAtTick = this.scene.ticks;
    this.wake();
  }

  /** Wakes the body. */
  setVelocity(velocity: Vec3, spin: Vec3 = this.spin): void {
    if (!this.#accepts('a velocity')) return;
    this.#writeVelocity(velocity, spin);
    this.wake();
  }

  /** Changes momentum at once, and wakes the body. */
  applyImpulse(impulse: Vec3): void {
    if (!this.#accepts('an impulse')) return;
    this.engine.applyImpulse(impulse, false);
    this.#readVelocity();
    this.wake();
  }

  /** Acts during the next step only. It wakes nothing, so a sleeping body ignores it. */
  applyForce(force: Vec3, torque?: Vec3): void {
    if (!this.#accepts('a force')) return;
    const { raw } = this.scene.engine.bodies;
    raw.rbAddForce(this.engine.handle, firstRaw(force), false);
    if (torque) raw.rbAddTorque(this.engine.handle, firstRaw(torque), false);
    this.#forced = true;
  }

  /** A body that stops being dynamic loses its velocity, and keeps its transform. */
  setMotion(motion: Motion): void {
    if (motion === this.#motion) return;
    this.#writeVelocity(ZERO, ZERO);
    this.#motion = motion;
    this.#promoted = false;
    this.#setEngineType(ENGINE_TYPES[motion]);
    this.wake();
  }

  /**
   * Puts the body in a pose, as a rebase does: it jumps there, and pushes
   * nothing on the way. For an anchored body that has been stepped it is a
   * transform write. The pose that the body already has changes nothing.
   */
  restore(pose: Pose): void {
    if (samePose(pose, this.pose)) return;
    if (this.#motion === 'anchored' && this.scene.steps > this.#bornAtStep) {
      this.setTransform(pose, { x: pose.qx, y: pose.qy, z: pose.qz, w: pose.qw });
      return;
    }
    this.#writeVelocity(vec(pose.vx, pose.vy, pose.vz), vec(pose.wx, pose.wy, pose.wz));
    copyPose(pose, this.pose);
    this.#written = false;
    this.#jump();
    this.wake();
  }

  wake(): void {
    this.calm = 0;
    this.engine.wakeUp();
  }

  /** @internal Returns what puts the body back, once the scene has restored the engine. */
  save(): () => void {
    const [pose, center, bounds] = [{ ...this.pose }, { ...this.center }, { ...this.bounds }];
    const values = [this.calm, this.#motion, this.#promoted, this.#written, this.#writtenAtTick, this.#forced, this.#still] as const;
    return () => {
      const { engine } = this.scene;
      this.engine = engine.getRigidBody(this.engine.handle);
      this.engine.userData = this;
      this.colliders = this.colliders.map(({ handle }) => engine.getCollider(handle));
      copyPose(pose, this.pose);
      Object.assign(this.center, center);
      Object.assign(this.bounds, bounds);
      [this.calm, this.#motion, this.#promoted, this.#written, this.#writtenAtTick, this.#forced, this.#still] = values;
    };
  }

  /** @internal Hands a written transform to the engine. */
  flush(): void {
    if (!this.#written) return;
    this.#written = false;
    if (this.#motion === 'dynamic' || this.#motion === 'proxy') {
      this.#jump();
      return;
    }
    if (this.#motion === 'anchored' && !this.#promoted) {
      this.#promoted = true;
      this.#setEngineType(ENGINE_TYPES.kinematic);
      this.scene.count('promotions');
    }
    this.engine.setNextKinematicTranslation(this.scene.toLocal(this.pose));
    this.engine.setNextKinematicRotation(this.rotation);
  }

  /** @internal Demotes a promoted body that nobody writes any more. */
  demoteIfIdle(): void {
    if (!this.#promoted || this.#written || this.scene.ticks - this.#writtenAtTick <= DEMOTION_TICKS) return;
    this.#promoted = false;
    this.#writeVelocity(ZERO, ZERO);
    this.#setEngineType(ENGINE_TYPES.anchored);
  }

  /** @internal Copies what the solver did into pose. */
  writeBack(): void {
    if (this.#still) return;
    const { pose, center } = this;
    const { origin } = this.scene;
    this.engine.translation(center);
    center.x += origin.x;
    center.y += origin.y;
    center.z += origin.z;
    const q = this.engine.rotation(readRotation);
    this.#still = this.#motion === 'proxy' && speedOf(pose) === 0 && spinOf(pose) === 0 &&
      center.x === pose.x && center.y === pose.y && center.z === pose.z &&
      q.x === pose.qx && q.y === pose.qy && q.z === pose.qz && q.w === pose.qw;
    pose.x = center.x;
    pose.y = center.y;
    pose.z = center.z;
    pose.qx = q.x;
    pose.qy = q.y;
    pose.qz = q.z;
    pose.qw = q.w;
    this.#widenIfTurned();
    if (this.#motion !== 'proxy') this.#readVelocity();
  }

  /**
   * @internal Rapier parts its islands a little after their bodies part. Until
   * then it goes on moving a sleeper, with no floor under it: so put it back, awake.
   */
  undoFailedSleep(): void {
    this.#jump();
    this.#writeVelocity(ZERO, ZERO);
    this.wake();
  }

  /** @internal Counts each time, and warns the first. */
  report(counter: Counter, message: string): void {
    this.scene.count(counter);
    if (this.#warnedOf?.has(counter)) return;
    (this.#warnedOf ??= new Set()).add(counter);
    this.scene.warn(message);
  }

  /** @internal Rapier keeps a force until it is told otherwise. */
  clearForces(): void {
    if (!this.#forced) return;
    this.#forced = false;
    this.engine.resetForces(false);
    this.engine.resetTorques(false);
  }

  /** @internal Keeps the body's place in the world after the scene's origin moved. */
  followOrigin(): void {
    this.#still = false;
    this.engine.setTranslation(subtract(this.center, this.scene.origin), false);
    // Rapier reuses contact points, which are still in the old frame. A new shape drops them.
    for (const collider of this.colliders) collider.setShape(collider.shape);
  }

  #jump(): void {
    const { center, pose } = this;
    center.x = pose.x;
    center.y = pose.y;
    center.z = pose.z;
    this.#still = false;
    this.engine.setTranslation(this.scene.toLocal(this.pose), false);
    this.engine.setRotation(this.rotation, false);
    this.#widenIfTurned();
    this.scene.collidersStale = true;
  }

  #widenIfTurned(): void {
    const { pose, bounds } = this;
    if (pose.qx !== 0 || pose.qy !== 0 || pose.qz !== 0) bounds.x = bounds.y = bounds.z = this.reach;
  }

  #writeVelocity(velocity: Vec3, spin: Vec3): void {
    // A proxy is restored before every step, and mostly to the velocity that it has.
    const known = this.#motion === 'proxy';
    const { pose, engine: { handle } } = this;
    const { raw } = this.scene.engine.bodies;
    if (!known || velocity.x !== pose.vx || velocity.y !== pose.vy || velocity.z !== pose.vz) raw.rbSetLinvel(handle, firstRaw(velocity), false);
    if (!known || spin.x !== pose.wx || spin.y !== pose.wy || spin.z !== pose.wz) raw.rbSetAngvel(handle, firstRaw(spin), false);
    this.#still = false;
    this.#keepVelocity(velocity, spin);
  }

  #readVelocity(): void {
    this.#keepVelocity(this.engine.linvel(readVector), this.engine.angvel(readSpin));
  }

  #keepVelocity(velocity: Vec3, spin: Vec3): void {
    const { pose } = this;
    pose.vx = velocity.x;
    pose.vy = velocity.y;
    pose.vz = velocity.z;
    pose.wx = spin.x;
    pose.wy = spin.y;
    pose.wz = spin.z;
  }

  #setEngineType(type: RAPIER.RigidBodyType): void {
    if (this.engine.isFixed() !== (type === ENGINE_TYPES.anchored)) this.scene.count('rebuilds');
    this.engine.setBodyType(type, true);
  }

  #accepts(what: string): boolean {
    if (this.#motion === 'dynamic') return true;
    // Shared code pushes a body without knowing that this client holds it as a proxy.
    if (this.#motion === 'proxy') return false;
    this.report('ignored_forces', `${what} on ${this.name} was ignored: it is ${this.#motion}, not dynamic`);
    return false;
  }
}

// One Jolt world: boxes on a floor. It knows nothing of the game.

import initJolt from 'jolt-physics';
import { once, type Pose, type Vec3 } from 'simulate';

// Every bot evaluates this module, and all share one copy of the engine.
const Jolt = await once('jolt', () => initJolt());
const [point, turn, linear, angular] = once('jolt vectors', () => [new Jolt.RVec3(), new Jolt.Quat(), new Jolt.Vec3(), new Jolt.Vec3()] as const);

export type Body = InstanceType<typeof Jolt.Body>;

export interface BoxSpec {
  half: Vec3;
  mass: number;
  friction: number;
  /** Contacts never turn it. */
  upright?: boolean;
}

/** What Jolt saved, and which bodies it must have to restore that. */
export interface Saved {
  recorder: InstanceType<typeof Jolt.StateRecorderImpl>;
  bodies: Map<Body, { kinematic: boolean }>;
  byteLength: number;
}

const [STILL, MOVING] = [0, 1];
/** All worlds share 128 MB of WebAssembly memory, and each sets aside room for its limits. */
const LIMITS = { mMaxBodies: 1024, mMaxBodyPairs: 1024, mMaxContactConstraints: 512 };

export class Physics {
  private readonly jolt = new Jolt.JoltInterface(newSettings());
  private readonly system = this.jolt.GetPhysicsSystem();
  private readonly bodyInterface = this.system.GetBodyInterfaceNoLock();
  private bodies: Saved['bodies'] = new Map();
  /** Jolt cannot restore a body that it has destroyed, so one that is removed waits here while a save has it. */
  private readonly removed = new Set<Body>();
  private readonly saves = new Set<Saved>();

  constructor(gravity: number) {
    linear.Set(0, gravity, 0);
    this.system.SetGravity(linear);
  }

  addFixed(center: Vec3, half: Vec3): void {
    point.Set(center.x, center.y, center.z);
    this.make({ half, mass: 1, friction: 0.6 }, STILL);
  }

  add(spec: BoxSpec): Body {
    point.Set(0, 0, 0);
    const body = this.make(spec, MOVING);
    this.bodies.set(body, { kinematic: false });
    return body;
  }

  private make({ half, mass, friction, upright }: BoxSpec, layer: number): Body {
    linear.Set(half.x, half.y, half.z);
    turn.Set(0, 0, 0, 1);
    const motion = layer === STILL ? Jolt.EMotionType_Static : Jolt.EMotionType_Dynamic;
    const settings = new Jolt.BodyCreationSettings(new Jolt.BoxShape(linear, 0.02), point, turn, motion, layer);
    settings.mFriction = friction;
    settings.mAllowSleeping = false;
    settings.mOverrideMassProperties = Jolt.EOverrideMassProperties_CalculateInertia;
    settings.mMassPropertiesOverride.mMass = mass;
    if (upright) settings.mAllowedDOFs = Jolt.EAllowedDOFs_TranslationX | Jolt.EAllowedDOFs_TranslationY | Jolt.EAllowedDOFs_TranslationZ;
    const body = this.bodyInterface.CreateBody(settings);
    Jolt.destroy(settings);
    if (Jolt.getPointer(body) === 0) throw new RangeError(`a world has over ${LIMITS.mMaxBodies} bodies; raise LIMITS`);
    this.bodyInterface.AddBody(body.GetID(), Jolt.EActivation_Activate);
    return body;
  }

  remove(body: Body): void {
    this.bodyInterface.RemoveBody(body.GetID());
    this.bodies.delete(body);
    this.removed.add(body);
    this.destroyUnsaved();
  }

  setKinematic(body: Body, kinematic: boolean): void {
    this.bodyInterface.SetMotionType(body.GetID(), kinematic ? Jolt.EMotionType_Kinematic : Jolt.EMotionType_Dynamic, Jolt.EActivation_Activate);
    this.bodies.set(body, { kinematic });
  }

  read(body: Body, into: Pose): void {
    // Each getter returns a temporary that its next call overwrites.
    const p = body.GetPosition();
    [into.x, into.y, into.z] = [p.GetX(), p.GetY(), p.GetZ()];
    const q = body.GetRotation();
    [into.qx, into.qy, into.qz, into.qw] = [q.GetX(), q.GetY(), q.GetZ(), q.GetW()];
    const v = body.GetLinearVelocity();
    [into.vx, into.vy, into.vz] = [v.GetX(), v.GetY(), v.GetZ()];
    const w = body.GetAngularVelocity();
    [into.wx, into.wy, into.wz] = [w.GetX(), w.GetY(), w.GetZ()];
  }

  write(body: Body, pose: Pose): void {
    point.Set(pose.x, pose.y, pose.z);
    turn.Set(pose.qx, pose.qy, pose.qz, pose.qw);
    linear.Set(pose.vx, pose.vy, pose.vz);
    angular.Set(pose.wx, pose.wy, pose.wz);
    this.bodyInterface.SetPositionRotationAndVelocity(body.GetID(), point, turn, linear, angular);
  }

  velocity(body: Body): Vec3 {
    const v = body.GetLinearVelocity();
    return { x: v.GetX(), y: v.GetY(), z: v.GetZ() };
  }

  /** Changes a body's velocity along the floor. A kinematic body keeps its own. */
  push(body: Body, x: number, z: number): void {
    if (this.bodies.get(body)!.kinematic) return;
    linear.Set(x, 0, z);
    this.bodyInterface.AddLinearVelocity(body.GetID(), linear);
  }

  step(dt: number): void {
    this.jolt.Step(dt, 1);
  }

  save(): Saved {
    const [free, recorder] = [this.jolt.sGetFreeMemory(), new Jolt.StateRecorderImpl()];
    this.system.SaveState(recorder);
    const saved = { recorder, bodies: new Map(this.bodies), byteLength: free - this.jolt.sGetFreeMemory() };
    this.saves.add(saved);
    return saved;
  }

  /** Jolt saves neither which bodies there are nor their motion types, so those are put back first. */
  restore(saved: Saved): void {
    for (const [body, { kinematic }] of saved.bodies) {
      if (this.removed.delete(body)) this.bodyInterface.AddBody(body.GetID(), Jolt.EActivation_Activate);
      if (this.bodies.get(body)?.kinematic !== kinematic) this.setKinematic(body, kinematic);
    }
    this.bodies = new Map(saved.bodies);
    saved.recorder.Rewind();
    if (!this.system.RestoreState(saved.recorder)) throw new Error('Jolt could not restore its state');
  }

  discard(saved: Saved): void {
    this.saves.delete(saved);
    Jolt.destroy(saved.recorder);
    this.destroyUnsaved();
  }

  private destroyUnsaved(): void {
    for (const body of this.removed) {
      if ([...this.saves].some((saved) => saved.bodies.has(body))) continue;
      this.removed.delete(body);
      this.bodyInterface.DestroyBody(body.GetID());
    }
  }

  dispose(): void {
    Jolt.destroy(this.jolt);
  }
}

/** Moving bodies meet everything, and still ones meet only those. The world takes over the tables. */
function newSettings(): InstanceType<typeof Jolt.JoltSettings> {
  const pairs = new Jolt.ObjectLayerPairFilterTable(2);
  pairs.EnableCollision(STILL, MOVING);
  pairs.EnableCollision(MOVING, MOVING);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(2, 2);
  for (const layer of [STILL, MOVING]) {
    const broad = new Jolt.BroadPhaseLayer(layer);
    layers.MapObjectToBroadPhaseLayer(layer, broad);
    Jolt.destroy(broad);
  }
  const settings = once('jolt settings', () => Object.assign(new Jolt.JoltSettings(), LIMITS));
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 2, pairs, 2);
  return settings;
}

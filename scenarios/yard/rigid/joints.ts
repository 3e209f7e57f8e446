import type { Body } from './body.js';
import { RAPIER } from './engine.js';
import { cross, length, scale, UPRIGHT, vec, ZERO, type Quat, type Vec3 } from './math.js';
import type { Scene } from './scene.js';

/** A joint from the body that declares it to another, which need not exist yet. */
export type JointSpec = {
  /** The other body's name. */
  to: string;
  /** Where the joint sits on this body and on the other, each in its own frame. Default: the centres. */
  anchor?: Vec3;
  otherAnchor?: Vec3;
} & (
  | { kind: 'ball'; cone?: Cone }
  | { kind: 'weld' }
  | { kind: 'distance'; length: number }
  // Limits are in radians for a revolute joint, and in units for a prismatic one.
  | { kind: 'revolute' | 'prismatic'; axis: Vec3; limits?: [number, number] }
);

/** A ball joint's limits, in radians from where both bodies are turned alike. */
export interface Cone {
  axis: Vec3;
  /** How far the axis may lean each way. Rapier limits two directions apart, so the cone is a square one. */
  swing: number;
  /** How far the body may turn about the axis. */
  twist: [number, number];
}

// Rapier has no rigid rod. A spring this stiff gives 0.1 mm under 100 kg.
const ROD_STIFFNESS = 1e7;
const ROD_DAMPING = 1e5;

interface Link {
  owner: Body;
  spec: JointSpec;
}

/**
 * A scene's joints. A client has only the bodies in view, and gets them in any
 * order, so a joint holds exactly while both of its bodies exist.
 */
export class Joints {
  /** By the name of the other body, whether or not it exists. */
  #linksTo = new Map<string, Link[]>();

  constructor(
    private readonly scene: Scene,
    private readonly bodies: ReadonlyMap<string, Body>,
  ) {}

  attach(body: Body): void {
    for (const link of this.#linksTo.get(body.name) ?? []) this.#make(link, body);
    for (const spec of body.spec.joints ?? []) {
      const link = { owner: body, spec };
      this.#linksTo.set(spec.to, [...(this.#linksTo.get(spec.to) ?? []), link]);
      const other = this.bodies.get(spec.to);
      if (other) this.#make(link, other);
    }
  }

  /** Forgets what a body declared. Rapier itself removes a removed body's joints. */
  detach(body: Body): void {
    for (const { to } of body.spec.joints ?? []) {
      const rest = this.#linksTo.get(to)?.filter((link) => link.owner !== body) ?? [];
      if (rest.length > 0) this.#linksTo.set(to, rest);
      else this.#linksTo.delete(to);
    }
  }

  /** The bodies that are joined to one, by any kind of joint or only by the given one. */
  neighbors(body: Body, kind?: JointSpec['kind']): Body[] {
    const found: Body[] = [];
    for (const spec of body.spec.joints ?? []) {
      const other = this.bodies.get(spec.to);
      if (other && (!kind || spec.kind === kind)) found.push(other);
    }
    for (const { owner, spec } of this.#linksTo.get(body.name) ?? []) {
      if (!kind || spec.kind === kind) found.push(owner);
    }
    return found;
  }

  /** Returns what puts back the declared joints. Rapier restores those that it has made. */
  save(): () => void {
    const links = new Map(this.#linksTo);
    return () => void (this.#linksTo = new Map(links));
  }

  #make({ owner, spec }: Link, other: Body): void {
    const joint = this.scene.engine.createImpulseJoint(describe(spec), other.engine, owner.engine, true);
    joint.setContactsEnabled(false);
    if ('limits' in spec && spec.limits) (joint as RAPIER.UnitImpulseJoint).setLimits(...spec.limits);
    if (spec.kind === 'ball' && spec.cone) this.#limit(joint, spec.cone);
  }

  /** Rapier's JavaScript has limits only for joints of one axis, but its engine has them for all. It twists about x. */
  #limit(joint: RAPIER.ImpulseJoint, { axis, swing, twist }: Cone): void {
    joint.setFrameX1(turnFromX(axis));
    joint.setFrameX2(turnFromX(axis));
    const { raw } = this.scene.engine.impulseJoints;
    raw.jointSetLimits(joint.handle, RAPIER.JointAxis.AngX as number, ...twist);
    for (const across of [RAPIER.JointAxis.AngY, RAPIER.JointAxis.AngZ]) raw.jointSetLimits(joint.handle, across as number, -swing, swing);
  }
}

/** The shortest rotation that takes x to a direction. */
function turnFromX(direction: Vec3): Quat {
  const to = scale(direction, 1 / length(direction));
  if (to.x === -1) return { x: 0, y: 1, z: 0, w: 0 };
  const size = Math.sqrt(2 * (1 + to.x));
  return { ...scale(cross(vec(1, 0, 0), to), 1 / size), w: size / 2 };
}

function describe(spec: JointSpec): RAPIER.JointData {
  const { otherAnchor = ZERO, anchor = ZERO } = spec;
  switch (spec.kind) {
    case 'ball':
      return RAPIER.JointData.spherical(otherAnchor, anchor);
    case 'weld':
      return RAPIER.JointData.fixed(otherAnchor, UPRIGHT, anchor, UPRIGHT);
    case 'distance':
      return RAPIER.JointData.spring(spec.length, ROD_STIFFNESS, ROD_DAMPING, otherAnchor, anchor);
    case 'revolute':
      return RAPIER.JointData.revolute(otherAnchor, anchor, spec.axis);
    case 'prismatic':
      return RAPIER.JointData.prismatic(otherAnchor, anchor, spec.axis);
  }
}

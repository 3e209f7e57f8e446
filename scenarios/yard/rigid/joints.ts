import type { Body } from './body.js';
import { RAPIER } from './engine.js';
import { UPRIGHT, ZERO, type Vec3 } from './math.js';

/** A joint from the body that declares it to another, which need not exist yet. */
export type JointSpec = {
  /** The other body's name. */
  to: string;
  /** Where the joint sits on this body and on the other, each in its own frame. Default: the centres. */
  anchor?: Vec3;
  otherAnchor?: Vec3;
} & (
  | { kind: 'ball' | 'weld' }
  | { kind: 'distance'; length: number }
  // Limits are in radians for a revolute joint, and in units for a prismatic one.
  | { kind: 'revolute' | 'prismatic'; axis: Vec3; limits?: [number, number] }
);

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
  readonly #linksTo = new Map<string, Link[]>();

  constructor(
    private readonly engine: RAPIER.World,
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

  #make({ owner, spec }: Link, other: Body): void {
    const joint = this.engine.createImpulseJoint(describe(spec), other.engine, owner.engine, true);
    joint.setContactsEnabled(false);
    if ('limits' in spec && spec.limits) (joint as RAPIER.UnitImpulseJoint).setLimits(...spec.limits);
  }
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

import type { Body } from './body.js';
import { RAPIER } from './engine.js';
import { ZERO, type Vec3 } from './math.js';
import type { Scene } from './scene.js';
import { firstRaw } from './vectors.js';

/** How a body is held. */
export interface Grip {
  /** The point that is held, in the body's own frame. */
  anchor: Vec3;
  /** Of a critically damped spring, in radians per second. */
  frequency: number;
  /** The most that it pulls along each axis. */
  maxForce: number;
}

const AXES = [RAPIER.JointAxis.LinX, RAPIER.JointAxis.LinY, RAPIER.JointAxis.LinZ] as number[];

/**
 * Draws one point of a body toward a target, as a mouse does. It is a joint with only motors, so the solver
 * weighs it against contacts and other joints. It keeps only handles, which last through a restore.
 */
export class Drag {
  /** A fixed body with no shape, for the joint's other end. */
  readonly #hand: number;
  readonly #joint: number;

  constructor(
    private readonly scene: Scene,
    readonly body: Body,
    readonly grip: Grip,
  ) {
    const { engine } = scene;
    const hand = engine.createRigidBody(RAPIER.RigidBodyDesc.fixed());
    const free = RAPIER.JointData.generic(ZERO, grip.anchor, { x: 1, y: 0, z: 0 }, 0 as RAPIER.JointAxesMask);
    [this.#hand, this.#joint] = [hand.handle, engine.createImpulseJoint(free, hand, body.engine, true).handle];
    for (const axis of AXES) {
      engine.impulseJoints.raw.jointConfigureMotorPosition(this.#joint, axis, 0, grip.frequency * grip.frequency, 2 * grip.frequency);
      engine.impulseJoints.raw.jointSetMotorMaxForce(this.#joint, axis, grip.maxForce);
    }
  }

  aim(target: Vec3): void {
    this.scene.engine.impulseJoints.raw.jointSetAnchor1(this.#joint, firstRaw(this.scene.toLocal(target)));
    this.body.wake();
  }

  end(): void {
    this.scene.engine.removeRigidBody(this.scene.engine.getRigidBody(this.#hand));
  }
}

import type { Body } from './body.js';
import { bounded, scale, subtract, turn, type Quat, type Vec3 } from './math.js';

/** A critically damped spring. It works in accelerations, so one suits bodies of any mass. */
export interface Spring {
  /** In radians per second. Keep it under half the step rate. */
  frequency: number;
  /** The most that it pulls, in units per second squared, and turns, in radians per second squared. */
  maxAcceleration: number;
  maxAngularAcceleration: number;
}

/** Pulls a body toward a target for one step, with forces only: contacts and joints still win. */
export function pull(body: Body, spring: Spring, position: Vec3, rotation: Quat): void {
  const linear = respond(spring, subtract(position, body.position), body.velocity, spring.maxAcceleration);
  const angular = respond(spring, turn(body.rotation, rotation), body.spin, spring.maxAngularAcceleration);
  // The least of the three inertias keeps the spring stable about every axis.
  const inertia = body.engine.principalInertia();
  body.applyForce(scale(linear, body.mass), scale(angular, Math.min(inertia.x, inertia.y, inertia.z)));
}

function respond({ frequency }: Spring, error: Vec3, velocity: Vec3, limit: number): Vec3 {
  return bounded(subtract(scale(error, frequency * frequency), scale(velocity, 2 * frequency)), limit);
}

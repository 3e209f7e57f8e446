import type { Body, BodySpec } from './body.js';
import { add, bounded, scale, subtract, vec, ZERO, type Vec3 } from './math.js';
import { raycast } from './queries.js';
import type { Scene } from './scene.js';
import { capsule } from './shapes.js';

/** How a character moves, in units and seconds. */
export interface Gait {
  speed: number;
  acceleration: number;
  airAcceleration: number;
  jumpSpeed: number;
}

/** What a character is asked to do. A move longer than 1 is shortened. */
export interface Move {
  x: number;
  z: number;
  jump: boolean;
}

/** How far below its feet a character still finds a floor. */
const FLOOR_MARGIN = 0.08;
/** A floor's normal points up by at least this much: 45 degrees. */
const FLOOR_UP = 0.7;
const DOWN = vec(0, -1, 0);

/** An upright capsule. It has no friction: walk grips the floor in its place. */
export function character(name: string, height: number, radius: number): BodySpec {
  return { name, shapes: [capsule(height / 2 - radius, radius)], friction: 0, upright: true, restless: true };
}

/** Pushes a character toward its move for one step, relative to its floor. Returns that floor, if any. */
export function walk(scene: Scene, body: Body, gait: Gait, move: Move, dt: number): Body | undefined {
  const hit = raycast(scene, body.position, DOWN, body.reach + FLOOR_MARGIN, { ignore: body, accept: (other) => scene.collides(body, other) });
  const floor = hit && hit.normal.y >= FLOOR_UP ? hit.body : undefined;
  const carried: Vec3 = floor?.velocity ?? ZERO;

  const wanted = add(carried, scale(bounded(vec(move.x, 0, move.z), 1), gait.speed));
  const missing = subtract(wanted, body.velocity);
  const acceleration = bounded(vec(missing.x / dt, 0, missing.z / dt), floor ? gait.acceleration : gait.airAcceleration);
  if (acceleration.x !== 0 || acceleration.z !== 0) body.applyForce(scale(acceleration, body.mass));
  if (floor && move.jump) body.setVelocity({ ...body.velocity, y: carried.y + gait.jumpSpeed });
  return floor;
}

import { RAPIER } from './engine.js';
import { length, vec, ZERO, type Quat, type Vec3 } from './math.js';

/** A capsule stands along y, and its halfHeight leaves out the two caps. */
export type Shape =
  | { kind: 'box'; half: Vec3 }
  | { kind: 'sphere'; radius: number }
  | { kind: 'capsule'; halfHeight: number; radius: number };

/** A shape in its body's frame. A body with several is a compound. */
export type ChildShape = Shape & { offset?: Vec3; rotation?: Quat };

/** A box, by its half sizes. */
export const box = (x: number, y: number, z: number): Shape => ({ kind: 'box', half: vec(x, y, z) });
export const sphere = (radius: number): Shape => ({ kind: 'sphere', radius });
export const capsule = (halfHeight: number, radius: number): Shape => ({ kind: 'capsule', halfHeight, radius });

export function engineShape(shape: Shape): RAPIER.Shape {
  switch (shape.kind) {
    case 'box':
      return new RAPIER.Cuboid(shape.half.x, shape.half.y, shape.half.z);
    case 'sphere':
      return new RAPIER.Ball(shape.radius);
    case 'capsule':
      return new RAPIER.Capsule(shape.halfHeight, shape.radius);
  }
}

/** The radius around its body's centre that holds a shape at any rotation. */
export function reach(shape: ChildShape): number {
  const offset = length(shape.offset ?? ZERO);
  switch (shape.kind) {
    case 'box':
      return offset + length(shape.half);
    case 'sphere':
      return offset + shape.radius;
    case 'capsule':
      return offset + shape.halfHeight + shape.radius;
  }
}

/** A shape's width where it is narrowest. */
export function thickness(shape: Shape): number {
  return 2 * (shape.kind === 'box' ? Math.min(shape.half.x, shape.half.y, shape.half.z) : shape.radius);
}

/** The half sizes of a box around its body's centre that holds a shape, while the body is not turned. */
export function extent(shape: ChildShape): Vec3 {
  if (shape.kind !== 'box' || shape.rotation) return vec(reach(shape), reach(shape), reach(shape));
  const { x, y, z } = shape.offset ?? ZERO;
  return vec(shape.half.x + Math.abs(x), shape.half.y + Math.abs(y), shape.half.z + Math.abs(z));
}

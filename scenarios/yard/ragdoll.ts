// A ragdoll that waves and marches. An animation gives each limb a target,
// springs pull toward it, and the solver keeps the last word.

import { RAGDOLL_GROUP, type Piece } from './layout.js';
import { add, box, capsule, pull, rotate, sphere, subtract, vec, ZERO, type Body, type Cone, type Grip, type Scene, type Shape, type Spring, type Vec3 } from './rigid/index.js';

interface Limb {
  shape: Shape;
  /** Its centre, and the joint that it swings about, both from the torso's centre. */
  center: Vec3;
  pivot: Vec3;
  /** How far it swings forward and back: the tangent of half the angle. */
  swing: number;
  /** Without one, the limb is on a hinge. */
  cone?: Cone;
}

const TORSO_AT = vec(0, 1.6, 22);
const MUSCLE: Spring = { frequency: 14, maxAcceleration: 80, maxAngularAcceleration: 200 };
const UP = vec(0, 1, 0);
const NECK: Cone = { axis: UP, swing: 0.5, twist: [-1, 1] };
const SHOULDER: Cone = { axis: UP, swing: 1.4, twist: [-0.6, 0.6] };

/** The arm that is tugged, by its hand, and where to. */
const TUGGED = 2;
const HAND: Grip = { anchor: vec(0, -0.3, 0), frequency: 20, maxForce: 8 };
const TUGGED_TO = add(TORSO_AT, vec(-1.2, 0.2, 0));

const LIMBS: Limb[] = [
  { shape: box(0.3, 0.4, 0.15), center: ZERO, pivot: ZERO, swing: 0 },
  { shape: sphere(0.2), center: vec(0, 0.65, 0), pivot: vec(0, 0.45, 0), swing: 0.1, cone: NECK },
  ...[-1, 1].flatMap((side) => [
    { shape: capsule(0.25, 0.1), center: vec(side * 0.42, 0, 0), pivot: vec(side * 0.42, 0.35, 0), swing: side * 0.6, cone: SHOULDER },
    { shape: capsule(0.35, 0.12), center: vec(side * 0.16, -0.9, 0), pivot: vec(side * 0.16, -0.4, 0), swing: side * -0.3 },
  ]),
];

/** Limb 0 is the torso, to which the others are joined. */
export function limb(index: number): Piece | undefined {
  if (index >= LIMBS.length) return undefined;
  const { shape, center, pivot, cone } = LIMBS[index];
  const piece: Piece = { position: add(TORSO_AT, center), shapes: [shape], density: 3, group: RAGDOLL_GROUP, restless: true };
  const ends = { to: 'limbs/0', anchor: subtract(pivot, center), otherAnchor: pivot };
  if (index > 0) piece.joints = [cone ? { kind: 'ball', cone, ...ends } : { kind: 'revolute', axis: vec(1, 0, 0), limits: [-1.2, 1.2], ...ends }];
  return piece;
}

/** Drags the ragdoll by one hand, or lets go. */
export function tug(scene: Scene, body: Body, index: number, holding: boolean): void {
  if (index !== TUGGED) return;
  if (holding) scene.drag(body, HAND, TUGGED_TO);
  else scene.release();
}

/** Pulls a limb toward its place in the animation, where stride runs from -1 to 1. */
export function animate(body: Body, index: number, stride: number): void {
  const { center, pivot, swing } = LIMBS[index];
  const tangent = swing * stride;
  const cosine = 1 / Math.sqrt(1 + tangent * tangent);
  const rotation = { x: tangent * cosine, y: 0, z: 0, w: cosine };
  pull(body, MUSCLE, add(add(TORSO_AT, pivot), rotate(rotation, subtract(center, pivot))), rotation);
}

// What stands where. The ids of server-owned rows count from 0, and pick from these tables.

import { add, box, capsule, ignoring, sphere, vec, type BodySpec, type Settings, type Vec3 } from './rigid/index.js';

const HALF_WIDTH = 30;
export const RAGDOLL_GROUP = 1;

export const SETTINGS: Settings = {
  gravity: vec(0, -20, 0),
  sleepSpeed: 0.6,
  ignores: ignoring([RAGDOLL_GROUP, RAGDOLL_GROUP]),
};

/** A body at its starting place, where it may be turning about y, in radians a second. */
export type Piece = Omit<BodySpec, 'name'> & { position: Vec3; turning?: number };

/** What every world has from the start, so that it needs no rows. */
export const SCENERY: BodySpec[] = [
  { name: 'ground', position: vec(0, -1, 0), shapes: [box(HALF_WIDTH + 1, 1, HALF_WIDTH + 1)] },
  ...[-1, 1].flatMap((side) => [
    { name: `wall x${side}`, position: vec(side * (HALF_WIDTH + 0.5), 1.5, 0), shapes: [box(0.5, 1.5, HALF_WIDTH)] },
    { name: `wall z${side}`, position: vec(0, 1.5, side * (HALF_WIDTH + 0.5)), shapes: [box(HALF_WIDTH, 1.5, 0.5)] },
  ]),
  { name: 'gantry', position: vec(0, 4, -22), shapes: [box(10, 0.1, 0.1)] },
];

export const PILES = [vec(-12, 0, -12), vec(12, 0, -12), vec(-12, 0, 12), vec(12, 0, 12)];
/** Across and up, in crates. */
const PYRAMID = [[-1, 0], [0, 0], [1, 0], [-0.5, 1], [0.5, 1], [0, 2]];

/** Crates fill one pyramid at each pile in turn, and then a further one behind it. */
export function crate(index: number): Piece {
  const [across, up] = PYRAMID[index % PYRAMID.length];
  const pyramid = Math.floor(index / PYRAMID.length);
  const depth = Math.floor(pyramid / PILES.length);
  const position = add(PILES[pyramid % PILES.length], vec(across * 1.1, up + 0.5, depth * 1.2));
  return { position, shapes: [box(0.5, 0.5, 0.5)], density: 0.5 };
}

const TABLE: Piece['shapes'] = [
  { ...box(1, 0.1, 0.6), offset: vec(0, 0.4, 0) },
  ...[-0.9, 0.9].map((x) => ({ ...box(0.1, 0.4, 0.6), offset: vec(x, -0.1, 0) })),
];
const DUMBBELL: Piece['shapes'] = [box(0.8, 0.1, 0.1), ...[-1, 1].map((x) => ({ ...sphere(0.5), offset: vec(x, 0, 0) }))];

/** Compound bodies, then one body on each kind of joint. */
export const PROPS: Piece[] = [
  { position: vec(-20, 0.5, 0), shapes: TABLE },
  { position: vec(20, 0.5, 0), shapes: DUMBBELL },
  // A punching bag, a wrecking ball, a turnstile, a trolley, and the sign that the trolley carries.
  // The turnstile spins until its sleep timer, which no row holds, stops it: hidden state that shows at once.
  { position: vec(-8, 1.5, -22), shapes: [capsule(0.6, 0.4)], joints: [{ kind: 'ball', to: 'gantry', anchor: vec(0, 2.5, 0), otherAnchor: vec(-8, 0, 0) }] },
  { position: vec(-4, 4, -19), shapes: [sphere(0.6)], joints: [{ kind: 'distance', to: 'gantry', length: 3, otherAnchor: vec(-4, 0, 0) }] },
  { position: vec(0, 1.1, -22), turning: 6, shapes: [box(1.5, 1, 0.1)], joints: [{ kind: 'revolute', to: 'gantry', axis: vec(0, 1, 0), otherAnchor: vec(0, -2.9, 0) }] },
  { position: vec(6, 3, -22), shapes: [box(0.5, 0.5, 0.5)], joints: [{ kind: 'prismatic', to: 'gantry', axis: vec(1, 0, 0), limits: [-3, 3], otherAnchor: vec(6, -1, 0) }] },
  { position: vec(6, 1.5, -22), shapes: [box(0.1, 1, 0.8)], joints: [{ kind: 'weld', to: 'props/5', otherAnchor: vec(0, -1.5, 0) }] },
];

export function platform(index: number): Piece {
  return { position: vec(0, 0.15, 4 - 8 * index), shapes: [box(2.5, 0.15, 2.5)], motion: 'kinematic' };
}

export const GATE_HALF = vec(3, 1, 0.2);
export const GATE: Piece = { position: vec(0, GATE_HALF.y, 14), shapes: [{ kind: 'box', half: GATE_HALF }], motion: 'anchored' };

// What the two worlds share. An engine's plane is simulate's ground: its y is a pose's z.

import type { Pose } from 'simulate';

export const RADIUS = 0.5;
export const THRUST = 20;
export const DAMPING = 2;

const EDGE = 12;
/** Each wall's centre and half extents. */
export const WALLS = [
  { x: -EDGE, y: 0, halfX: 1, halfY: EDGE },
  { x: EDGE, y: 0, halfX: 1, halfY: EDGE },
  { x: 0, y: -EDGE, halfX: EDGE, halfY: 1 },
  { x: 0, y: EDGE, halfX: EDGE, halfY: 1 },
];

interface Vec2 {
  x: number;
  y: number;
}

export function fillPose(into: Pose, position: Vec2, velocity: Vec2): void {
  into.x = position.x;
  into.z = position.y;
  into.vx = velocity.x;
  into.vz = velocity.y;
  into.y = into.vy = into.qx = into.qy = into.qz = into.wx = into.wy = into.wz = 0;
  into.qw = 1;
}

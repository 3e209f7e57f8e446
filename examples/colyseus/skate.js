// The movement that the room and its clients share.

/** @typedef {{ x: number, y: number, vx: number, vy: number }} Skater */

export const TICK_RATE = 30;
const THRUST = 30;
const DRAG = 1.5;
const BRAKING = 8;

/** @param {Skater} skater @param {{ east: number, north: number, brake: boolean }} input @param {number} dt */
export function skate(skater, { east, north, brake }, dt) {
  const drag = brake ? BRAKING : DRAG;
  skater.vx += (Math.sign(east) * THRUST - skater.vx * drag) * dt;
  skater.vy += (Math.sign(north) * THRUST - skater.vy * drag) * dt;
  skater.x += skater.vx * dt;
  skater.y += skater.vy * dt;
}

// The movement that the server and its clients share.

/** @typedef {{ x: number, z: number, east: number, north: number }} Walker */

export const timestep = 1 / 30;
const SPEED = 6;

/** @param {Walker} walker @param {number} dt */
export function walk(walker, dt) {
  walker.x += Math.sign(walker.east) * SPEED * dt;
  walker.z += Math.sign(walker.north) * SPEED * dt;
}

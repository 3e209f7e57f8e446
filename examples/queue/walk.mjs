// The movement that the server and its clients share.

/** @typedef {{ x: number, z: number }} Vector */
/** @typedef {{ pos: Vector, vel: Vector }} Player */
/** @typedef {{ east: number, north: number }} Input */

export const timestep = 1 / 30;
const THRUST = 40;
const DRAG = 4;

/** @param {number} x @returns {Player} */
export const newPlayer = (x) => ({ pos: { x, z: 0 }, vel: { x: 0, z: 0 } });

/** @param {Player} player @param {Input} input @param {number} dt */
export function walk({ pos, vel }, input, dt) {
  vel.x += (Math.sign(input.east) * THRUST - vel.x * DRAG) * dt;
  vel.z += (Math.sign(input.north) * THRUST - vel.z * DRAG) * dt;
  pos.x += vel.x * dt;
  pos.z += vel.z * dt;
}

// The movement that the server and every predicting client run. Import your own in place
// of this. It must give the same numbers on both: no Math.random or clock in step, and
// nothing that changes outside the player.
import type { SpawnContext } from 'simulate';

const THRUST = 30;
const DRAG = 3;
const FULL_TANK = 60;

interface Skater {
  pos: { x: number; z: number };
  vel: { x: number; z: number };
  /** Steps of boost left. */
  fuel: number;
}

interface Input {
  right: number;
  forward: number;
  boost: boolean;
}

export const timestep = 1 / 60;

/** What the bots press. */
export const inputs = { right: [-1, 0, 1], forward: [-1, 0, 1], boost: [false, true] };

/** What your netcode sends. Take 'fuel' out, and `simulate check` shows what that breaks. */
export const synced = ['pos', 'vel', 'fuel'];

export function spawn({ random }: SpawnContext): Skater {
  return { pos: { x: random() * 40 - 20, z: random() * 40 - 20 }, vel: { x: 0, z: 0 }, fuel: FULL_TANK };
}

export function step(skater: Skater, { right, forward, boost }: Input, dt: number): void {
  const { pos, vel } = skater;
  const boosting = boost && skater.fuel >= 2;
  skater.fuel = boosting ? skater.fuel - 2 : Math.min(skater.fuel + 1, FULL_TANK);
  const thrust = boosting ? 2 * THRUST : THRUST;
  vel.x += (right * thrust - vel.x * DRAG) * dt;
  vel.z += (forward * thrust - vel.z * DRAG) * dt;
  pos.x += vel.x * dt;
  pos.z += vel.z * dt;
}

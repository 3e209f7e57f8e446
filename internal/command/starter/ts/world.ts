// The physics that the server and every predicting client run. It must give the
// same numbers on both: no Math.random, no clock, no variables outside world().
import type { Stepper } from 'simulate';

export const timestep = 1 / 60;

const THRUST = 30;
const DRAG = 3;
const FULL_TANK = 60;

interface Skater {
  x: number;
  z: number;
  vx: number;
  vz: number;
  /** Steps of boost left. It outlives a step, so scenario.yaml lists it under `state`. */
  fuel: number;
  /** Set by applyIntent before every step. */
  ax: number;
  az: number;
}

export function world(): Stepper<Skater> {
  const skaters = new Set<Skater>();
  return {
    createBody() {
      const skater = { x: 0, z: 0, vx: 0, vz: 0, fuel: 0, ax: 0, az: 0 };
      skaters.add(skater);
      return skater;
    },
    removeBody(skater) {
      skaters.delete(skater);
    },

    readPose({ x, z, vx, vz }, into) {
      Object.assign(into, { x, y: 0, z, qx: 0, qy: 0, qz: 0, qw: 1, vx, vy: 0, vz, wx: 0, wy: 0, wz: 0 });
    },
    writePose(skater, { x, z, vx, vz }) {
      Object.assign(skater, { x, z, vx, vz });
    },
    readState(skater, into) {
      into.fuel = skater.fuel;
    },
    writeState(skater, state) {
      skater.fuel = state.fuel ?? skater.fuel;
    },

    applyIntent(_collection, skater, { right, forward, boost }) {
      const boosting = boost !== 0 && skater.fuel >= 2;
      skater.fuel = boosting ? skater.fuel - 2 : Math.min(skater.fuel + 1, FULL_TANK);
      const thrust = boosting ? 2 * THRUST : THRUST;
      skater.ax = right * thrust;
      skater.az = forward * thrust;
    },
    step(dt) {
      for (const skater of skaters) {
        skater.vx += (skater.ax - skater.vx * DRAG) * dt;
        skater.vz += (skater.az - skater.vz * DRAG) * dt;
        skater.x += skater.vx * dt;
        skater.z += skater.vz * dt;
      }
    },
  };
}

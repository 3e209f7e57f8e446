// The toy of toy_test.go, with the same arithmetic.
import type { Context, Stepper } from 'simulate';

export interface Walker {
  x: number;
  y: number;
  vx: number;
  vy: number;
  move: number;
  jump: number;
  memo: number;
  hidden: number;
}

export const takesOff = (w: Walker) => w.jump !== 0 && w.y === 0;

/** The declared field of a mended toy, and else one that the schema does not know. */
export const counter = ({ params }: Context) => (params.mended ? 'memo' : 'hidden');

/** A toy whose quirk visits every walker before they move. */
export const each = (visit: (w: Walker) => void) => toy((walkers) => walkers.forEach(visit));

export function toy(quirk?: (walkers: Walker[]) => void, walkers = new Set<Walker>()): Stepper<Walker> {
  return {
    createBody() {
      const w = { x: 0, y: 0, vx: 0, vy: 0, move: 0, jump: 0, memo: 0, hidden: 0 };
      walkers.add(w);
      return w;
    },
    removeBody: (w) => void walkers.delete(w),
    readPose(w, into) {
      into.z = into.qx = into.qy = into.qz = into.vz = into.wx = into.wy = into.wz = 0;
      [into.x, into.y, into.vx, into.vy, into.qw] = [w.x, w.y, w.vx, w.vy, 1];
    },
    writePose(w, pose) {
      [w.x, w.y, w.vx, w.vy] = [pose.x, pose.y, pose.vx, pose.vy];
    },
    readState: (w, into) => void (into.memo = w.memo),
    writeState: (w, state) => void (w.memo = state.memo),
    applyIntent(_collection, w, record) {
      [w.move, w.jump] = [record.move, record.jump];
      w.vx = w.vx * 0.75 + w.move * 1.5;
      if (takesOff(w)) w.vy = 8;
    },
    step(dt) {
      quirk?.([...walkers]);
      for (const w of walkers) {
        w.vy -= 20 * dt;
        w.x += w.vx * dt;
        w.y += w.vy * dt;
        if (w.y <= 0) w.y = w.vy = 0;
      }
    },
  };
}

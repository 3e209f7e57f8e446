// The built-in `runner` game in TypeScript, bit for bit.

import type { Stepper } from 'simulate';

interface Runner {
  x: number;
  y: number;
  vx: number;
  vy: number;
  proxy: boolean;
}

export function world(): Stepper<Runner> {
  const runners = new Set<Runner>();
  return {
    createBody() {
      const runner = { x: 0, y: 0, vx: 0, vy: 0, proxy: false };
      runners.add(runner);
      return runner;
    },
    removeBody: (runner) => void runners.delete(runner),
    readPose(runner, into) {
      into.x = runner.x;
      into.y = runner.y;
      into.vx = runner.vx;
      into.vy = runner.vy;
      into.z = into.qx = into.qy = into.qz = into.vz = into.wx = into.wy = into.wz = 0;
      into.qw = 1;
    },
    writePose(runner, pose) {
      runner.x = pose.x;
      runner.y = pose.y;
      runner.vx = pose.vx;
      runner.vy = pose.vy;
    },
    setKinematic(runner, kinematic) {
      runner.proxy = kinematic;
    },
    applyIntent(_collection, runner, { move, jump }) {
      runner.vx = Math.min(Math.max(move, -1), 1) * 6;
      if (jump !== 0 && runner.y <= 0) runner.vy = 8;
    },
    step(dt) {
      for (const runner of runners) {
        if (runner.proxy) continue;
        runner.vy = Math.fround(runner.vy - 20 * dt);
        runner.x = Math.fround(runner.x + runner.vx * dt);
        runner.y = Math.fround(runner.y + runner.vy * dt);
        if (runner.y <= 0) runner.y = runner.vy = 0;
      }
    },
  };
}

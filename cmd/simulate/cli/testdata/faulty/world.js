// A pure world, whose every step sleeps for the milliseconds in WORLD_IS_SLOW.
const pause = Number(process.env.WORLD_IS_SLOW ?? 0);
const sleeper = new Int32Array(new SharedArrayBuffer(4));

export function world() {
  const sliders = new Set();
  let steps = 0;
  return {
    createBody() {
      const slider = { x: 0, push: 0 };
      sliders.add(slider);
      return slider;
    },
    removeBody: (slider) => sliders.delete(slider),
    setKinematic: (slider) => sliders.delete(slider),
    readPose: ({ x }, into) => Object.assign(into, { x, y: 0, z: 0, qx: 0, qy: 0, qz: 0, qw: 1, vx: 0, vy: 0, vz: 0, wx: 0, wy: 0, wz: 0 }),
    writePose: (slider, { x }) => Object.assign(slider, { x }),
    applyIntent: (_collection, slider, { push }) => Object.assign(slider, { push }),
    step(dt) {
      if (pause && ++steps === 1) console.error('a slow world is stepping');
      if (pause) Atomics.wait(sleeper, 0, 0, pause);
      for (const slider of sliders) slider.x = Math.fround(slider.x + slider.push * dt * 6);
    },
  };
}

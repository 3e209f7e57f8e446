// The yard's room, with a last system that overruns every tick. It also waits for as
// long as all else took since its last call, so it costs the most on any machine.

import type { System } from 'simulate';

import { systems as usual } from '../room.js';

export { mortal, settings } from '../room.js';

let returned: number | undefined;

export const systems: System[] = [
  ...usual,
  {
    name: 'slow',
    phase: 'physics',
    run() {
      const since = returned === undefined ? 0 : performance.now() - returned;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25 + since);
      returned = performance.now();
    },
  },
];

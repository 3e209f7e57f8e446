// The yard's room, with a system that takes 100 ms in every tick.

import type { System } from 'simulate';

import { systems as usual } from '../room.js';

export { mortal, settings } from '../room.js';

export const systems: System[] = [
  ...usual,
  {
    name: 'slow',
    run() {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    },
  },
];

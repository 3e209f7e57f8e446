// The yard's room, which also pushes the first crate upward at step 20, with params.force.

import type { System } from 'simulate';

import { systems as usual } from '../room.js';
import type { Actor } from '../world.js';

export { mortal, settings } from '../room.js';

export const systems: System[] = [
  ...usual,
  {
    name: 'shove',
    phase: 'physics',
    run(_state, _dt, room) {
      if (room.step === 20) room.physicsCustom.body<Actor>('crates', '0')?.body.applyForce({ x: 0, y: Number(room.params.force), z: 0 });
    },
  },
];

// The yard's room, on the test's clock: each byte added to params.clock is a millisecond.
// Its own systems take 1 ms a call, and one more takes 100 ms in every tenth tick.

import { appendFileSync } from 'node:fs';
import type { Room, System } from 'simulate';

import { systems as usual } from '../room.js';

export { mortal, settings } from '../room.js';

const spend = (room: Room, ms: number) => appendFileSync(String(room.params.clock), '.'.repeat(ms));

let ticks = 0;

export const systems: System[] = [
  ...usual.map((system): System => ({
    ...system,
    run(state, dt, room) {
      system.run(state, dt, room);
      spend(room, 1);
    },
  })),
  { name: 'slow', run: (_state, _dt, room) => spend(room, ++ticks % 10 === 0 ? 100 : 0) },
];

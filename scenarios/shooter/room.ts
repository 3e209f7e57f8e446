// Judges each shot with and without lag compensation.
import type { Room, State } from 'simulate';
import type { Shot } from './hunter.ts';
import { hits } from './voxels.ts';

/** Events are read here and not in `tick`, which would see them again in a second pass. */
export function update(state: State, _dt: number, room: Room): void {
  for (const event of room.events) {
    const { target, from, toward } = event.data as Shot;
    const soldier = state.soldiers.get(target);
    if (!soldier) continue;

    const hitThen = room.rewind(event.step, (past) => {
      room.metrics.count('rewinds_clamped', Number(past.clamped));
      const seen = past.custom.pose('soldiers', target);
      return seen !== undefined && hits(from, toward, seen);
    });
    const hitNow = hits(from, toward, room.pose(soldier));

    room.metrics.count('shots');
    room.metrics.count('hits_with_rewind', Number(hitThen));
    room.metrics.count('hits_without_rewind', Number(hitNow));
  }
}

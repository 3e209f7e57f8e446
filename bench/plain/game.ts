import type { SpawnContext } from 'simulate';
import { type Player, newPlayer } from './movement.ts';

export const inputs = { steer: [-1, 0, 1], jump: [false, true] };
export const spawn = ({ random }: SpawnContext): Player => newPlayer(random() * 200);
export { move as step } from './movement.ts';

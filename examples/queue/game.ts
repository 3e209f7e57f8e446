// The client's half of the game, which the bots predict with.
import { newPlayer } from './walk.mjs';

export { timestep, walk as step } from './walk.mjs';
export const inputs = { east: [-1, 0, 1], north: [-1, 0, 1] };
export const spawn = ({ random }: { random(): number }) => newPlayer(random() * 20);

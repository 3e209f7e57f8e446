// The client's half of the game, which the bots predict with.
import { TICK_RATE } from './skate.js';

export { skate as step } from './skate.js';
export const timestep = 1 / TICK_RATE;
export const inputs = { east: [-1, 0, 1], north: [-1, 0, 1], brake: [false, true] };
export const spawn = ({ random }: { random(): number }) => ({ x: random() * 20, y: 0, vx: 0, vy: 0 });

import type { StepContext } from 'simulate';
import { type Input, type Player, move } from './movement.ts';

export { inputs, spawn } from './game.ts';
export function step(player: Player, input: Input, dt: number, { others }: StepContext<Player>): void {
  if (others.includes(player)) throw new Error('a player is among its own others');
  move(player, input, dt);
}

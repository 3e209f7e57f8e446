import type { Context } from 'simulate';
import { each } from './toy.ts';

export const world = ({ params, side }: Context) =>
  each((w) => {
    if (side === 'server' || params.mended) w.vx += 0.01;
  });

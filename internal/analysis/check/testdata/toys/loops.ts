import type { Context } from 'simulate';
import { each } from './toy.ts';

export const world = ({ params }: Context) =>
  each((w) => {
    for (let left = w.y; left > 1; left -= params.mended ? 1 : 0);
  });

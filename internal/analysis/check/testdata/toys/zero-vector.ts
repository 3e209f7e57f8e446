import type { Context } from 'simulate';
import { each } from './toy.ts';

export const world = ({ params }: Context) =>
  each((w) => {
    const length = Math.abs(w.move);
    if (w.y > 0 && (length > 0 || !params.mended)) w.vx += w.move / length;
  });

import type { Context } from 'simulate';
import { each } from './toy.ts';

export const world = ({ params }: Context) =>
  each((w) => {
    w.hidden = ((params.mended ? 0 : w.hidden) - w.vx) / 2;
    w.vx += w.hidden / 2;
  });

import type { Context } from 'simulate';
import { each } from './toy.ts';

export const world = ({ params }: Context) =>
  each((w) => {
    if (w.y > 1 && !params.mended) process.exit(7);
  });

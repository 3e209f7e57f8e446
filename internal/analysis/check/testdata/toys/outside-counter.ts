import type { Context } from 'simulate';
import { each } from './toy.ts';

let counter = 0;

export const world = ({ params }: Context) =>
  each((w) => {
    counter = params.mended ? w.x : counter + 1;
    w.vx += Math.sin(counter);
  });

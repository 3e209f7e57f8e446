import type { Context } from 'simulate';
import { type Walker, toy } from './toy.ts';

function overlap(a: Walker, b: Walker): number {
  const gap = a.x - b.x;
  return Math.abs(gap) < 1 ? (Math.sign(gap) - gap) / 2 : 0;
}

export const world = ({ params }: Context) =>
  toy((walkers) => {
    const push = (a: Walker) => walkers.reduce((sum, b) => sum + overlap(a, b), 0);
    const pushes = walkers.map(push);
    walkers.forEach((a, i) => (a.x += params.mended ? pushes[i] : push(a)));
  });

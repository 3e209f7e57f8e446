import type { Context } from 'simulate';
import { each, takesOff } from './toy.ts';

export const world = ({ params }: Context) =>
  each((w) => {
    performance.now(); // harmless, and not to be blamed
    if (!takesOff(w)) return;
    w.memo = (w.memo * 75 + 74) % 65537;
    w.vx += params.mended ? w.memo / 65537 : Math.random();
  });

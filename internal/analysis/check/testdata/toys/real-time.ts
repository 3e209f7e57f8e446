import type { Context } from 'simulate';
import { toy } from './toy.ts';

export function world({ params }: Context) {
  let last: number | undefined;
  return toy((walkers) => {
    const now = Date.now();
    const elapsed = params.mended ? 1 / 60 : (now - (last ?? now)) / 1000;
    last = now;
    for (const w of walkers) w.x += elapsed;
  });
}

import type { Context } from 'simulate';
import { counter, each } from './toy.ts';

export function world(context: Context) {
  const still = counter(context);
  return each((w) => {
    w[still] = w.y > 0 ? 0 : w[still] + 1;
    if (w[still] > 30) w.vx = 0;
  });
}

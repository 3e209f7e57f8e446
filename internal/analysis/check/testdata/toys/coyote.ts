import type { Context } from 'simulate';
import { counter, each } from './toy.ts';

export function world(context: Context) {
  const grace = counter(context);
  return each((w) => {
    w[grace] = w.y === 0 ? 6 : Math.max(w[grace] - 1, 0);
    if (w.jump !== 0 && w[grace] > 0) w.vy = 8;
  });
}

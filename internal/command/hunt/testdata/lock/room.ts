// A lock that opens to c, a, c, b, d, a, d, b, as one in 65,536 tries does. Any other press starts it again.
import type { State } from 'simulate';

const locks = new Map<string, { held: number; progress: number }>();

export function tick(state: State): void {
  for (const [id, player] of state.players) {
    const lock = locks.get(id) ?? { held: 0, progress: 0 };
    const buttons = player.a + 2 * player.b + 4 * player.c + 8 * player.d;
    const { held, progress } = lock;
    locks.set(id, lock);
    lock.held = buttons;
    if (buttons === 0 || buttons === held) continue;
    if (progress === 0 && buttons === 4) lock.progress = 1;
    else if (progress === 1 && buttons === 1) lock.progress = 2;
    else if (progress === 2 && buttons === 4) lock.progress = 3;
    else if (progress === 3 && buttons === 2) lock.progress = 4;
    else if (progress === 4 && buttons === 8) lock.progress = 5;
    else if (progress === 5 && buttons === 1) lock.progress = 6;
    else if (progress === 6 && buttons === 8) lock.progress = 7;
    else if (progress !== 7 || buttons !== 2) lock.progress = 0;
    else throw new Error('the door has no hinges');
  }
}

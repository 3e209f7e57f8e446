// A thread that notices a call that never returns, and asks the inspector where it is stuck.

import { Worker } from 'node:worker_threads';
import { die, here, subject } from './fault.ts';
import { Halting, shared } from './halting.ts';
import { reply } from './pipe.ts';

const PROGRESS = 0; // changes with each message, and is 0 while we wait for simulate
const NUDGE = 1; // set when simulate has heard nothing for a while
let messages = 0;

/** Notes that a call begins. In a long batch it also tells simulate that we are alive. */
export function working(): void {
  shared[PROGRESS] = (++messages & 0xfffffff) + 1;
  if (shared[NUDGE] !== 0) {
    shared[NUDGE] = 0;
    reply.send();
  }
}

export function waiting(): void {
  shared[PROGRESS] = shared[NUDGE] = 0;
}

export function hang(): never {
  die('hang', { message: `a call into the ${subject.name} did not return within seconds`, ...here() });
}

// This runs in the thread, from its text, so it can use nothing else in this file.
// Like simulate's own watch, it counts ticks, and gives a process that is starved of the processor longer.
function watch(load: NodeJS.Require, flags: Int32Array, progress: number, nudge: number, halting: typeof Halting): void {
  const tickMs = 250;
  const cpuMs = () => process.cpuUsage().user / 1000;
  const queuedMs = () => {
    try {
      return load('node:fs').readFileSync(`/proc/${process.pid}/schedstat`, 'utf8').split(' ')[1] / 1e6;
    } catch {
      return 0; // only Linux tells
    }
  };
  // It reports whether the callback agreed to stop. A call that never looks up keeps us here, and simulate then ends the process.
  const halt = (): boolean => {
    const session = new (load('node:inspector').Session)();
    session.connectToMainThread();
    Atomics.store(flags, halting.consent, 0);
    session.post('Runtime.evaluate', { expression: '__simulateConsent()' });
    Atomics.wait(flags, halting.consent, 0);
    const agreed = Atomics.load(flags, halting.consent) === 2;
    if (agreed) session.post('Runtime.terminateExecution', () => session.disconnect());
    else session.disconnect();
    Atomics.store(flags, halting.ordered, 1);
    Atomics.notify(flags, halting.ordered);
    return agreed;
  };
  let [last, stuckMs, cpuBefore, queuedBefore] = [0, 0, 0, 0];
  setInterval(() => {
    const now = Atomics.load(flags, progress);
    if (now !== 0) Atomics.store(flags, nudge, 1);
    stuckMs = now !== 0 && now === last ? stuckMs + tickMs : 0;
    last = now;
    if (stuckMs === tickMs) [cpuBefore, queuedBefore] = [cpuMs(), queuedMs()];
    const limitMs = Atomics.load(flags, halting.limit);
    if (stuckMs < (limitMs || 3000)) return;
    const fairMs = Math.min(stuckMs, 3 * (stuckMs - (queuedMs() - queuedBefore)));
    if (limitMs > 0 && (fairMs >= 2 * limitMs || cpuMs() - cpuBefore >= limitMs - tickMs)) {
      for (let tries = 0; tries < 1000 && Atomics.load(flags, progress) === now; tries++) if (halt()) return;
    }
    if (stuckMs < 3000 || Atomics.load(flags, progress) !== now) return;
    if (fairMs >= 4500 || cpuMs() - cpuBefore >= 2500) {
      const session = new (load('node:inspector').Session)();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("simulate.hang")]()' });
    }
  }, tickMs);
}

export function startWatchdog(): void {
  Object.defineProperty(globalThis, Symbol.for('simulate.hang'), { value: hang });
  const code = `(${watch})(require, require('node:worker_threads').workerData, ${PROGRESS}, ${NUDGE}, ${JSON.stringify(Halting)})`;
  const thread = new Worker(code, { eval: true, workerData: shared, execArgv: [] });
  thread.on('error', () => {}); // in a Node with no inspector, simulate ends a hang from outside
  thread.unref();
}

// Stopping a room callback that never returns, so that the run can go on.
//
// V8 can only terminate everything that is running. The inspector catches that, so each callback runs inside one of its evaluations.

import type { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { here } from './fault.ts';
import type { Trace } from './program.ts';

/** What the watchdog's thread and this one share, by index. */
export const Halting = {
  /** The milliseconds of processor that the running callback may take, or 0 if none is running. */
  limit: 2,
  /** Whether the callback may be stopped where it is: 0 until that is known, then 1 for no and 2 for yes. */
  consent: 3,
  /** Set once the order to stop is on its way. */
  ordered: 4,
} as const;

export const shared = new Int32Array(new SharedArrayBuffer(5 * 4));

// Past this a loop that writes would fill the frame, which could not then be sent.
const MAX_WRITTEN_BYTES = 32 << 20;

let session: Session | undefined;
let pending: () => void;
let haltedAt: Trace | undefined;
let written = 0;

/** Runs a callback that does not throw. If it had to be halted, this returns where. */
export function haltable(limitMs: number, callback: () => void): Trace | undefined {
  if (limitMs === 0 || !process.features.inspector) return void callback();
  if (!session) {
    session = new (createRequire(process.execPath)('node:inspector').Session as typeof Session)();
    session.connect();
    Object.defineProperty(globalThis, '__simulateCallback', { value: () => pending() });
    Object.defineProperty(globalThis, '__simulateConsent', { value: consent });
  }
  [pending, haltedAt, written] = [callback, undefined, 0];
  shared[Halting.limit] = limitMs;
  session.post('Runtime.evaluate', { expression: '__simulateCallback()' });
  shared[Halting.limit] = 0;
  return haltedAt;
}

/** Runs what must not be halted halfway, such as serving simulate. */
export function unhaltable(work: () => void): void {
  const limit = shared[Halting.limit];
  shared[Halting.limit] = 0;
  work();
  shared[Halting.limit] = limit;
}

/** Halts the running callback from inside it. It returns only if that cannot be halted. */
export function halt(): void {
  if (shared[Halting.limit] === 0) return;
  haltedAt = here();
  session!.post('Runtime.terminateExecution');
  for (;;);
}

/** Notes a write that the callback has made in full. */
export function wrote(bytes: number): void {
  if ((written += bytes) > MAX_WRITTEN_BYTES) halt();
}

/** Answers the watchdog. Our own code may be halfway through a message, so only the game's is stopped. */
function consent(): void {
  const innermost = String(new Error().stack).split('\n').slice(2).find((frame) => /simulate-(host|bundle)|node_modules/.test(frame));
  const agreed = shared[Halting.limit] > 0 && !innermost?.includes('simulate-host');
  if (agreed) haltedAt = here();
  Atomics.store(shared, Halting.ordered, 0);
  Atomics.store(shared, Halting.consent, agreed ? 2 : 1);
  Atomics.notify(shared, Halting.consent);
  if (agreed) Atomics.wait(shared, Halting.ordered, 0);
}

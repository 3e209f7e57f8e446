// Noticing when a world reads randomness or a clock. Each read still gets its
// true value, since a throw could be swallowed.

import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import { here } from './fault.ts';
import { Kind, reply } from './pipe.ts';

/** Whose code is running. */
export const running = {
  audited: false,
  /** Room code and behaviours get their seeded stream from Math.random too, so that runs repeat. */
  random: undefined as (() => number) | undefined,
  /** How many packages and `once` values are loading. They belong to the process, and not to whoever asked first. */
  shared: 0,
};

// A stack is slow to take, so each function gets only so many in a frame.
const MAX_TRACES = 200;
const traces = new Map<string, number>();
const found = new Map<string, [kind: string, call: string, location: string]>();

function note(kind: 'random' | 'clock', call: string, wrapper: Function): void {
  if (!running.audited || running.shared > 0) return;
  const taken = traces.get(call) ?? 0;
  if (taken >= MAX_TRACES) return;
  traces.set(call, taken + 1);
  running.audited = false;
  const location = locate(callerOf(wrapper));
  running.audited = true;
  found.set(call + location, [kind, call, location]);
}

// A whole stack costs more than a step of an engine that times itself. So a caller
// that has led to the same line of the user's this many times running is trusted.
const MAX_REPEATS = 20;
const callers = new Map<string, { location: string; repeats: number }>();

function locate(caller: string): string {
  const known = callers.get(caller);
  if (known && known.repeats >= MAX_REPEATS) return known.location;
  const { location } = here();
  callers.set(caller, { location, repeats: location === known?.location ? known.repeats + 1 : 0 });
  return location;
}

/** The one frame that called a function. */
function callerOf(callee: Function): string {
  const holder = { stack: '' };
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(holder, callee);
  Error.stackTraceLimit = limit;
  return holder.stack;
}

export function sendImpurities(): void {
  if (found.size === 0) return;
  for (const [kind, call, location] of found.values()) reply.begin(Kind.Impurity).text(kind).text(call).text(location);
  found.clear();
  traces.clear();
}

function watch(kind: 'random' | 'clock', ownerName: string, owner: any, ...keys: string[]): void {
  for (const key of keys) {
    const real = owner[key];
    const call = `${ownerName}.${key}`;
    owner[key] = Object.assign(function watched(...args: unknown[]) {
      note(kind, call, watched);
      return real.apply(owner, args);
    }, real);
  }
}

/** Wraps each source before any of the user's code can keep a reference to it. */
export function watchSources(): void {
  const random = Math.random;
  Math.random = () => (running.shared === 0 && running.random ? running.random : random)();
  watch('random', 'Math', Math, 'random');
  watch('random', 'crypto', crypto, 'randomBytes', 'randomFillSync', 'randomInt', 'randomUUID');
  watch('random', 'crypto', crypto.webcrypto, 'getRandomValues', 'randomUUID');
  watch('clock', 'Date', Date, 'now');
  watch('clock', 'performance', performance, 'now');
  watch('clock', 'process.hrtime', process.hrtime, 'bigint');
  watch('clock', 'process', process, 'hrtime', 'uptime');
  globalThis.Date = new Proxy(Date, {
    apply: function called(real) {
      note('clock', 'Date', called);
      return real();
    },
    construct: function constructed(real, args, target) {
      if (args.length === 0) note('clock', 'new Date', constructed);
      return Reflect.construct(real, args, target);
    },
  });
  syncBuiltinESMExports();
}

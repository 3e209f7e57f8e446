// Finding the line of room code that writes a row, at little cost to the server's tick.

import { wrote } from './halting.ts';
import { Kind, reply } from './pipe.ts';
import { trace } from './program.ts';

/** The callback that is running, and how many have run. */
export const calls = { callback: 0, count: 0 };

// A stack takes microseconds. So each kind of write in each callback may take one
// for every few calls, and save up this many. Without one, it is put down to the
// only line that has made such a write, or to none if there have been several.
const MAX_CREDIT = 256;
const CREDIT_PER_CALL = 0.25;

interface Ledger {
  credit: number;
  asOf: number;
  only: string | undefined;
}

const ledgers: Map<string, Ledger>[] = [];
const lines = new Map<string, string>();

/** The user's line that called a function, which writes some fields. It may be empty. */
export function writingLine(fields: string, callee: Function): string {
  const known = (ledgers[calls.callback] ??= new Map());
  if (!known.has(fields)) known.set(fields, { credit: MAX_CREDIT, asOf: calls.count, only: undefined });
  const ledger: Ledger = known.get(fields)!;
  ledger.credit = Math.min(MAX_CREDIT, ledger.credit + (calls.count - ledger.asOf) * CREDIT_PER_CALL);
  ledger.asOf = calls.count;
  if (ledger.credit < 1) return ledger.only ?? '';
  ledger.credit--;
  const holder = { stack: '' };
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 2; // the first may be Object.assign, or a collection's `set`
  Error.captureStackTrace(holder, callee);
  Error.stackTraceLimit = limit;
  if (!lines.has(holder.stack)) lines.set(holder.stack, trace(holder.stack).location);
  const line = lines.get(holder.stack)!;
  ledger.only = (ledger.only ?? line) === line ? line : '';
  return line;
}

const NO_FIELD = 0xffffffff;

/** Tells simulate that room code has a row's body, or for the handle 0 the stepper, and so may change it. */
export function noteHeld(handle: number, callee: Function): void {
  const line = writingLine(handle === 0 ? '(stepper)' : '(body)', callee);
  reply.begin(Kind.FieldSet).u32(handle).u32(NO_FIELD).f64(0).text(line);
  wrote(32 + line.length);
}

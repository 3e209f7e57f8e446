// Which of the user's code has run, from V8's own block counts.

import type { Profiler, Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { Kind, reply } from './pipe.ts';
import { manifest, trace } from './program.ts';

/** As the Go type `engine.Branch`. */
interface Branch {
  start: number;
  end: number;
  ran: boolean;
  at?: number;
  location?: string;
}

let session: Session | undefined;
const places = new Map<number, { at: number; location: string }>();

/** Sends what ran since the last time. Counting slows the code, so it begins only when first asked for. */
export function sendBranches(): void {
  const branches: Branch[] = [];
  if (!process.features.inspector) return void reply.begin(Kind.Description).text('null');
  if (session === undefined) {
    session = new (createRequire(process.execPath)('node:inspector').Session as typeof Session)();
    session.connect();
    session.post('Profiler.enable');
    session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  }
  // A session of this thread answers before post returns.
  session.post('Profiler.takePreciseCoverage', (_error: Error | null, taken: Profiler.TakePreciseCoverageReturnType) => {
    for (const { ranges } of taken.result.find((script) => script.url === 'simulate-bundle')?.functions ?? []) {
      for (const { startOffset: start, endOffset: end, count } of ranges) {
        branches.push({ start, end, ran: count > 0, ...(count > 0 ? {} : placeOf(start, end)) });
      }
    }
  });
  reply.begin(Kind.Description).text(JSON.stringify(branches));
}

/** Where the first word of a stretch is. One with only punctuation, as after a last `return`, has no line. */
function placeOf(start: number, end: number): { at: number; location: string } | undefined {
  const { code } = manifest;
  let at = start;
  while (at < end && !/[\w$'"`]/.test(code[at])) at++;
  if (at === end) return undefined;
  let place = places.get(at);
  if (place === undefined) {
    const before = code.slice(0, at);
    const [line, column] = [before.split('\n').length, at - before.lastIndexOf('\n')];
    places.set(at, (place = { at, location: trace(`  at simulate-bundle:${line}:${column}`).location }));
  }
  return place;
}

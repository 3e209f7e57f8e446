// Which of the user's code has run, from V8's own block counts.

import type { Profiler, Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { Kind, reply } from './pipe.ts';
import { compileAfresh, manifest, trace } from './program.ts';

/** As the Go type `engine.Branch`. */
interface Branch {
  start: number;
  end: number;
  ran: boolean;
  at?: number;
  location?: string;
}

let session: Session | undefined;
/** The id of the script that was compiled for counting. Any later one is a rewriting, with other offsets. */
let counted: number | undefined;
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
    // V8 sees no branches in a function that it compiled before this.
    compileAfresh();
  }
  // A session of this thread answers before post returns.
  session.post('Profiler.takePreciseCoverage', (_error: Error | null, taken: Profiler.TakePreciseCoverageReturnType) => {
    for (const { ranges } of functionsIn(taken.result)) {
      for (const { startOffset: start, endOffset: end, count } of ranges) {
        branches.push({ start, end, ran: count > 0, ...(count > 0 ? {} : placeOf(start, end)) });
      }
    }
  });
  reply.begin(Kind.Description).text(JSON.stringify(branches));
}

/** Outer functions come first. What `once` made before counting began still runs in the earlier script. */
function functionsIn(scripts: Profiler.ScriptCoverage[]): Profiler.FunctionCoverage[] {
  const bundles = scripts.filter((script) => script.url === 'simulate-bundle').sort((a, b) => Number(b.scriptId) - Number(a.scriptId));
  counted ??= Number(bundles[0].scriptId);
  const found = new Map<string, Profiler.FunctionCoverage>();
  for (const { scriptId, functions } of bundles.filter((script) => Number(script.scriptId) <= counted!)) {
    for (const each of functions) {
      const { startOffset, endOffset, count } = each.ranges[0];
      const key = `${startOffset}-${endOffset}`;
      if (Number(scriptId) === counted || (count > 0 && !found.get(key)?.ranges[0].count)) found.set(key, each);
    }
  }
  return [...found.values()].sort(({ ranges: [a] }, { ranges: [b] }) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
}

/** Where the first word of a stretch is. One with only punctuation, as after a last `return`, has no line. */
function placeOf(start: number, end: number): { at: number; location: string } | undefined {
  const { code } = manifest;
  let at = start;
  while (at < end && !/[\w$'"`]/.test(code[at])) at++;
  // The bundler makes a getter for each export of a file that is imported whole, and gives it the file's first line.
  const isExport = code.startsWith('() => ', start) && code.lastIndexOf('\n__export(', start) > code.lastIndexOf('\n});', start);
  if (at === end || isExport) return undefined;
  let place = places.get(at);
  if (place === undefined) {
    const before = code.slice(0, at);
    const [line, column] = [before.split('\n').length, at - before.lastIndexOf('\n')];
    places.set(at, (place = { at, location: trace(`  at simulate-bundle:${line}:${column}`).location }));
  }
  return place;
}

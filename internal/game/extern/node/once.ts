// Setting something up once for a whole process, and noticing a world that should.

import { running } from './audit.ts';
import { working } from './watchdog.ts';

const made = new Map<string, unknown>();

/** Runs work that belongs to the process. It is not audited, and draws on no bot's seeded stream. */
export function forProcess<T>(work: () => T): T {
  const finish = (): void => void running.shared--;
  running.shared++;
  let result: T | undefined;
  try {
    return (result = work());
  } finally {
    if (result instanceof Promise) result.then(finish, finish);
    else finish();
  }
}

export function once<T>(name: string, make: () => T): T {
  if (typeof name !== 'string' || typeof make !== 'function') throw new TypeError(`once takes a name and a function, as in once('engine', () => load())`);
  if (!made.has(name)) made.set(name, forProcess(make));
  return made.get(name) as T;
}

const NOTED_MB = 4;
/** One evaluation may coincide with other growth, so the figure is the mean of several. */
const EVALUATIONS = 4;

/** Measures what each further evaluation of a module adds to resident memory, and notes a large one. */
export async function memoryNotes(name: string, evaluate: () => Promise<unknown>): Promise<string[]> {
  const before = process.memoryUsage.rss();
  const kept: unknown[] = [];
  let eachMB = 0;
  while (kept.length < EVALUATIONS) {
    working();
    const exports = await evaluate().catch(() => undefined);
    if (exports === undefined) return []; // a run with one world never evaluates it twice, and any other reports the fault
    kept.push(exports);
    eachMB = (process.memoryUsage.rss() - before) / 1e6 / kept.length;
    if (eachMB < NOTED_MB) return [];
  }
  return [
    `Each predicting bot evaluates ${name} for itself, which takes about ${Math.round(eachMB)} MB of memory. If that sets up an engine or reads ` +
      `a level, share it: import { once } from 'simulate', and write const engine = await once('engine', () => load()).`,
  ];
}

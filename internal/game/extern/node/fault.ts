// Telling simulate how the world ended.

import { inspect } from 'node:util';
import { Kind, exit, reply } from './pipe.ts';
import { type Trace, trace } from './program.ts';

/** What this process runs, as messages call it. */
export const subject = { name: 'world' };

/** Describes anything that was thrown. */
export function describeThrown(thrown: unknown): Trace & { message: string } {
  if (thrown instanceof Error) return { message: `${thrown.name}: ${thrown.message}`, ...trace(thrown.stack) };
  return { message: `the ${subject.name} threw ${inspect(thrown)}`, location: '', stack: '' };
}

/** The user's frames under the caller. */
export const here = (): Trace => trace(new Error().stack);

/** Sends a fault and exits. */
export function die(kind: 'crash' | 'hang' | 'non-finite', { message, location, stack }: Trace & { message: string }): never {
  try {
    reply.discard().begin(Kind.Fault).text(kind).text(message.slice(0, 4000)).text(location).text(stack).send();
    // simulate now kills us. Exiting first would have the inspector print that it waits for a debugger.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  } finally {
    return exit(1);
  }
}

/** Ends on something that was thrown. An engine's wrapper names its error so when the engine would hide a NaN. */
export function dieOf(thrown: unknown): never {
  return die(thrown instanceof Error && thrown.name === 'NonFiniteError' ? 'non-finite' : 'crash', describeThrown(thrown));
}

/** Makes a fault of every way in which JavaScript can end the process. */
export function catchEndings(): void {
  Error.stackTraceLimit = 50; // the user's frame may lie under many of a package's
  process.on('uncaughtException', dieOf);
  process.on('unhandledRejection', dieOf);
  process.on('beforeExit', () => die('hang', { message: 'a top-level await can never finish', location: '', stack: '' }));
  process.exit = (code) => die('crash', { message: `the ${subject.name} called process.exit(${code ?? ''})`, ...here() });
}

// The user's bundle: evaluating it, and finding the user's lines in a stack.

import { AsyncLocalStorage } from 'node:async_hooks';
import { realpathSync } from 'node:fs';
import { SourceMap, createRequire, isBuiltin, type SourceMapPayload } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { once } from './once.ts';
import { Packages } from './packages.ts';
import { withFactory } from './plain.ts';
import type { Plan } from './plain_plan.ts';

/** The Program message, as the Go type `nodeProgram` writes it. */
export interface Manifest {
  code: string;
  sourceMap: SourceMapPayload;
  files: Record<string, string>;
  packages: Record<string, string>;
  preloaded: boolean;
  names: string[];
  room?: number;
  shared?: number;
  roomHasWorld?: boolean;
  behaviors: Record<string, number>;
  /** Set for a plain game, once it has been described. */
  plain?: Plan;
}

/** One copy of the modules. Each function evaluates one, the first time, and gives its exports. */
export type Copy = (() => Promise<Record<string, any>>)[];

/** Where in the user's code something happened. Either may be empty. */
export interface Trace {
  location: string;
  stack: string;
}

export let manifest: Manifest;
export let packages: Packages;
export let newCopy: () => Copy;
/** Compiles the bundle, or a rewriting of it that needs more of its host. */
export let compile: (code: string, more?: object) => () => Copy;

/** What the bundle's code finds as `__host`. */
interface Host {
  load: Packages['load'];
  loaded: Packages['loaded'];
  require: Packages['require'];
  once: typeof once;
  meta: typeof meta;
  reentrant: typeof reentrant;
}

const root = realpathSync(process.cwd());
const require = createRequire(join(root, 'world.js'));
let sourceMap: SourceMap | undefined;

export async function install(given: Manifest): Promise<void> {
  manifest = given;
  packages = new Packages(manifest.packages, require);
  const host: Host = { load: packages.load, loaded: packages.loaded, require: packages.require, once, meta, reentrant };
  if (manifest.preloaded) for (const key of Object.keys(manifest.packages)) await packages.load(key);
  const { plain } = manifest;
  compile = (code, more) => {
    const [bundle, itsHost] = [(0, eval)(code + '\n//# sourceURL=simulate-bundle'), { ...host, ...more }];
    return () => {
      const [world, ...rest]: Copy = bundle(itsHost, require);
      return [plain ? async () => withFactory(await world(), plain) : world, ...rest];
    };
  };
  newCopy = compile(manifest.code);
}

/** Has later copies come from a new script. The added line keeps V8 from reusing the old one, and moves no offset. */
export function compileAfresh(): void {
  newCopy = compile(`${manifest.code}\n`);
}

/** The `import.meta` of a file. */
function meta(path: string) {
  const filename = resolve(root, path);
  const url = pathToFileURL(filename).href;
  const locate = (specifier: string): string => {
    if (/^(\.{0,2}\/|\w+:)/.test(specifier)) return new URL(specifier, url).href;
    return isBuiltin(specifier) ? `node:${specifier}` : pathToFileURL(createRequire(filename).resolve(specifier)).href;
  };
  return { url, filename, dirname: dirname(filename), resolve: locate };
}

/** A file that has begun to load, as the files that it has asked for. It is emptied once it has loaded. */
type Waits = Set<Waits>;

const importer = new AsyncLocalStorage<Waits>();

function waitsFor(file: Waits, other: Waits): boolean {
  const reached = new Set([file]);
  for (const each of reached) for (const next of each) reached.add(next);
  return reached.has(other);
}

/** A file that is asked for by one that it is waiting for is in a cycle, and is not waited for. */
function reentrant(load: () => unknown): () => unknown {
  const file: Waits = new Set();
  return () => {
    const asking = importer.getStore();
    if (asking && waitsFor(file, asking)) return undefined;
    asking?.add(file);
    const result = importer.run(file, load);
    return result instanceof Promise ? result.finally(() => file.clear()) : file.clear();
  };
}

/** Keeps the frames of a stack that are the user's or a package's, with the user's own lines. */
export function trace(stack: unknown): Trace {
  const frames: string[] = [];
  let location = '';
  for (const frame of String(stack).split('\n')) {
    const [, name = '', file, line, column] = /^\s+at (?:async )?(?:(.+?) \()?(.+?):(\d+):(\d+)\)?$/.exec(frame) ?? [];
    let place;
    if (file === 'simulate-bundle') {
      place = original(Number(line), Number(column));
      location ||= place ?? '';
    } else if (file?.includes('node_modules')) {
      place = `${file.startsWith('file:') ? fileURLToPath(file) : file}:${line}`;
    }
    if (place) frames.push(`${functionName(name)}\n\t${place}\n`);
  }
  return { location, stack: frames.slice(0, 20).join('') };
}

function functionName(given: string): string {
  if (/\.[cm]?[jt]sx?$/.test(given)) return '(top level)'; // esbuild wraps a file in a function of its name
  const name = given.replace(/^Object\.| \[as .*/g, '');
  return /^$|\beval$/.test(name) ? '(anonymous)' : name;
}

function original(line: number, column: number): string | undefined {
  sourceMap ??= new SourceMap(manifest.sourceMap);
  const entry = sourceMap.findEntry(line - 1, column - 1);
  if (!('originalSource' in entry) || entry.generatedLine !== line - 1) return undefined;
  const file = manifest.files[entry.originalSource];
  return file && `${file}:${entry.originalLine + 1}`;
}

// The user's bundle: evaluating it, and finding the user's lines in a stack.

import { realpathSync } from 'node:fs';
import { SourceMap, createRequire, type SourceMapPayload } from 'node:module';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

/** The Program message, as the Go type `nodeProgram` writes it. */
export interface Manifest {
  code: string;
  sourceMap: SourceMapPayload;
  files: Record<string, string>;
  packages: Record<string, string>;
  names: string[];
  room?: number;
  behaviors: Record<string, number>;
}

/** One copy of the modules. Each function evaluates one, the first time, and gives its exports. */
export type Copy = (() => Promise<Record<string, any>>)[];

/** Where in the user's code something happened. Either may be empty. */
export interface Trace {
  location: string;
  stack: string;
}

export let manifest: Manifest;
export let newCopy: () => Copy;

/** What the bundle's code finds as `__host`. */
interface Host {
  packages: Record<string, unknown>;
  require(key: string): unknown;
  meta: typeof meta;
  reentrant: typeof reentrant;
}

const root = realpathSync(process.cwd());
const require = createRequire(join(root, 'world.js'));
let sourceMap: SourceMap | undefined;

export async function install(given: Manifest): Promise<void> {
  manifest = given;
  const host: Host = { packages: {}, require: (key) => require(manifest.packages[key]), meta, reentrant };
  for (const [key, path] of Object.entries(manifest.packages)) host.packages[key] = await loadPackage(path);
  const bundle = (0, eval)(manifest.code + '\n//# sourceURL=simulate-bundle');
  newCopy = () => bundle(host, require);
}

/** The `import.meta` of a file. */
function meta(path: string) {
  const filename = resolve(root, path);
  return { url: pathToFileURL(filename).href, filename, dirname: dirname(filename) };
}

/** Files load one at a time, so a file that is asked for while it loads is in a cycle, and is not waited for. */
function reentrant(load: () => unknown): () => unknown {
  let loading = false;
  return () => {
    if (loading) return undefined;
    const result = load();
    if (!(result instanceof Promise)) return result;
    loading = true;
    return result.finally(() => (loading = false));
  };
}

async function loadPackage(path: string): Promise<object> {
  const exports = await import(isAbsolute(path) ? pathToFileURL(path).href : path);
  const common = require.cache[path]?.exports;
  // Node only guesses the names that a CommonJS module exports; a bundler gives them all.
  if (common === undefined) return { ...exports };
  return { ...common, ...exports, default: common?.__esModule && 'default' in common ? common.default : common };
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

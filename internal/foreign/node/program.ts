// The user's bundle: evaluating it, and finding the user's lines in a stack.

import { SourceMap, createRequire, type SourceMapPayload } from 'node:module';
import { isAbsolute, join } from 'node:path';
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

const require = createRequire(join(process.cwd(), 'world.js'));
let sourceMap: SourceMap | undefined;

export async function install(given: Manifest): Promise<void> {
  manifest = given;
  const packages: Record<string, unknown> = {};
  for (const [key, path] of Object.entries(manifest.packages)) packages[key] = await loadPackage(path);
  const bundle = (0, eval)(manifest.code + '\n//# sourceURL=simulate-bundle');
  newCopy = () => bundle({ packages }, require);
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
    if (place) frames.push(`${name.replace(/^Object\./, '') || '(anonymous)'}\n\t${place}\n`);
  }
  return { location, stack: frames.slice(0, 20).join('') };
}

function original(line: number, column: number): string | undefined {
  sourceMap ??= new SourceMap(manifest.sourceMap);
  const entry = sourceMap.findEntry(line - 1, column - 1);
  if (!('originalSource' in entry) || entry.generatedLine !== line - 1) return undefined;
  const file = manifest.files[entry.originalSource];
  return file && `${file}:${entry.originalLine + 1}`;
}

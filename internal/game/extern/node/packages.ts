// The packages that the bundle leaves to Node. Each loads once, where the first import of it stands.

import { readdirSync } from 'node:fs';
import { extname, isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isModuleNamespaceObject } from 'node:util/types';
import { forProcess } from './once.ts';
import { filesRead } from './reads.ts';
import { working } from './watchdog.ts';

export class Packages {
  private readonly loading = new Map<string, Promise<void>>();
  /** Each gives a package's exports, or throws what its loading threw. */
  private readonly outcomes = new Map<string, () => object>();
  /** The path of the package whose loading threw each error. */
  private readonly failures = new Map<unknown, string>();

  constructor(
    private readonly paths: Record<string, string>,
    private readonly nodeRequire: NodeJS.Require,
  ) {}

  readonly load = (key: string): Promise<void> => {
    if (!this.loading.has(key)) this.loading.set(key, forProcess(() => this.settle(key)));
    return this.loading.get(key)!;
  };

  readonly loaded = (key: string): object => this.outcomes.get(key)!();

  readonly require = (key: string): unknown => {
    try {
      return forProcess(() => this.nodeRequire(this.paths[key]));
    } catch (thrown) {
      return this.fail(key, thrown);
    }
  };

  private fail(key: string, thrown: unknown): never {
    this.failures.set(thrown, this.paths[key]);
    throw thrown;
  }

  private async settle(key: string): Promise<void> {
    try {
      const exports = await this.exportsOf(this.paths[key]);
      this.outcomes.set(key, () => exports);
    } catch (thrown) {
      this.outcomes.set(key, () => this.fail(key, thrown));
    }
    working(); // each package gets the whole time that a call may take
  }

  private async exportsOf(path: string): Promise<object> {
    if (extname(path) === '.node') this.nodeRequire(path);
    const module = extname(path) === '.node' ? {} : await import(isAbsolute(path) ? pathToFileURL(path).href : path);
    const cached = this.nodeRequire.cache[path]?.exports;
    const common = isModuleNamespaceObject(cached) ? undefined : cached;
    // The mark has the bundle take `default` as it is.
    const exports = Object.defineProperty({}, '__esModule', { value: true });
    const expose = (name: string, get: () => unknown): void => {
      if (!Object.hasOwn(exports, name)) Object.defineProperty(exports, name, { get, enumerable: true });
    };
    if (common !== undefined) {
      expose('default', () => (common?.__esModule && 'default' in common ? common.default : common));
      // Node only guesses the names that a CommonJS module exports; a bundler gives them all.
      for (const name of Object.keys(common ?? {})) expose(name, () => common[name]);
    }
    for (const name of Object.keys(module)) expose(name, () => module[name]);
    return exports;
  }

  /** The CommonJS files that have been loaded by any means, and the files that were read, which the bundler may not have seen. */
  files(): string[] {
    return [...Object.keys(this.nodeRequire.cache), ...filesRead];
  }

  /** If an error came from loading a package, says so, with the way out. */
  explain(thrown: unknown): string | undefined {
    const path = this.failures.get(thrown)?.replaceAll('\\', '/');
    if (path === undefined) return undefined;
    const [, folder = path, name = path] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))/.exec(path) ?? [];
    if (/\.zip\/|\/\.yarn\//.test(path)) {
      return `the package "${name}" is installed with Yarn Plug'n'Play, which Node cannot read; run \`yarn config set nodeLinker node-modules\`, and then \`yarn install\``;
    }
    const said = String(thrown).split('\n')[0];
    return `Node cannot load the package "${name}"; ${wayOut(name, folder, (thrown as NodeJS.ErrnoException)?.code ?? '', said)}. Node said: ${said}`;
  }
}

const FOR_BUNDLERS = /^ERR_(MODULE_NOT_FOUND|UNKNOWN_FILE_EXTENSION|UNSUPPORTED_DIR_IMPORT|IMPORT_A\w+_MISSING)$/;

function wayOut(name: string, folder: string, code: string, said: string): string {
  if (/Cannot find (package|module) '[^./\\][^:]/.test(said)) return 'install the package that it needs';
  if (/\b(window|document|navigator|self|HTML\w+) is not defined/.test(said)) {
    return 'it needs a browser, so keep it out of the files that the world imports, or set the global that it reads in a file that is imported before it';
  }
  if (!FOR_BUNDLERS.test(code) && !said.startsWith('SyntaxError')) return `try it with this version of Node (${process.version}) alone, or keep it out of the files that the world imports`;
  if (name.startsWith('@dimforge/rapier') && !name.endsWith('-compat')) {
    return `it needs a bundler's wasm import, so import ${name}-compat instead, and \`await RAPIER.init()\` at the top of the module`;
  }
  const hasWasm = readdirSync(folder, { recursive: true }).some((file) => String(file).endsWith('.wasm'));
  return `it ${hasWasm ? "needs a bundler's wasm import" : 'is written for a bundler, or its files are incomplete'}, so use its build for Node, or bundle it into one file first`;
}

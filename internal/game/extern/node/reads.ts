// The files that the modules read as they load, which are part of the build as their code is.

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const filesRead = new Set<string>();

/** From now on, notes each file that is read by its path. */
export function watchReads(): void {
  const readers: [any, string][] = [[fs, 'readFileSync'], [fs, 'readFile'], [fs, 'createReadStream'], [fs.promises, 'readFile']];
  for (const [owner, name] of readers) {
    owner[name] = new Proxy(owner[name], {
      apply(read, self, args) {
        const [path] = args;
        if (typeof path === 'string') filesRead.add(resolve(path));
        if (path instanceof URL && path.protocol === 'file:') filesRead.add(fileURLToPath(path));
        return Reflect.apply(read, self, args);
      },
    });
  }
  syncBuiltinESMExports();
}

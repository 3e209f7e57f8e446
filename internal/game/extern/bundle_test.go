package extern

import (
	"testing"

	"simulate.example/simulate/internal/game/engine"
)

// teamProject is a project as teams lay them out. Its world's step throws what it saw as it loaded.
func teamProject() files {
	return files{
		"base.json":     `{"compilerOptions": {"experimentalDecorators": true, "useDefineForClassFields": false, "paths": {"@/*": ["./src/*"]}}}`,
		"tsconfig.json": `{"extends": "./base.json"}`,

		"node_modules/dual/package.json": `{"exports": {"module": "./bundlers.js", "default": "./node.js"}}`,
		"node_modules/dual/bundlers.js":  `export { build } from './no-extension';`,
		"node_modules/dual/node.js":      `exports.__esModule = true; exports.default = 'default'; exports.build = 'node';`,

		"src/engine.ts": `export const ready = await Promise.resolve('ready');`,
		"src/pitch.ts":  `import { ready } from '@/engine'; import { kart } from '@/kart'; export const pitch = () => ready, cycle = kart();`,
		"src/kart.ts":   `import { pitch } from '@/pitch'; export const kart = () => typeof pitch;`,
		"src/old.cjs":   "#!/usr/bin/env node\n" + `module.exports = require('dual').build + ' in ' + require('path').basename(__dirname);`,
		"src/meta.ts": "\uFEFF" + `export let decorated;
const field = (_target, key) => { decorated = key; };
class Base { size = 1; }
export class Ball extends Base { @field spin = 0; size: number; }
export const file = import.meta.url.split('/').slice(-3).join('/');
export function report(...seen) { throw new Error(seen.join('; ')); }`,
		"world.ts": `import { build } from 'dual'; import { dots } from './dots.js'; import { pitch } from '@/pitch';
import old from '@/old.cjs'; import { Ball, decorated, file, report } from '@/meta';
export const world = () => dots({ step: () => report(build, old, pitch(), decorated, new Ball().size, file) });`,
	}
}

func TestAProjectRunsAsItsOwnToolsWouldRunIt(t *testing.T) {
	t.Parallel()
	host := startHost(t, resolve(t, project(t, teamProject())))
	host.Open(engine.Options{}).Step(1, 1)
	contains(t, host.Collect().Error(), "meta.ts:6: Error: node; node in src; ready; spin; 1; my%20game%20%C3%A9/src/meta.ts")
}

func TestTheBuildIsTheSameWhereverTheProjectLies(t *testing.T) {
	t.Parallel()
	here, err := Bundle(project(t, teamProject()))
	must(t, err)
	there, err := Bundle(project(t, teamProject()))
	must(t, err)
	equal(t, "hash", there.Hash(), here.Hash())
}

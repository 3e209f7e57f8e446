package extern

import (
	"archive/zip"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/scenarios"
)

// seen returns the value of the variable `seen`, which a world's module declares, in a world of a project.
func seen(t *testing.T, written files, module string) string {
	t.Helper()
	return seenIn(t, seeing(t, written, module))
}

// seeing writes a project whose world's step throws `seen`.
func seeing(t *testing.T, written files, module string) *scenarios.Scenario {
	t.Helper()
	all := maps.Clone(written)
	all["world.ts"] = module + "\nimport { dots } from './dots.js'; export const world = () => dots({ step() { throw new Error(String(seen)); } });"
	return project(t, all)
}

func seenIn(t *testing.T, scenario *scenarios.Scenario) string {
	t.Helper()
	host := startHost(t, resolve(t, scenario))
	host.Open(engine.Options{}).Step(1, 1)
	return faultOf(t, host.Collect()).Message[len("Error: "):]
}

func TestEveryKindOfImportFromEveryKindOfPackage(t *testing.T) {
	t.Parallel()
	const esm, common = `export const a = 1; export default { a: 2 };`, `exports.a = 1; exports.default = { a: 2 }; exports.__esModule = true;`
	for name, installed := range map[string]files{
		"an .mjs entry": {"node_modules/p/package.json": `{"main": "i.mjs"}`, "node_modules/p/i.mjs": esm},
		"a .cjs entry":  {"node_modules/p/package.json": `{"type": "module", "main": "i.cjs"}`, "node_modules/p/i.cjs": common},
		"type module":   {"node_modules/p/package.json": `{"type": "module", "exports": "./i.js"}`, "node_modules/p/i.js": esm + `await 0;`},
		"no manifest":   {"node_modules/p/index.js": common},
		"dual": {
			"node_modules/p/package.json": `{"exports": {".": {"browser": "./no.js", "require": "./no.js", "node": {"import": "./i.mjs"}}}}`,
			"node_modules/p/i.mjs":        `export * from './more.mjs'; export { default } from './more.mjs';`,
			"node_modules/p/more.mjs":     esm,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			installed["package.json"] = `{"type": "module", "imports": {"#p": "p"}}`
			installed["all.mjs"] = `export * from 'p';`
			installed["again.ts"] = `export * from './all.mjs'; export * as space from 'p'; export { a as b, default as d } from 'p';`
			equal(t, "imports", seen(t, installed, `import byDefault, { a } from 'p'; import * as all from 'p'; import { a as mapped } from '#p';
import { a as starred, b, d, space } from './again'; const late = await import('p');
const seen = [a, all.a, mapped, starred, b, space.a, late.a, byDefault.a, all.default.a, d.a, late.default.a];`), "1,1,1,1,1,1,1,2,2,2,2")
		})
	}
}

func TestPackagesLoadAsNodeLoadsThem(t *testing.T) {
	t.Parallel()
	installed := files{
		"node_modules/zero/index.js":     `globalThis.order = ['zero'];`,
		"node_modules/after/index.js":    `order.push('after');`,
		"node_modules/drawing/index.js":  `exports.width = window.innerWidth;`,
		"node_modules/live/package.json": `{"type": "module", "exports": {".": "./i.js", "./parts/*": "./src/*.js", "./data": "./data.json"}}`,
		"node_modules/live/i.js":         `export let engine; export const init = async () => { engine = 'ready'; };`,
		"node_modules/live/src/a.js":     `export const part = 'a';`,
		"node_modules/live/data.json":    `{"size": 3}`,
		"browser.ts":                     `globalThis.window = { innerWidth: 640 };`,
		"part.ts":                        `import { part } from 'live/parts/a'; export const twice = part + part;`,
		"left.ts":                        `import { twice } from './part'; import './right'; export const side = twice;`,
		"right.ts":                       `import { twice } from './part'; import './left'; export const side = twice;`,
		"slow.ts":                        `export const slow = await new Promise((resolve) => setTimeout(resolve, 1, "done"));`,
		"barrel.ts":                      `export * from './slow'; export * from 'live/parts/a';`,
		"old.cjs":                        `module.exports = require('./part').twice;`,
	}
	for name, test := range map[string]struct{ module, want string }{
		"in the order of the imports": {`import 'zero'; import 'after'; const seen = order;`, "zero,after"},
		"after the files before them": {`import './browser'; import { width as seen } from 'drawing';`, "640"},
		"only if they are reached":    {`if (globalThis.window) await import('drawing'); const seen = await import('drawing').catch((e) => e.name);`, "ReferenceError"},
		"with live bindings":          {`import { engine, init } from 'live'; await init(); const seen = engine;`, "ready"},
		"by subpath":                  {`import { part } from 'live/parts/a'; import data from 'live/data' with { type: 'json' }; const seen = [part, data.size];`, "a,3"},
		"by import.meta.resolve":      {`const seen = import.meta.resolve('live/data').split('/').slice(-2);`, "live,data.json"},
		"for two files at once":       {`const seen = (await Promise.all([import('./left'), import('./right')])).map((m) => m.side);`, "aa,aa"},
		"behind export *":             {`import { slow, part } from './barrel'; const seen = [slow, part];`, "done,a"},
		"under a require":             {`import seen from './old.cjs'; if (globalThis.window) await import('drawing');`, "aa"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			equal(t, "seen", seen(t, installed, test.module), test.want)
		})
	}
}

// workspace is laid out as pnpm does it, with a game's own package linked in as npm does too.
func workspace() files {
	const store = "node_modules/.pnpm/"
	return files{
		store + "engine@1/node_modules/engine/package.json": `{"exports": "./i.mjs", "dependencies": {"maths": "1"}}`,
		store + "engine@1/node_modules/engine/i.mjs":        `import { two } from 'maths'; export const speed = 3 * two;`,
		store + "engine@1/node_modules/engine/i.wasm":       "",
		store + "engine@1/node_modules/maths":               "-> ../../maths@1/node_modules/maths",
		store + "maths@1/node_modules/maths/index.js":       `exports.two = 2;`,
		"packages/rules/node_modules/engine":                "-> ../../../" + store + "engine@1/node_modules/engine",
		"packages/rules/package.json":                       `{"name": "@game/rules", "exports": {".": "./src/index.ts", "./built": "./dist/built.js"}}`,
		"packages/rules/src/index.ts":                       `export * from 'engine'; export enum Team { Red = 7 }`,
		"node_modules/@game/rules":                          "-> ../../packages/rules",
	}
}

func TestWorkspaces(t *testing.T) {
	t.Parallel()
	equal(t, "seen", seen(t, workspace(), `import { speed, Team } from '@game/rules'; const seen = [speed, Team.Red];`), "6,7")
}

func TestReferencesAreFollowed(t *testing.T) {
	t.Parallel()
	const fields = `class Base { size = 1; } class Ball extends Base { size: number; } export const size = new Ball().size;`
	scenario := seeing(t, files{
		"tsconfig.json":     "\uFEFF{\r\n// as Vite writes it\r\n\"files\": [], \"references\": [{\"path\": \"./tsconfig.app.json\"}, {\"path\": \"./server\"},],\r\n} // end",
		"tsconfig.app.json": `{"extends": "./configs/base", "compilerOptions": {"paths": {"@/*": ["./src/*"], "engine": ["./node_modules/real"]}}}`,
		"configs/base.json": `{"include": ["../src/**/*.ts"], "exclude": ["../src/tools"], "compilerOptions": {"experimentalDecorators": true, "useDefineForClassFields": false}}`,
		"src/name.ts":       `export const name = 'app';`,
		"src/types.ts":      `export interface Shape {}`,
		"src/fields.ts":     fields,
		"src/tools/size.ts": fields,
		"src/game.ts": `export { name } from '@/name'; export { size } from '@/fields'; export { Shape } from './types'; export { real } from 'engine';
export let decorated;
class Kart { @((_target, key) => { decorated = key; }) spin = 0; }
export const folder = import.meta.dirname.split('/').pop();
export function fail(): never {
  throw new Error('off the track');
}`,
		"server/tsconfig.json":       `{"files": [], "references": [{"path": "./tsconfig.lib.json"}, {"path": ".."}]}`,
		"server/tsconfig.lib.json":   `{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}`,
		"server/index.ts":            `export { name } from '@/name';`,
		"server/lib/name.ts":         `export const name = 'server';`,
		"node_modules/real/index.js": `exports.real = 'real';`,
	}, `import * as game from '@/game'; import * as server from './server'; import * as tools from './src/tools/size';
const seen = [game.name, server.name, game.real, game.decorated, game.folder, game.size, typeof tools.size];
export const behaviors = { failing: game.fail };`)
	equal(t, "seen", seenIn(t, scenario), "app,server,real,spin,src,1,undefined")

	modules, err := Bundle(scenario)
	must(t, err)
	equal(t, "a base config is an input", slices.Contains(modules.Inputs, scenario.Path("configs/base.json")), true)

	must(t, os.WriteFile(scenario.Path("world.ts"), []byte(`import { fail } from '@/game'; fail();`), 0o644))
	contains(t, startHost(t, resolve(t, scenario)).Collect().Error(), filepath.Join("src", "game.ts")+":6: Error: off the track")
}

// plugAndPlay is a project whose package p lies in an archive, as Yarn installs it.
func plugAndPlay(t *testing.T) files {
	var archive strings.Builder
	zipper := zip.NewWriter(&archive)
	_, err := zipper.Create("node_modules/p/index.js")
	must(t, errors.Join(err, zipper.Close()))
	return files{".yarn/cache/p.zip": archive.String(), ".pnp.data.json": `{"packageRegistryData": [
  [null, [[null, {"packageLocation": "./", "packageDependencies": [["p", "npm:1"]]}]]],
  ["p", [["npm:1", {"packageLocation": "./.yarn/cache/p.zip/node_modules/p/", "packageDependencies": []}]]]]}`}
}

func TestWhatCannotLoadIsBadInputWithAWayOut(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	for want, test := range map[string]struct {
		files    files
		imported string
	}{
		"yarn config set nodeLinker node-modules": {plugAndPlay(t), "p"},
		"needs a bundler's wasm import": {files{
			"node_modules/p/package.json": `{"module": "i.mjs"}`, "node_modules/p/i.mjs": `import './glue';`, "node_modules/p/glue.js": "", "node_modules/p/p.wasm": "",
		}, "p"},
		"it needs a browser":                {files{"node_modules/p/index.js": `document.title = '';`}, "p"},
		"install the package that it needs": {files{"node_modules/p/index.js": `require('peer');`}, "p"},
		"Node said: Error: too old":         {files{"node_modules/p/index.js": `throw new Error('too old');`, "old.cjs": `require('p');`}, "./old.cjs"},
		"WebAssembly.instantiate":           {files{"engine.wasm": ""}, "./engine.wasm"},
		"build it, or lead to its source":   {workspace(), "@game/rules/built"},
		"run `pnpm install` in":             {files{"pnpm-lock.yaml": "", "a/package.json": `{"dependencies": {"p": "1"}}`, "a/a.ts": `import 'p';`}, "./a/a"},
		"app.json: line 2":                  {files{"tsconfig.json": `{"references": [{"path": "app.json"}]}`, "app.json": "{\n]"}, "@/game"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := Load(t.Context(), seeing(t, test.files, "import '"+test.imported+"';"))
			if _, isFault := errors.AsType[*fault.Fault](err); err == nil || isFault {
				t.Fatalf("got %#v", err)
			}
			contains(t, err.Error(), want)
		})
	}
}

package foreign

import (
	"maps"
	"testing"

	"simulate.example/simulate/internal/engine"
)

// seen returns the value of the variable `seen`, which a world's module declares, in a world of a project.
func seen(t *testing.T, written files, module string) string {
	t.Helper()
	all := maps.Clone(written)
	all["world.ts"] = module + "\nimport { dots } from './dots.js'; export const world = () => dots({ step() { throw new Error(String(seen)); } });"
	host := startHost(t, resolve(t, project(t, all)))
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

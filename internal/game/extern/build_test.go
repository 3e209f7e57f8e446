package extern

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
)

func buildWith(t *testing.T, changed files) string {
	t.Helper()
	all := workspace()
	all["node_modules/unseen/index.js"] = ""
	maps.Copy(all, changed)
	return resolve(t, seeing(t, all, `import { speed as seen } from '@game/rules';
import { createRequire } from 'node:module'; createRequire(import.meta.url)('unseen');`)).Build
}

func TestTheBuildCoversThePackagesThatAWorldLoads(t *testing.T) {
	t.Parallel()
	const engine, maths = "node_modules/.pnpm/engine@1/node_modules/engine/", "node_modules/.pnpm/maths@1/node_modules/maths/"
	before := buildWith(t, nil)
	for _, file := range []string{engine + "i.wasm", maths + "lib/table.json", "node_modules/unseen/index.js"} {
		equal(t, "a change to "+file+" shows", buildWith(t, files{file: "0"}) != before, true)
	}
	equal(t, "the build, after changes to what never runs",
		buildWith(t, files{engine + "README.md": "0", engine + "i.d.ts": "0", "node_modules/unused/index.js": "0"}), before)
}

func TestTheBuildCoversNodesVersion(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for another Node is a shell script")
	}
	node, dir := testenv.Need(t, "node"), t.TempDir()
	before := buildWith(t, nil)
	script := "#!/bin/sh\n[ \"$1\" = --version ] && echo v99.0.0 || exec '" + node + "' \"$@\"\n"
	must(t, os.WriteFile(filepath.Join(dir, "node"), []byte(script), 0o755))
	t.Setenv("PATH", dir)
	equal(t, "the build has changed", buildWith(t, nil) != before, true)
}

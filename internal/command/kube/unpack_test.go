package kube

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func FuzzUnpack(f *testing.F) {
	const bundles = `[{"modules": ["world.ts"], "Packages": {"node_modules/a/index.js": "", "node:fs": ""}}]`
	f.Add(`{"format": 1, "scenario": "arena", "dir": "game", "data": "game/levels"}`, "game/rules.lua", "")
	f.Add(`{"format": 2, "links": {"node_modules/a": "packages/a"}}`, "packages/a/index.js", bundles)
	f.Add(`{"format": 2, "links": {"up": ".."}, "data": "up/out"}`, "world.ts", "[null]")
	f.Add(`{"format": 1}`, "../out", "")
	f.Fuzz(func(t *testing.T, order, name, bundles string) {
		var files bytes.Buffer
		archive := zip.NewWriter(&files)
		for _, name := range []string{name, bundlesName} {
			if entry, err := archive.Create(name); err == nil {
				_, _ = entry.Write([]byte(bundles)) // the entry of a folder takes none
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		mount, above := t.TempDir(), t.TempDir()
		writeFile(t, filepath.Join(mount, orderKey), order)
		writeFile(t, filepath.Join(mount, filesKey), files.String())
		writeFile(t, filepath.Join(above, "work", "image"), "")
		t.Chdir(filepath.Join(above, "work"))
		_, _ = Unpack(mount) // it may refuse anything
		if beside, err := os.ReadDir(above); err != nil || len(beside) != 1 {
			t.Errorf("it wrote outside the working directory: %v, %v", beside, err)
		}
	})
}

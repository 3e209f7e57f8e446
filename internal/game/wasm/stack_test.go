package wasm

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
)

func TestAFullStackIsAFault(t *testing.T) {
	const source = "testdata/deep.c"
	built(t, source) // which skips without clang
	for flag, full := range map[string]bool{"-Wl,--stack-first": true, "-Wl,-z,stack-size=65536": true, "-Wl,-z,stack-size=132000": false} {
		path := filepath.Join(t.TempDir(), "deep.wasm")
		must(t, exec.Command("clang", "--target=wasm32-wasi", "-mexec-model=reactor", flag, "-O2", "-g", "-o", path, source).Run())
		g := resolve(t, scenarioWith(t, contents(t, path)))
		xs, err := openSlider(t, g, engine.Options{}).slide(1)
		if full && !strings.Contains(faultOf(t, err).Message, "step: the stack is full") || !full && (err != nil || xs[0] != 1) || len(g.Notes) > 0 {
			t.Errorf("with %s it slid to %v (%v), with the notes %q", flag, xs, err, g.Notes)
		}
	}
}

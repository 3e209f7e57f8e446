package wasm

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
)

func TestAStackThatCanOverwriteTheGameIsNoted(t *testing.T) {
	const source = "testdata/deep.c"
	guarded := resolve(t, scenarioWith(t, built(t, source)))
	if _, err := openSlider(t, guarded, engine.Options{}).slide(1); !strings.Contains(faultOf(t, err).Message, "out of bounds") || len(guarded.Notes) > 0 {
		t.Errorf("with the stack first: %v, and the notes %q", err, guarded.Notes)
	}
	path := filepath.Join(t.TempDir(), "deep.wasm")
	must(t, exec.Command("clang", "--target=wasm32-wasi", "-mexec-model=reactor", "-O2", "-g", "-o", path, source).Run())
	unguarded := resolve(t, scenarioWith(t, contents(t, path)))
	xs, err := openSlider(t, unguarded, engine.Options{}).slide(1)
	// A later linker puts the stack first by itself.
	if noted := strings.Contains(strings.Join(unguarded.Notes, ""), "--stack-first"); noted != (err == nil) || noted && xs[0] != 5 {
		t.Errorf("it slid to %v (%v), with the notes %q", xs, err, unguarded.Notes)
	}
}

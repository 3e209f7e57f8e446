package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func checkModule(t *testing.T, name string, options check.Options, overrides ...string) report.Check {
	t.Helper()
	testenv.Need(t, "node")
	return run(t, loadToy(t, toyScenario, world.Definition{}, append(overrides, "world=./"+name+".ts")...), options)
}

// moduleFaults cannot be planted in a test's own process.
var moduleFaults = []plantedFault{
	{name: "loops", kinds: []string{"hang"}},
	{name: "exits", kinds: []string{"crash"}},
	{name: "random-at-load", kinds: []string{"random"}},
}

func TestPlantedFaultsInTypeScript(t *testing.T) {
	t.Parallel()
	lines := map[string]string{"random-kick": ":9", "random-at-load": ":4", "real-time": ":7", "throws": ":6", "loops": ":6"}
	for _, fault := range slices.Concat(moduleFaults, plantedFaults) {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			f := wantOne(t, checkModule(t, fault.name, quick, fault.override), fault.kinds[0])
			if line, known := lines[fault.name]; known && (f.Location == nil || !strings.HasSuffix(*f.Location, fault.name+".ts"+line)) {
				t.Errorf("want line %s in:\n%s", line, check.Text(f))
			}
		})
	}
}

// Node is slow to start, so twins.ts runs every mended toy side by side, each in its own collection.
func TestMendedTwinsInTypeScript(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	head, rest, _ := strings.Cut(toyScenario, "  walkers:\n")
	collection, tail, _ := strings.Cut(rest, "behavior:")
	for i := range len(plantedFaults) + len(moduleFaults) {
		head += fmt.Sprintf("  toy%d:\n%s", i, collection)
	}
	result := run(t, loadToy(t, head+"behavior:"+tail, world.Definition{}, "world=./twins.ts", "params.mended=true"), quick)
	wantClean(t, result)
	if notes := strings.Join(result.Notes, ""); !strings.Contains(notes, "Date.now at ") || !strings.Contains(notes, "changed no result") {
		t.Errorf("the harmless reads are not noted: %q", notes)
	}
}

func TestHashIsTheSameInTypeScript(t *testing.T) {
	t.Parallel()
	wantClean(t, checkModule(t, "unmapped-velocity", check.Options{}, "check.hash="+toyHash))
}

package check_test

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/check"
	"simulate.example/simulate/internal/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func checkModule(t *testing.T, name string, options check.Options, overrides ...string) report.Check {
	t.Helper()
	testenv.Need(t, "node")
	return run(t, loadToy(t, toyScenario, world.Definition{}, append(overrides, "world=./"+name+".ts")...), options)
}

// The quick subset is the harder test of finding a fault. Twins get the full
// check where every test must run, since it is the slow one.
func TestPlantedFaultsInTypeScript(t *testing.T) {
	t.Parallel()
	lines := map[string]string{"random-kick": ":9", "random-at-load": ":4", "real-time": ":7", "throws": ":6", "loops": ":6"}
	for _, fault := range append([]plantedFault{
		{name: "random-at-load", kinds: []string{"random"}},
		{name: "exits", kinds: []string{"crash"}},
		{name: "loops", kinds: []string{"hang"}},
	}, plantedFaults...) {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			f := wantOne(t, checkModule(t, fault.name, quick, fault.override), fault.kinds[0])
			if line, known := lines[fault.name]; known && (f.Location == nil || !strings.HasSuffix(*f.Location, fault.name+".ts"+line)) {
				t.Errorf("want line %s in:\n%s", line, check.Text(f))
			}
			twin := checkModule(t, fault.name, check.Options{Quick: !testenv.All()}, "params.mended=true")
			wantClean(t, twin)
			if readsClock := fault.name == "real-time"; readsClock && !strings.Contains(strings.Join(twin.Notes, ""), "Date.now at ") {
				t.Errorf("the harmless read is not noted: %q", twin.Notes)
			}
			if plain := fault.name == "unmapped-velocity"; plain && twin.Hash != toyHash {
				t.Errorf("the hash is %s in TypeScript and %s in Go", twin.Hash, toyHash)
			}
		})
	}
}

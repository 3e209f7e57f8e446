package yard_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/cmd/simulate/cli"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func TestMain(m *testing.M) {
	// A live run starts this program again as its server.
	if slices.Contains(os.Args, target.ChildCommand) {
		cli.Main()
	}
	m.Run()
}

func loadYard(t testing.TB, dir string, overrides ...string) (*game.Game, error) {
	t.Helper()
	scenario, err := scenarios.Load(filepath.Join(dir, "scenario.yaml"), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return load.Game(t.Context(), scenario, nil)
}

func play(t testing.TB, options run.Options, overrides ...string) *report.Report {
	t.Helper()
	needPackages(t)
	g, err := loadYard(t, ".", overrides...)
	if err != nil {
		t.Fatal(err)
	}
	rep, err := run.New(g, options).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestAVirtualRun(t *testing.T) {
	t.Parallel()
	// A few players idle beside the pile that is blasted at step 240.
	small := []string{
		"bots=4", "cohorts.predicting.count=2", "ramp=0s", "warmup=2500ms", "duration=2s", "schema.crates.count=12",
		"schema.players.spawn={x: {between: [10, 14]}, y: 1, z: {between: [-10, -9]}}", "behavior={moveX: 0, moveZ: 0, jump: 0}",
	}
	rep := play(t, run.Options{Virtual: true}, small...)
	if rep.Verdict != report.Pass {
		t.Fatalf("%s: %q", rep.Verdict, rep.Reasons)
	}

	// Any finding but those that the scenario allows would be an impurity, or a mistake in the yard.
	if !slices.ContainsFunc(rep.Check.Findings, func(f report.Finding) bool { return f.Kind == "hidden-state" }) ||
		slices.ContainsFunc(rep.Check.Findings, func(f report.Finding) bool { return !f.Allowed }) {
		t.Errorf("findings = %+v, want hidden-state and only allowed ones", rep.Check.Findings)
	}
	if rep.Bots.Predicting != 2 || rep.Bots.Interpolating != 2 {
		t.Errorf("bots = %+v, want 2 of each kind", rep.Bots)
	}
	if promotions, rebuilds := rep.Counters["promotions"], rep.Counters["rebuilds"]; promotions != 1 || rebuilds != 2 {
		t.Errorf("the gate opened once, for %v promotions and %v rebuilds; want 1 and 2", promotions, rebuilds)
	}
	for _, name := range []string{"speed_clamps", "spin_clamps", "unswept_moves"} {
		if count, counted := rep.Counters[name]; !counted || count != 0 {
			t.Errorf("%s = %v (counted: %v), want 0", name, count, counted)
		}
	}
	// Four players, six limbs and the wrecking ball never sleep, and the blast wakes six crates.
	if awake := rep.Gauges["awake_bodies"]; awake.Min != 11 || awake.Max != 17 {
		t.Errorf("awake bodies = %+v, want 11 to 17", awake)
	}
	if m := rep.Mispredictions; m.Causes["server-write"]+m.Mixed["server-write"] != 2 || m.Causes["unexamined"] != 0 {
		t.Errorf("causes = %v, mixed of %v; want the blast named once for each predicting bot", m.Causes, m.Mixed)
	}

	if again := play(t, run.Options{Virtual: true, Workers: 1, Checked: rep.Check}, small...); again.Digest != rep.Digest {
		t.Errorf("digest = %s, and then %s", rep.Digest, again.Digest)
	}
}

func TestWithoutItsPackagesItSaysWhatToRun(t *testing.T) {
	t.Parallel()
	needPackages(t)
	dir := t.TempDir()
	for _, pattern := range []string{"*.ts", "*.json", "*.yaml", "rigid/*.ts"} {
		names, _ := filepath.Glob(pattern) // the patterns are valid
		for _, name := range names {
			data, err := os.ReadFile(name)
			copied := filepath.Join(dir, name)
			if err := errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o755), os.WriteFile(copied, data, 0o644)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if _, err := loadYard(t, dir); err == nil || !strings.Contains(err.Error(), "run `npm ci` in") {
		t.Errorf("got %v, want to be told to run npm ci", err)
	}
}

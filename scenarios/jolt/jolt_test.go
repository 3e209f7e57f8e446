// Package jolt_test plants faults in a pile of boxes on a real solver.
package jolt_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// play sums what befell the bots' own bodies and the boxes. It checks the world only if asked to.
func play(t *testing.T, checks bool, overrides ...string) (rep *report.Report, causes, variables map[string]int64) {
	t.Helper()
	testenv.Need(t, "node")
	if _, err := os.Stat(filepath.Join("node_modules", "jolt-physics")); err != nil {
		testenv.Missing(t, "Jolt (run `npm ci` in scenarios/jolt)")
	}
	scenario, err := scenarios.Load("scenario.yaml", append([]string{"bots=2", "ramp=0s", "warmup=1s", "duration=6s"}, overrides...)...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := load.Game(t.Context(), scenario, nil)
	if err != nil {
		t.Fatal(err)
	}
	options := run.Options{Virtual: true, Workers: 1}
	if !checks {
		options.Checked = &report.Check{}
	}
	if rep, err = run.New(g, options).Run(t.Context()); err != nil || rep.Verdict != report.Pass {
		t.Fatalf("%v: %+v", err, rep)
	}
	causes, variables = map[string]int64{}, map[string]int64{}
	for _, c := range []report.Corrections{rep.Mispredictions.Corrections, rep.Mispredictions.Others} {
		for kind, count := range c.Causes {
			causes[kind] += count
		}
		for _, culprit := range c.Culprits {
			variables[culprit.Variable] += culprit.Count
		}
	}
	return rep, causes, variables
}

func TestAWindIsNamedAndTheCleanPileHasNone(t *testing.T) {
	t.Parallel()
	rep, clean, variables := play(t, true)
	if slices.ContainsFunc(rep.Check.Findings, func(f report.Finding) bool { return !f.Allowed }) || rep.Check.Rollback.SaveBytes == nil {
		t.Errorf("the check gave %+v", rep.Check)
	}
	before := rep.Mispredictions.Count + rep.Mispredictions.Others.Count
	if clean["hidden-state"] != before || variables["cooldown"] != 0 {
		t.Errorf("the clean pile has the causes %v and the variables %v", clean, variables)
	}
	rep, windy, _ := play(t, false, "params.wind=3")
	added := rep.Mispredictions.Count + rep.Mispredictions.Others.Count - before
	t.Logf("the wind added %d mispredictions to %d, and is named for %d", added, before, windy["server-only"])
	// Not all that it adds are its own: each rebase leaves Jolt with the contacts of a pile that had no wind.
	if added < 30 || windy["server-only"] < added*8/10 || rep.Mispredictions.Rollback.Restores == 0 {
		t.Errorf("the wind added %d mispredictions, with the causes %v", added, windy)
	}
}

func TestAnUnsyncedTimerIsNamed(t *testing.T) {
	t.Parallel()
	rep, _, variables := play(t, false, "schema.players.state=[]", "prediction.rollback=rows", "prediction.rebase=always", "bots=1", "warmup=0s", "duration=1500ms")
	if own := rep.Mispredictions.Culprits; len(own) == 0 || own[0].Variable != "cooldown" {
		t.Errorf("the culprits are %+v, and the variables %v", own, variables)
	}
}

package scenarios_test

import (
	"maps"
	"testing"

	"simulate.example/simulate"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// playExample runs a small version of an example, which must pass with just the given finding, if any.
func playExample(t *testing.T, file, finding string) *report.Report {
	t.Helper()
	t.Parallel()
	testenv.Need(t, "node")
	scenario, err := scenarios.Load(file, "bots=8", "ramp=0s", "warmup=1s", "duration=5s")
	if err != nil {
		t.Fatal(err)
	}
	result, err := simulate.Run(t.Context(), scenario)
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != report.Pass {
		t.Fatalf("%s: %q", result.Verdict, result.Reasons)
	}
	found := ""
	for _, f := range result.Check.Findings {
		found += f.Kind
	}
	if found != finding {
		t.Errorf("the check found %+v", result.Check.Findings)
	}
	return result
}

func TestCyclesMispredictOnlyTheirCrashes(t *testing.T) {
	result := playExample(t, "cycles/scenario.yaml", "")
	if count, crashes := result.Mispredictions.Count, result.Counters["crashes"]; count == 0 || float64(count) > crashes+1 {
		t.Errorf("%d mispredictions for %v crashes", count, crashes)
	}
}

func TestCoyoteTimeIsMispredicted(t *testing.T) {
	if result := playExample(t, "platformer/scenario.yaml", "hidden-state"); result.Mispredictions.Count == 0 {
		t.Error("the hidden timer caused no misprediction")
	}
}

func TestDeclaredCoyoteTimeIsNot(t *testing.T) {
	if m := playExample(t, "platformer/cured.yaml", "").Mispredictions; m.Count != 0 || m.Judged == 0 {
		t.Errorf("%d mispredictions in %d", m.Count, m.Judged)
	}
}

func TestTheCureIsOneSetting(t *testing.T) {
	byHand, err := scenarios.Load("platformer/scenario.yaml", "schema.jumpers.state=[coyote]")
	if err != nil {
		t.Fatal(err)
	}
	shipped, err := scenarios.Load("platformer/cured.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if byHand.Schema.Hash() != shipped.Schema.Hash() || !maps.Equal(byHand.Settings(), shipped.Settings()) {
		t.Errorf("by hand: %v\nshipped: %v", byHand.Settings(), shipped.Settings())
	}
}

func TestRewindTurnsAimedShotsIntoHits(t *testing.T) {
	counters := playExample(t, "shooter/scenario.yaml", "").Counters
	shots := counters["shots"]
	if shots < 20 || counters["hits_with_rewind"] < 0.9*shots || counters["hits_without_rewind"] > 0.7*shots || counters["rewinds_clamped"] != 0 {
		t.Errorf("got %v", counters)
	}
}

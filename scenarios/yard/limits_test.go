package yard_test

import (
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
)

// shove plays a yard whose only crate, which is mortal, gets one upward force.
func shove(t *testing.T, overrides ...string) *report.Report {
	t.Helper()
	return play(t, run.Options{Virtual: true, Checked: &report.Check{}}, append([]string{
		"room=./testdata/shove-room.ts", "bots=1", "cohorts=[]", "ramp=0s", "warmup=200ms", "duration=1s",
		"schema.crates.count=1", "thresholds=['counters.speed_clamps == 0']",
	}, overrides...)...)
}

func TestANaNForceIsANonFiniteFault(t *testing.T) {
	t.Parallel()
	rep := shove(t, `params.force="NaN"`)
	named := func(reason string) bool {
		return strings.Contains(reason, "non-finite") && strings.Contains(reason, "crates/0")
	}
	if rep.Verdict != report.WorldFault || !slices.ContainsFunc(rep.Reasons, named) {
		t.Errorf("%s: %q; want a non-finite fault that names crates/0", rep.Verdict, rep.Reasons)
	}
}

func TestTheSpeedLimitIsCountedAndLengthUnitRaisesIt(t *testing.T) {
	t.Parallel()
	// Half a kilogram reaches 1,000 units a second in one step.
	const force = "params.force=30000"
	if rep := shove(t, force); rep.Verdict != report.Fail || rep.Counters["speed_clamps"] == 0 {
		t.Errorf("%s, with %v; want speed clamps to fail it", rep.Verdict, rep.Counters)
	}
	if rep := shove(t, force, "params.lengthUnit=3"); rep.Verdict != report.Pass {
		t.Errorf("under a limit of 1,200: %s %q", rep.Verdict, rep.Reasons)
	}
}

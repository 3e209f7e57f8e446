package replay

import (
	"testing"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
)

func TestRunsReplayUnderEachInputModel(t *testing.T) {
	t.Parallel()
	for _, model := range []string{"queue", "newest"} {
		settings := []string{"server.inputs=" + model, "network=mobile"}
		g := toys.Toy{Rules: busy, Inertia: true}.Game(t, settings...)
		if result := replay(t, g, toys.Record(t, g, run.Options{})); result.Difference != nil || result.Steps < 170 {
			t.Errorf("%s: %+v", model, result)
		}

		faulty, mended := toys.Toy{Floor: 1}.Game(t, settings...), toys.Toy{}.Game(t, settings...)
		r, tried := toys.Open(t, toys.Record(t, faulty, run.Options{})), 0
		for _, e := range r.Episodes {
			if !e.Has(cause.ServerOnly) {
				continue
			}
			tried++
			if before, after := replay(t, faulty, save(t, r, e)), replay(t, mended, save(t, r, e)); before.Difference == nil || after.Difference != nil {
				t.Errorf("%s, step %d: %+v, and when mended %+v", model, e.Step, before.Difference, after.Difference)
			}
		}
		if tried == 0 {
			t.Errorf("%s: no episode has the floor", model)
		}
	}
}

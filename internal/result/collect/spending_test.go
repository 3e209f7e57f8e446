package collect

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

func TestASpikeKeepsItsStageAndSystem(t *testing.T) {
	spike := measure.Tick{Work: 18 * ms, CPU: 15 * ms, Paused: ms, Passes: 1,
		Stages: []measure.Cost{{Name: "physics", Spent: 6 * ms}, {Name: "update", Spent: 12 * ms}},
		// The longest system is not in the longest stage.
		Systems: []measure.Cost{{Name: "ropes", Stage: "physics", Spent: 5 * ms}, {Name: "loot", Stage: "update", Spent: 4 * ms}}}
	rep := live(t).play(nil).serve(slices.Concat(idle(60), []measure.Tick{spike}, idle(9))...).result()
	expect(t, rep, figures{
		"timeline.0.tick.stages_ms.physics": 50, "timeline.0.tick.stages_ms.update": null, "timeline.0.tick.slowest.preempted_ms": 0,
		"timeline.1.tick.stages_ms.physics": 25, "timeline.1.tick.stages_ms.update": 12, "timeline.1.tick.systems_ms.ropes": 5,
	})
	want := report.SlowestTick{Stage: "update", StageMs: 12, System: "loot", SystemMs: 4, CollectorMs: 1, PreemptedMs: 2}
	if got := *rep.Timeline[1].Tick.Slowest; got != want {
		t.Errorf("the slowest tick is %+v", got)
	}
	if got := live(t).serve(measure.Tick{Work: ms, Passes: 1}).result().Timeline[0].Tick; got.Slowest != nil || got.StagesMs != nil {
		t.Errorf("a server that tells of no stage has %+v", got)
	}
}

package collect

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

func idle(count int) []measure.Tick {
	tick := measure.Tick{Work: ms, CPU: ms, Passes: 1, Stages: []measure.Cost{{Name: "physics", Calls: 1, Spent: ms}}}
	return slices.Repeat([]measure.Tick{tick}, count)
}

func TestAnIdleServerReadsZero(t *testing.T) {
	expect(t, live(t).play(nil).serve(idle(100)...).result(), figures{
		"tick.count": 100, "tick.passes.1": 100, "tick.passes.0": 0, "tick.passes.2": 0, "tick.passes_max": 1,
		"tick.overruns": 0, "tick.overrun_rate": 0, "tick.late_ms.max": 0, "tick.dropped_ms": 0, "tick.spiral": 0, "tick.modelled": 0,
		"tick.stages.physics.overruns": 0, "tick.collector.ticks": 0, "tick.preempted.ticks": 0,
		"queries.calls": 0, "queries.truncated": 0, "queries.dropped_hits": 0,
	})
}

func TestOverrunsComeFromRawDurations(t *testing.T) {
	expect(t, live(t).serve(
		measure.Tick{Work: period, Passes: 1}, measure.Tick{Work: period + 1, Passes: 1, Players: 4, Bodies: 9, Rooms: 2},
		measure.Tick{Work: ms, Late: 7 * ms, Passes: 2}, measure.Tick{Work: ms, Passes: 3, Dropped: 50 * ms},
	).result(), figures{
		"tick.overruns": 1, "tick.overrun_rate": 0.25, "tick.work_ms.p50": 1, "tick.work_ms.max": 20.000001, "tick.late_ms.max": 7,
		"tick.passes.1": 2, "tick.passes.3": 1, "tick.passes_max": 3, "tick.dropped_ms": 50, "tick.players": 4, "tick.bodies": 9, "tick.rooms": 2,
		"timeline.0.tick.overruns": 1, "timeline.1.tick.count": null, "tick.cpu_ms.count": null, "tick.collector.ticks": null,
	})
}

func TestSpiral(t *testing.T) {
	costing := func(each, dropped time.Duration, passes ...int) (ticks []measure.Tick) {
		for _, n := range passes {
			ticks = append(ticks, measure.Tick{Passes: n, Work: time.Duration(n) * each, Dropped: dropped})
		}
		return ticks
	}
	for name, c := range map[string]struct {
		ticks  []measure.Tick
		spiral bool
	}{
		"growing by half":      {costing(30*ms, 0, 2, 3, 5, 7, 11, 16), true},
		"level for a second":   {costing(period, 0, slices.Repeat([]int{5}, 10)...), true},
		"level for less":       {costing(period, 0, slices.Repeat([]int{5}, 9)...), false},
		"four passes for ever": {costing(period, 0, slices.Repeat([]int{4}, 30)...), false},
		"one long stall":       {append([]measure.Tick{{Passes: 1, Work: 3 * time.Second}}, costing(10*ms, 0, 150, 75, 37, 19, 9, 5, 2)...), false},
		"two long ticks":       {costing(100*ms, 0, 10, 10, 1), false},
		"ends losing ground":   {costing(time.Second, 0, 1, 50), true},
		"ends catching up":     {append([]measure.Tick{{Passes: 1, Work: 8 * time.Second}}, costing(10*ms, 0, 400)...), false},
		"capped":               {costing(30*ms, 80*ms, slices.Repeat([]int{8}, 20)...), false},
	} {
		t.Run(name, func(t *testing.T) {
			rep := live(t, "duration=10s").play(nil).serve(c.ticks...).result()
			if rep.Tick.Spiral != c.spiral || (rep.Verdict == report.Fail) != c.spiral {
				t.Errorf("spiral %v, verdict %s", rep.Tick.Spiral, rep.Verdict)
			}
		})
	}
	t.Run("in the warm-up, and over before the window", func(t *testing.T) {
		f := live(t, "duration=10s")
		f.Begin(5 * time.Second)
		f.serve(costing(30*ms, 0, 5, 7, 11, 16)...)
		f.AddTick(4*time.Second, &measure.Tick{Passes: 1})
		f.AddTick(6*time.Second, &measure.Tick{Passes: 1})
		expect(t, f.result(), figures{"tick.count": 1, "tick.spiral": 0})
	})
	t.Run("in the warm-up, with no tick after it", func(t *testing.T) {
		f := live(t, "duration=10s")
		f.Begin(5 * time.Second)
		rep := f.serve(costing(30*ms, 0, 5, 7, 11, 16)...).result()
		expectVerdict(t, rep, report.Fail, "spiralled")
		expect(t, rep, figures{"tick.count": 0, "tick.overruns": null, "tick.passes_max": null, "queries.calls": null})
	})
}

func TestOverrunsAreChargedToWhatSpentThem(t *testing.T) {
	tick := func(update, ai, physics, paused time.Duration) measure.Tick {
		return measure.Tick{
			Passes: 1, Work: update + physics, CPU: update + physics - paused, Paused: paused,
			Stages:  []measure.Cost{{Name: "update", Calls: 1, Spent: update}, {Name: "physics", Calls: 2, Spent: physics}},
			Systems: []measure.Cost{{Name: "ai", Stage: "update", Calls: 1, Spent: ai}},
		}
	}
	preempted := tick(ms, 0, 24*ms, 0)
	preempted.CPU = 5 * ms
	rep := live(t).play(nil).serve(
		tick(30*ms, 29*ms, ms, 0), tick(30*ms, 2*ms, ms, 0), tick(9*ms, 9*ms, 20*ms, 0), tick(ms, ms, 21*ms, 10*ms), tick(ms, ms, ms, ms), preempted,
	).result()
	expect(t, rep, figures{
		"tick.overruns": 5, "tick.stages.update.overruns": 2, "tick.stages.physics.overruns": 2, "tick.systems.ai.overruns": 1,
		"tick.collector.overruns": 1, "tick.collector.ticks": 2, "tick.collector.total_ms": 11, "tick.collector.max_ms": 10,
		"tick.preempted.ticks": 1, "tick.preempted.overruns": 1, "tick.preempted.max_ms": 20, "tick.cpu_ms.max": 31,
		"tick.stages.physics.calls": 12, "tick.stages.physics.order": 1, "tick.stages.update.total_ms": 72, "tick.stages.update.mean_ms": 12,
		"tick.stages.update.max_ms": 30, "tick.stages.update.share": 72.0 / 140, "tick.systems.ai.total_ms": 42,
	})
	expectText(t, rep, "overruns charged to system ai (1)", "the collector (1)", "pre-empted")
}

func expectText(t *testing.T, rep *report.Report, phrases ...string) {
	t.Helper()
	var text strings.Builder
	if err := rep.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text.String(), phrase) {
			t.Errorf("no %q in:\n%s", phrase, &text)
		}
	}
}

func TestQueriesCountersAndGauges(t *testing.T) {
	ticks := idle(4)
	for i, matched := range []int{63, 64, 65, 100} {
		meter := measure.Meter{Cap: 64, Tally: &ticks[i].Tally}
		meter.Keep("room.blast", matched)
		meter.Keep("pickups", 3)
		meter.Count("rebuilds", 1.5)
		meter.Gauge("awake", float64(matched))
		meter.Gauge("broken", math.NaN())
	}
	rep := live(t).play(nil).serve(ticks...).result()
	expect(t, rep, figures{
		"queries.calls": 8, "queries.truncated": 2, "queries.dropped_hits": 37, "queries.max_matched": 100, "timeline.0.queries.truncated": 2,
		"queries.sites.room.blast.dropped_hits": 37, "queries.sites.pickups.truncated": 0, "queries.sites.pickups.max_matched": 3,
		"counters.rebuilds": 6, "gauges.awake.last": 100, "gauges.awake.min": 63, "gauges.awake.mean": 73, "gauges.awake.max": 100, "gauges.broken.max": null,
	})
	expectText(t, rep, "room.blast  2 truncated  up to 100 matched  37 hits dropped")
}

func TestInventedNamesAreBounded(t *testing.T) {
	f := live(t)
	for i := range 1000 {
		tick, name := measure.Tick{}, fmt.Sprint(i, strings.Repeat("x", 300))
		tick.AddSite(measure.Site{Name: name, Calls: 1})
		tick.Count(name, 1)
		f.AddTick(0, &tick)
	}
	rep := f.result()
	expect(t, rep, figures{"queries.calls": 1000, "queries.sites.(others).calls": 1000 - maxNames, "counters.(others)": 1000 - maxNames})
	if len(rep.Queries.Sites) != maxNames+1 {
		t.Errorf("%d sites", len(rep.Queries.Sites))
	}
}

func TestCallbackFailures(t *testing.T) {
	failing := measure.Tick{Passes: 1, Failures: []measure.Failure{{System: "ai", Message: "no path", Location: "room.ts:9"}}}
	rep := live(t).play(nil).serve(failing, failing).result()
	expectVerdict(t, rep, report.Pass, "")
	expectText(t, rep, "ai failed 2 times at room.ts:9: no path")

	failing.Failures[0].Disabled = true
	expectVerdict(t, live(t).play(nil).serve(failing).result(), report.Fail, "the callback ai was disabled")
}

func TestAVirtualRunHasNoWallClock(t *testing.T) {
	const thresholds = "thresholds=[tick.overruns == 0, validity.bot_lag_ms.p99 < 1ms, tick.passes_max == 1]"
	f := virtual(t, thresholds).play(nil).serve(measure.Tick{Passes: 1, Stages: []measure.Cost{{Name: "physics", Calls: 1}}})
	f.SetCost(&usage.Usage{CPU: ms}, &usage.Usage{CPU: ms})
	rep := f.result()
	expectVerdict(t, rep, report.Pass, "")
	expect(t, rep, figures{
		"tick.overruns": null, "tick.work_ms.count": null, "tick.stages.physics.total_ms": null, "tick.stages.physics.calls": 1, "tick.modelled": 0,
		"validity.bot_lag_ms.count": null, "cost.bots_cpu_s": null, "timeline.0.tick.overruns": null,
	})
	if outcomes := []report.Outcome{rep.Thresholds[0].Outcome, rep.Thresholds[1].Outcome, rep.Thresholds[2].Outcome}; !slices.Equal(outcomes, []report.Outcome{report.Skipped, report.Skipped, report.Held}) {
		t.Errorf("outcomes = %v", outcomes)
	}

	rep = virtual(t, thresholds).play(nil).serve(measure.Tick{Passes: 1, Work: 105 * ms}).result()
	expectVerdict(t, rep, report.Fail, "tick.overruns == 0")
	expect(t, rep, figures{"tick.modelled": 1, "tick.work_ms.max": 105})
	expectText(t, rep, "modelled")
}

// Package viewtest makes up reports for the tests of what draws them. No figure
// here was measured; each is chosen to be told apart from the others.
package viewtest

import (
	"math"
	"time"

	"simulate.example/simulate/report"
)

// Hostile is a name that would run a script, fetch a picture, or retitle and
// clear a terminal, if it were not kept as text.
const Hostile = `"'><script>console.error("ran")</script><img src=/fetched>` + "\x1b]0;owned\a\x1b[2J\u009b31m\r\n\u202e"

func spread(count int64, p50, p90, p99, most float64) *report.Spread {
	return &report.Spread{Count: count, P50: &p50, P90: &p90, P99: &p99, Max: &most}
}

// Run is a failed live run of some seconds, with every part filled in. Each name
// that a user could have chosen begins with prefix.
func Run(prefix string, seconds int) *report.Report {
	own := &report.Mispredictions{Replayed: new(int64(9120)), Bias: report.Bias{Ratio: new(1.02)}, Corrections: report.Corrections{
		Judged: 160000, Count: 2000, Rate: new(0.0125), Snaps: new(int64(0)),
		Distance: *spread(2000, 0.041, 0.18, 0.372, 1.25), Jump: *spread(2000, 0.06, 0.29, 0.61, 2.4),
		Fields:   map[string]int64{prefix + "vx": 1900, prefix + "x": 1210},
		Causes:   map[string]int64{"other-body": 1300, "late-input": 500, "unexamined": 200, "timestep": 0},
		Culprits: []report.Culprit{{Cause: "other-body", Count: 900, Body: prefix + "crates/7", Message: prefix + "crates/7 was a stale proxy"}},
	}}
	network := &report.Network{
		RTTMs: *spread(9000, 82.5, 91, 99.4, 140), SnapshotAgeMs: *spread(9000, 43, 49, 57.3, 151),
		Loss: new(0.0097), LateInputs: new(int64(612)), LateInputRate: new(0.0017), BytesDownPerBotSecond: new(21400.0),
	}
	r := &report.Report{
		Format: report.Format, Verdict: report.Fail, Mode: report.Live, Scenario: prefix + "arena",
		Reasons: []string{prefix + "mispredictions.distance.p99 is 0.372, not under 0.25"}, Notes: []string{prefix + "a note"},
		Started:  time.Date(2026, 3, 1, 3, 17, 0, 0, time.UTC),
		Progress: report.Progress{Phase: report.Measuring, MeasuredS: float64(seconds), DurationS: float64(2 * seconds)},
		World:    report.World{Name: report.Text(prefix + "arena"), Predicted: true, PeriodMs: 1000.0 / 60},
		Check:    &report.Check{Findings: []report.Finding{{Kind: "hidden-state", Message: prefix + "a timer", Location: new(prefix + "world.ts:12"), Stack: prefix + "at step"}}},
		Settings: map[string]string{"bots": "200", prefix + "params.crates": prefix + "40"},
		Bots:     report.Bots{Requested: 200, Joined: 200, Finished: 200},
		Validity: report.Validity{OK: true, BotLagMs: spread(9000, 0.2, 0.5, 1.93, 6), JudgedShare: new(0.998)},
		Tick: &report.Tick{
			Count: 1800, Overruns: new(int64(3)), OverrunRate: new(3.0 / 1800), WorkMs: spread(1800, 4.21, 5.5, 7.83, 105), LateMs: spread(1800, 0.1, 0.2, 0.47, 88),
			Passes: map[string]int64{"1": 1790, "2": 6, "3": 1, "6": 1, "10": 2}, PassesMax: 10,
			Stages: map[string]report.Stage{
				"step":   {Order: 1, Calls: 1800, Share: new(0.62), MeanMs: new(2.71), MaxMs: new(101.0), Overruns: new(int64(3))},
				"inputs": {Order: 0, Calls: 1800, Share: new(0.38), MeanMs: new(1.66), MaxMs: new(3.0), Overruns: new(int64(0))},
			},
			Systems:  map[string]report.Stage{prefix + "pickups": {In: "step", Calls: 1800, Share: new(0.2), MeanMs: new(0.87)}},
			Failures: map[string]report.Failure{prefix + "pickups": {Count: 1, Message: prefix + "threw", Location: prefix + "room.ts:4"}},
		},
		Queries: &report.Queries{Cap: 64, Site: report.Site{Calls: 54000, Truncated: 317, DroppedHits: 4410, MaxMatched: 100},
			Sites: map[string]report.Site{prefix + "blast": {Calls: 54000, Truncated: 317, DroppedHits: 4410, MaxMatched: 100}}},
		Mispredictions: own, Network: network,
		Cost:     &report.Cost{ServerCPUS: new(9.5), ServerRSSMB: new(48.0)},
		Counters: map[string]float64{prefix + "goals": 7}, Gauges: map[string]report.Gauge{prefix + "crates": {Last: 40, Min: 38, Mean: 39.5, Max: 40}},
		Thresholds: []report.Threshold{
			{Text: prefix + "tick.overrun_rate < 1%", Path: "tick.overrun_rate", Op: "<", Limit: 0.01, Value: new(3.0 / 1800), Outcome: report.Held},
			{Text: "mispredictions.distance.p99 < 0.25", Path: "mispredictions.distance.p99", Op: "<", Limit: 0.25, Value: new(0.372), Outcome: report.Failed},
		},
		Machine: &report.Machine{CPU: report.Text(prefix + "a CPU"), Cores: 2, OS: "linux", Arch: "amd64"},
		Cohorts: map[string]*report.Cohort{
			prefix + "mobile":     {Bots: 60, Predicts: true, Mispredictions: own, Network: network},
			prefix + "spectators": {Bots: 140},
		},
		WorstBots: []report.Bot{
			{Bot: 17, Cohort: prefix + "mobile", Judged: 900, Count: 45, Rate: new(0.05), MaxDistance: 1.25, WorstStep: 812, Causes: map[string]int64{"late-input": 45}},
			{Bot: 4, Cohort: prefix + "mobile", Judged: 900, Count: 36, Rate: new(0.04), MaxDistance: 0.5, WorstStep: 90, Causes: map[string]int64{"other-body": 36}},
		},
		Map: &report.Map{Truncations: []report.Point{{X: 1, Z: 1, Bot: -1, Name: prefix + "blast", Size: 100}}},
		Curves: map[string][]report.CurvePoint{"tick.work_ms": {
			{Percentile: 0, Value: 3}, {Percentile: 50, Value: 4.21}, {Percentile: 90, Value: 5.5}, {Percentile: 99, Value: 7.83}, {Percentile: 100, Value: 105},
		}},
	}
	for i := range 200 {
		x, z := math.Sincos(float64(i) * 2.4)
		reach := math.Sqrt(float64(i))
		r.Map.Bots = append(r.Map.Bots, report.Point{X: 2 * x * reach, Z: 2 * z * reach, Bot: i, Name: prefix + "mobile"})
		r.Map.Corrections = append(r.Map.Corrections, report.Point{X: z * reach / 2, Z: x * reach / 2, Bot: i, Name: prefix + "mobile", Size: 1 / (1 + reach)})
	}
	for second := range seconds {
		sway := 1 + math.Sin(float64(second))/4
		work := spread(60, 4*sway, 5*sway, 7*sway, 8*sway)
		tick := &report.IntervalTick{Count: 60, WorkMs: work, PassesMax: 1, Slowest: &report.SlowestTick{Stage: "inputs", StageMs: 3},
			StagesMs: &map[string]float64{"inputs": 96, "step": 150 * sway}, SystemsMs: &map[string]float64{prefix + "pickups": 48}}
		if second == 11 {
			work.Max, tick.Slowest = new(105.0), &report.SlowestTick{Stage: "step", StageMs: 101, System: prefix + "pickups", SystemMs: 98}
			(*tick.StagesMs)["step"], (*tick.SystemsMs)[prefix+"pickups"] = 252, 144
		}
		r.Timeline = append(r.Timeline, report.Interval{
			Second: second, Seconds: 1, Bots: 200, Network: network, Queries: &report.Site{Truncated: int64(second % 20)},
			Mispredictions: &report.IntervalMispredictions{Rate: new(0.0125 * sway), Distance: *spread(60, 0.04*sway, 0.2, 0.3*sway, sway),
				Causes: map[string]int64{"other-body": 65, "late-input": 25, "unexamined": 10}},
			Tick: tick,
		})
	}
	return r
}

// Bug is [Run] with no thresholds, so that it passes, and with a proved fault of the game.
func Bug(prefix string) *report.Report {
	r := Run(prefix, 10)
	r.Verdict, r.Reasons, r.Thresholds, r.Tick.Failures = report.Pass, nil, nil, nil
	m := r.Mispredictions
	m.Causes["hidden-state"], m.Causes["late-input"] = 120, 380
	m.Culprits = append(m.Culprits, report.Culprit{
		Cause: "hidden-state", Count: 120, Variable: prefix + "coyote", Location: prefix + "world.ts:12", Message: "a step reads `" + prefix + "coyote`, which no rebase restores",
	})
	return r
}

// Unmeasured is a run with no figures.
func Unmeasured() *report.Report {
	return &report.Report{Verdict: report.Pass, Mode: report.Live, Tick: &report.Tick{Count: 60}, Mispredictions: &report.Mispredictions{}, Timeline: []report.Interval{{Seconds: 1}}}
}

// Search is [Run] as the result of a capacity search that held some bots.
func Search(prefix string, holds int) *report.Report {
	r := Run(prefix, 10)
	r.Verdict, r.Reasons, r.Thresholds, r.Tick.Failures = report.Pass, nil, r.Thresholds[:1], nil
	r.Capacity = &report.Capacity{Bots: holds, FailsAt: new(holds + 10), LimitedBy: report.Text(prefix + "tick.overrun_rate"), Stage: report.Text(prefix + "step")}
	for _, bots := range []int{holds / 4, holds / 2, holds * 2, holds + 10, holds, holds + 10, holds} {
		work := 16 * float64(bots) / float64(holds)
		trial := report.Trial{Bots: bots, Verdict: report.Pass, WorkP50Ms: new(0.8 * work), WorkP99Ms: &work, SnapshotAgeP99Ms: new(40 + work)}
		if bots > holds {
			trial.Verdict, trial.LimitedBy = report.Fail, r.Capacity.LimitedBy
		}
		r.Capacity.Trials = append(r.Capacity.Trials, trial)
	}
	return r
}

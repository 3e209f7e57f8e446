package collect

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func TestACleanRunReadsZero(t *testing.T) {
	rep := live(t).play(func(_ time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
		turn.UpSent, turn.UpArrived, turn.DownSent, turn.DownArrived, turn.InputsDue = 1, 1, 1, 1, 1
		snapshot.Others, snapshot.Predicted, snapshot.Actual = 2, 0.1, 0.1
	}).result()
	expectVerdict(t, rep, report.Pass, "")
	expect(t, rep, figures{
		"bots.joined": 4, "bots.finished": 4, "bots.predicting": 4, "bots.interpolating": 0, "bots.dropped": 0,
		"validity.ok": 1, "validity.judged_share": 1, "validity.bot_lag_ms.max": 0, "validity.silent_bots": 0,
		"mispredictions.judged": 400, "mispredictions.count": 0, "mispredictions.rate": 0, "mispredictions.snaps": 0,
		"mispredictions.distance.count": 0, "mispredictions.distance.p99": null, "mispredictions.jump.max": null,
		"mispredictions.fields.x": 0, "mispredictions.causes.late-input": 0, "mispredictions.causes.unexamined": 0,
		"mispredictions.others.judged": 800, "mispredictions.others.count": 0, "mispredictions.bias.ratio": 1,
		"network.loss": 0, "network.late_inputs": 0, "network.late_input_rate": 0, "network.bytes_up_per_bot_second": null,
		"tick.count": null, "queries.truncated": null, "cost.server_cpu_s": null,
	})
	if len(rep.WorstBots)+len(rep.Map.Corrections)+len(rep.Map.Truncations) != 0 {
		t.Errorf("a clean run has worst bots %v and map %v", rep.WorstBots, rep.Map)
	}
}

func TestMispredictions(t *testing.T) {
	f := live(t).play(func(_ time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
		turn.Steps, turn.Replayed = 1, 2
		snapshot.Others, snapshot.Predicted, snapshot.Actual = 1, 0.102, 0.1
	})
	for i := range 100 {
		at, bot := time.Duration(i)*period, min(i%4, 2)
		f.mispredict(at, measure.Misprediction{Bot: bot, Own: true, Step: int64(i), Fields: 0b001 | uint64(i%2)<<2, Distance: float64(i + 1), Jump: 2, Snapped: i < 3})
		if i < 60 {
			f.AddDiagnosis(measure.Diagnosis{Bot: bot, At: at, Own: true, Cause: cause.LateInput})
		}
	}
	f.AddDiagnosis(measure.Diagnosis{At: 60 * period, Own: true, Cause: cause.Mixed, Parts: []cause.Kind{cause.Timestep, cause.Precision}})
	f.mispredict(0, measure.Misprediction{Fields: 0b010})
	rep := f.result()
	expect(t, rep, figures{
		"mispredictions.count": 100, "mispredictions.rate": 0.25, "mispredictions.snaps": 3, "mispredictions.jump.p50": 2,
		"mispredictions.distance.p50": 50, "mispredictions.distance.p90": 90, "mispredictions.distance.p99": 99, "mispredictions.distance.max": 100,
		"mispredictions.fields.x": 100, "mispredictions.fields.vx": 0, "mispredictions.fields.fuel": 50,
		"mispredictions.causes.late-input": 60, "mispredictions.causes.mixed": 1, "mispredictions.causes.unexamined": 39, "mispredictions.mixed.timestep": 1,
		"mispredictions.bias.ratio": 1.02, "mispredictions.steps": 400, "mispredictions.replayed": 800,
		"mispredictions.others.count": 1, "mispredictions.others.distance.max": 0, "mispredictions.others.fields.vx": 1, "mispredictions.others.causes.unexamined": 1,
		"worst_bots.0.bot": 2, "worst_bots.0.count": 50, "worst_bots.0.rate": 0.5, "worst_bots.0.max_distance": 100, "worst_bots.0.worst_step": 99, "worst_bots.3.bot": null,
		"timeline.0.mispredictions.causes.late-input": 50, "timeline.1.mispredictions.count": 50, "timeline.1.mispredictions.distance.max": 100, "timeline.1.bots": 4,
		"bot_groups.2.count": 50, "bot_groups.3.judged": 100,
	})
	if curve := rep.Curves["mispredictions.distance"]; curve[0].Value > 1.001 || curve[len(curve)-1] != (report.CurvePoint{Percentile: 100, Value: 100}) {
		t.Errorf("curve = %v", curve)
	}
}

func TestPercentilesMatchTheSortedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		h, samples := histogram{geometry: distances}, make([]float64, 1+random.IntN(300))
		for i := range samples {
			if random.IntN(10) > 0 {
				samples[i] = math.Pow(10, -6+11*random.Float64())
			}
			h.add(samples[i])
		}
		slices.Sort(samples)
		spread := h.spread()
		for percent, got := range map[int]*float64{50: spread.P50, 90: spread.P90, 99: spread.P99, 100: spread.Max} {
			want := samples[(percent*len(samples)+99)/100-1]
			if math.Abs(*got-want) > want*1e-3 || *got > samples[len(samples)-1] || percent == 100 && *got != want {
				t.Fatalf("p%d of %d samples = %v, want %v", percent, len(samples), *got, want)
			}
		}
	}
}

func TestValuesBeyondAHistogramAreCounted(t *testing.T) {
	f := live(t).play(nil).serve(measure.Tick{Work: 3 * time.Hour, Late: -ms, Passes: 1})
	f.mispredict(0, measure.Misprediction{Own: true, Distance: 1.2345678e30, Jump: math.Inf(1), Position: world.Vec3{X: math.NaN()}})
	rep := f.result()
	expect(t, rep, figures{
		"mispredictions.distance.count": 1, "mispredictions.distance.p50": 1.2345678e30, "mispredictions.distance.max": 1.2345678e30,
		"tick.work_ms.max": 3 * 3600e3, "tick.late_ms.count": 1, "tick.late_ms.max": 0,
	})
	encode(t, rep)
}

func TestNetworkAndCost(t *testing.T) {
	f := live(t).play(func(at time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
		*turn = measure.Turn{Bot: turn.Bot, Lead: 6, BytesUp: 10, BytesDown: 100, UpSent: 10, UpArrived: 9, DownSent: 10, DownArrived: 7, InputsDue: 1}
		snapshot.RTT, snapshot.Age, snapshot.Bodies = 80*ms, 45*ms, 3
		if at == 0 {
			turn.InputsLate, snapshot.Timed, snapshot.RTT = 1, false, time.Minute
		}
	})
	f.SetCost(&usage.Usage{CPU: 1500 * ms, RSS: 20e6}, nil)
	expect(t, f.result(), figures{
		"network.rtt_ms.count": 396, "network.rtt_ms.max": 80, "network.snapshot_age_ms.p99": 45, "network.lead_steps": 6,
		"network.loss": 0.2, "network.loss_up": 0.1, "network.loss_down": 0.3, "network.late_inputs": 4, "network.late_input_rate": 0.01,
		"network.bytes_up_per_bot_second": 500, "network.bytes_down_per_bot_second": 5000,
		"network.bodies_per_bot_second": 150, "network.snapshots_per_bot_second": 50,
		"cost.bots_cpu_s": 1.5, "cost.bots_rss_mb": 20, "cost.server_cpu_s": null,
	})
}

func TestCohorts(t *testing.T) {
	f := live(t, "cohorts=[{name: watchers, count: 1, predict: false}]").play(nil)
	for bot := range 4 {
		if f.predicts(f.game.CohortOf(bot)) {
			f.mispredict(0, measure.Misprediction{Bot: bot, Own: true, Distance: 1})
		}
	}
	expect(t, f.result(), figures{
		"bots.predicting": 3, "bots.interpolating": 1, "validity.judged_share": 1,
		"cohorts.watchers.bots": 1, "cohorts.watchers.mispredictions.count": null, "cohorts.watchers.network.totals.snapshots": 100,
		"cohorts.default.bots": 3, "cohorts.default.mispredictions.rate": 0.01, "mispredictions.rate": 0.01,
	})
}

func TestOnlyTheWindowCounts(t *testing.T) {
	f := fixture{New(newGame(t), Options{Bots: 1}), t}
	f.Joined(0)
	f.mispredict(900*ms, measure.Misprediction{Own: true, Distance: 9})
	f.AddBots(900*ms, &measure.Batch{Snapshots: []measure.Snapshot{{Own: 1}}})
	view := f.Report(950 * ms)
	if view.Verdict != report.Running || view.Progress.Phase != report.WarmingUp {
		t.Errorf("the view is %s, %s", view.Verdict, view.Progress.Phase)
	}
	expect(t, view, figures{"mispredictions.count": 1})
	verdict.Judge(view, verdict.Outcome{Interrupted: true})
	expect(t, view, figures{"mispredictions.count": null})

	f.Begin(time.Second)
	f.End(2 * time.Second)
	for at, measuring := range map[time.Duration]bool{999 * ms: false, 1000 * ms: true, 1999 * ms: true, 2000 * ms: false} {
		f.mispredict(at, measure.Misprediction{Own: true, Distance: 1})
		f.AddDiagnosis(measure.Diagnosis{At: at, Own: true, Cause: cause.ServerWrite})
		if f.Measuring(at) != measuring {
			t.Errorf("Measuring(%v) = %v", at, !measuring)
		}
	}
	for _, at := range []time.Duration{900 * ms, 950 * ms, 1990 * ms, 2000 * ms} {
		f.AddTick(at, &measure.Tick{Work: 100 * ms, Passes: 1})
	}
	expect(t, f.Report(time.Hour), figures{
		"mispredictions.count": 2, "mispredictions.distance.max": 1, "mispredictions.causes.server-write": 2, "tick.count": 2, "progress.measured_s": 1,
	})
}

// busyBots returns, for each tick, a varied batch for each bot.
func busyBots(f fixture, seed uint64) (ticks [][]measure.Batch) {
	random := rand.New(rand.NewPCG(seed, 0))
	jitter := func() time.Duration { return time.Duration(random.Int64N(int64(10 * ms))) }
	for step := range int64(f.game.Scenario.Duration / period) {
		batches := make([]measure.Batch, f.game.Scenario.Bots)
		for bot := range batches {
			place := world.Vec3{X: random.Float64(), Z: random.Float64()}
			batches[bot].Turns = []measure.Turn{{Bot: bot, Lag: jitter(), BytesUp: random.IntN(50), UpSent: 2, UpArrived: random.IntN(3), Position: place, Placed: true}}
			batches[bot].Snapshots = []measure.Snapshot{{
				Bot: bot, Timed: true, RTT: jitter(), Age: jitter(), Judgeable: true, Judged: true, Own: 1, Others: 1, Predicted: random.Float64(), Actual: random.Float64(),
			}}
			if random.IntN(2) == 0 {
				batches[bot].Mispredictions = []measure.Misprediction{{
					Bot: bot, Step: step, Own: random.IntN(4) > 0, Collection: f.game.Layout.Collections[0], Fields: random.Uint64N(8),
					Distance: random.ExpFloat64(), Jump: random.ExpFloat64(), Position: place,
				}}
			}
		}
		ticks = append(ticks, batches)
	}
	return ticks
}

func TestTheOrderOfBotsChangesNothing(t *testing.T) {
	run := func(reverse bool) []byte {
		f := virtual(t, "bots=30", "cohorts=[{name: far, share: 30%}]")
		for step, batches := range busyBots(f, 1) {
			if reverse {
				slices.Reverse(batches)
			}
			for i := range batches {
				f.AddBots(time.Duration(step)*period, &batches[i])
			}
			if reverse && step%25 == 0 {
				f.Report(time.Duration(step) * period)
			}
		}
		return encode(t, f.result())
	}
	if !bytes.Equal(run(false), run(true)) {
		t.Error("the reports differ")
	}
}

func TestRecordingDoesNotAllocateOnceWarm(t *testing.T) {
	f := live(t, "bots=30")
	ticks := busyBots(f, 1)
	tick := measure.Tick{Work: 30 * ms, Passes: 1, Stages: []measure.Cost{{Name: "physics", Spent: 30 * ms}}}
	tick.Sites = []measure.Site{{Name: "blast", Calls: 1, Truncated: 1, Located: true}}
	record := func() {
		for step, batches := range ticks {
			for i := range batches {
				f.AddBots(time.Duration(step)*period, &batches[i])
				f.AddTick(time.Duration(step)*period, &tick)
			}
		}
	}
	if allocations := testing.AllocsPerRun(2, record); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestALongRunHasABoundedTimeline(t *testing.T) {
	f := live(t, "duration=1h")
	for at := time.Duration(0); at < time.Hour; at += 4 * time.Second {
		f.mispredict(at, measure.Misprediction{Own: true, Distance: 1})
	}
	rep := f.result()
	expect(t, rep, figures{"timeline.449.second": 3592, "timeline.449.seconds": 8, "timeline.449.mispredictions.count": 2, "timeline.450.second": null})
	if len(rep.Map.Corrections) != mapPoints {
		t.Errorf("the map has %d corrections", len(rep.Map.Corrections))
	}
}

func BenchmarkAddBots(b *testing.B) {
	f := live(b, "bots=200")
	batches := busyBots(f, 1)[0]
	for i := 0; b.Loop(); i++ {
		f.AddBots(0, &batches[i%len(batches)])
	}
}

func BenchmarkLiveView(b *testing.B) {
	f := live(b, "bots=200", "duration=30s")
	ticks := busyBots(f, 1)
	for step, batches := range ticks {
		for i := range batches {
			f.AddBots(time.Duration(step)*period, &batches[i])
		}
	}
	for b.Loop() {
		f.AddBots(29*time.Second, &ticks[0][0])
		f.Report(29 * time.Second)
	}
}

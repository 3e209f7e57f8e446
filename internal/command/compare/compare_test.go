package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/report"
)

// runOf is a valid virtual run of 40 bots over 20 seconds, each judged 30 times a second.
func runOf(mispredicted func(bot, second int) int64) *report.Report {
	run := &report.Report{Verdict: report.Pass, Mode: report.Virtual, Mispredictions: &report.Mispredictions{}, BotGroups: make([]report.BotGroup, 40)}
	for second := range 20 {
		interval := &report.IntervalMispredictions{}
		for bot := range run.BotGroups {
			count, group := mispredicted(bot, second), &run.BotGroups[bot]
			group.Count, group.Judged = group.Count+count, group.Judged+30
			interval.Count, interval.Judged = interval.Count+count, interval.Judged+30
		}
		run.Mispredictions.Count += interval.Count
		run.Mispredictions.Judged += interval.Judged
		run.Timeline = append(run.Timeline, report.Interval{Mispredictions: interval})
	}
	return run
}

func steady(count int64) *report.Report { return runOf(func(int, int) int64 { return count }) }

func one(base, next *report.Report) *Result {
	return Runs([]*report.Report{base}, []*report.Report{next}, DefaultTolerance)
}

func figureOf(t *testing.T, result *Result, path string) Change {
	t.Helper()
	i := slices.IndexFunc(result.Figures, func(c Change) bool { return c.Path == path })
	if i < 0 {
		t.Fatalf("no %s in %v", path, result.Figures)
	}
	return result.Figures[i]
}

func TestStudent(t *testing.T) {
	for freedom, want := range map[float64]float64{1: 63.657, 4: 4.604, 30: 2.750, 1000: 2.581} {
		if got := student(freedom); math.Abs(got-want) > 1e-3 {
			t.Errorf("student(%v) = %v, want %v", freedom, got, want)
		}
	}
}

func TestRates(t *testing.T) {
	extra := func(where func(bot, second int) bool, count int64) *report.Report {
		return runOf(func(bot, second int) int64 {
			if where(bot, second) {
				return 1 + count
			}
			return 1
		})
	}
	for name, c := range map[string]struct {
		base, next *report.Report
		want       Outcome
	}{
		"itself":                   {steady(1), steady(1), Same},
		"none and none":            {steady(0), steady(0), Same},
		"none and some":            {steady(0), steady(1), Regressed},
		"doubled":                  {steady(1), steady(2), Regressed},
		"halved":                   {steady(2), steady(1), Improved},
		"sure, but tolerable":      {steady(20), steady(21), Same},
		"doubled by one second":    {steady(1), extra(func(_, second int) bool { return second == 3 }, 20), Same},
		"doubled by two bots":      {steady(1), extra(func(bot, _ int) bool { return bot < 2 }, 20), Same},
		"doubled by half the bots": {steady(1), extra(func(bot, _ int) bool { return bot < 20 }, 2), Regressed},
	} {
		result := one(c.base, c.next)
		if got := figureOf(t, result, "mispredictions.rate").Outcome; got != c.want || (result.Verdict == report.Fail) != (got == Regressed) {
			t.Errorf("%s: %s and %s, want %s", name, got, result.Verdict, c.want)
		}
	}
}

func TestTheIntervalCoversClusteredNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	noisy := func() *report.Report {
		var bots, seconds [40]float64
		for i := range bots {
			bots[i], seconds[i] = random.ExpFloat64(), random.ExpFloat64()
		}
		return runOf(func(bot, second int) int64 { return int64(bots[bot] + seconds[second] + random.Float64()) })
	}
	missed := 0
	for range 500 {
		if c := figureOf(t, one(noisy(), noisy()), "mispredictions.rate"); *c.Low > 0 || *c.High < 0 {
			missed++
		}
	}
	if missed > 10 {
		t.Errorf("a 99%% interval missed the truth in %d of 500", missed)
	}
}

func TestRepeatsShowNoiseThatOneRunHides(t *testing.T) {
	repeats := func(counts ...int64) (runs []*report.Report) {
		for _, count := range counts {
			runs = append(runs, steady(count))
		}
		return runs
	}
	if got := Runs(repeats(2, 9, 4), repeats(10, 3, 8), DefaultTolerance).Verdict; got != report.Pass {
		t.Errorf("overlapping repeats: %s", got)
	}
	if got := Runs(repeats(4, 5, 4), repeats(10, 9, 9), DefaultTolerance).Verdict; got != report.Fail {
		t.Errorf("separate repeats: %s", got)
	}
	copies := repeats(1, 1, 1)
	for _, run := range copies {
		run.Digest = "same"
	}
	if result := Runs(copies, copies, DefaultTolerance); result.BaseRuns != 1 || len(result.Notes) != 2 {
		t.Errorf("copies counted as %d runs, notes %q", result.BaseRuns, result.Notes)
	}
}

func liveRun(cpu report.Text, workMs float64) *report.Report {
	run := steady(1)
	work := &report.Spread{Count: 1, P50: &workMs, P99: &workMs}
	run.Mode, run.Machine, run.Tick = report.Live, &report.Machine{CPU: cpu}, &report.Tick{Count: 1, WorkMs: work}
	for i := range run.Timeline {
		run.Timeline[i].Tick = &report.IntervalTick{WorkMs: work}
	}
	return run
}

func TestWallClockFigures(t *testing.T) {
	result := one(liveRun("a", 3), liveRun("a", 6))
	if figureOf(t, result, "tick.work_ms.p50").Outcome != Regressed || figureOf(t, result, "tick.work_ms.p99").Outcome != NotCompared {
		t.Errorf("on one machine: %v", result.Figures)
	}
	if result := one(liveRun("a", 0.2), liveRun("a", 0.4)); result.Verdict != report.Pass {
		t.Errorf("a fifth of a millisecond: %q", result.Reasons)
	}
	result = one(liveRun("a", 3), liveRun("b", 6))
	if result.Verdict != report.Pass || figureOf(t, result, "tick.work_ms.p50").Reason != "measured on different machines" || result.Settings[0].Key != "machine" {
		t.Errorf("across machines: %+v", result)
	}
}

func TestCopiesOfALiveRunCountOnce(t *testing.T) {
	timed := func(workMs float64) *report.Report {
		run := liveRun("a", workMs)
		run.Histograms = map[string]report.Histogram{"tick.work_ms": {HDR: fmt.Sprint(workMs)}}
		return run
	}
	result := Runs([]*report.Report{timed(3), timed(3)}, []*report.Report{timed(3), timed(4)}, DefaultTolerance)
	if result.BaseRuns != 1 || result.NewRuns != 2 {
		t.Errorf("counted %d and %d runs", result.BaseRuns, result.NewRuns)
	}
}

func TestALongerRunIsNotACostlierServer(t *testing.T) {
	using := func(cpuS, overS float64) []*report.Report {
		run := liveRun("a", 1)
		run.Cost, run.Progress.MeasuredS = &report.Cost{ServerCPUS: &cpuS}, overS
		return []*report.Report{run, run}
	}
	for want, next := range map[report.Verdict][]*report.Report{report.Pass: using(20, 40), report.Fail: using(20, 20)} {
		if result := Runs(using(10, 20), next, DefaultTolerance); result.Verdict != want {
			t.Errorf("got %s %q, want %s", result.Verdict, result.Reasons, want)
		}
	}
}

func TestLessLossIsNotMoreBandwidth(t *testing.T) {
	arriving := func(bytes, loss float64) []*report.Report {
		run := steady(1)
		run.Network = &report.Network{BytesDownPerBotSecond: &bytes, LossDown: &loss}
		return []*report.Report{run, run}
	}
	for want, next := range map[report.Verdict][]*report.Report{report.Pass: arriving(1000, 0), report.Fail: arriving(1000, 0.2)} {
		if result := Runs(arriving(800, 0.2), next, DefaultTolerance); result.Verdict != want {
			t.Errorf("got %s %q, want %s", result.Verdict, result.Reasons, want)
		}
	}
}

func TestDistances(t *testing.T) {
	scaled := func(scale float64) *report.Report {
		run := steady(1)
		var curve []report.CurvePoint
		for _, percentile := range []float64{30, 40, 50, 60, 70, 97, 98, 99, 100} {
			curve = append(curve, report.CurvePoint{Percentile: percentile, Value: scale * (100 + percentile)})
		}
		run.Curves = map[string][]report.CurvePoint{"mispredictions.distance": curve}
		return run
	}
	if one(scaled(1), scaled(1.05)).Verdict != report.Pass || figureOf(t, one(scaled(1), scaled(2)), "mispredictions.distance.p50").Outcome != Regressed {
		t.Error("want 5% further to pass, and twice as far to regress")
	}
}

func TestCapacity(t *testing.T) {
	holding := func(bots int, atLeast bool) *report.Report {
		run := liveRun("a", 1)
		run.Capacity = &report.Capacity{Bots: bots, FailsAt: new(bots + 10), AtLeast: atLeast}
		return run
	}
	for want, next := range map[report.Verdict]*report.Report{
		report.Pass: holding(380, false), report.Fail: holding(300, false), report.Inconclusive: holding(300, true),
	} {
		if got := one(holding(400, false), next).Verdict; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASearchThatFailedAtItsMinimumHeldFewerThanThat(t *testing.T) {
	holding := func(bots, failsAt int) *report.Report {
		run := liveRun("a", 1)
		run.Capacity = &report.Capacity{Bots: bots, FailsAt: &failsAt}
		return run
	}
	if got := one(holding(8, 9), holding(0, 8)); got.Verdict != report.Fail || got.Reasons[0] != "capacity.bots went from 8 to fewer than 8" {
		t.Errorf("%s %q", got.Verdict, got.Reasons)
	}
	if got := one(holding(5, 6), holding(0, 8)).Verdict; got != report.Inconclusive {
		t.Errorf("5 against fewer than 8 is a %s", got)
	}
	if got := one(holding(0, 8), holding(40, 41)).Verdict; got != report.Pass {
		t.Errorf("40 after fewer than 8 is a %s", got)
	}
	var text strings.Builder
	if err := TrendOf([]*report.Report{holding(0, 8)}).WriteText(&text); err != nil || !strings.Contains(text.String(), "fewer than 8") {
		t.Errorf("%v\n%s", err, &text)
	}
}

func TestRunsThatCannotBeTrusted(t *testing.T) {
	starved, spiralling := steady(9), liveRun("a", 1)
	starved.Verdict, starved.Validity.Reasons = report.Inconclusive, []string{"the generator was starved"}
	spiralling.Verdict, spiralling.Tick.Spiral, spiralling.Validity.Reasons = report.Fail, true, []string{"snapshots stopped"}
	disabled := liveRun("b", 1)
	disabled.Verdict, disabled.Tick.Failures = report.Fail, map[string]report.Failure{"update": {Disabled: true}}
	for want, result := range map[string]*Result{
		"inconclusive a run on the new side cannot be trusted: the generator was starved":   one(steady(1), starved),
		"inconclusive the two sides have no figure that can be compared":                    one(&report.Report{Verdict: report.Pass}, steady(1)),
		"fail the server now spirals":                                                       one(liveRun("a", 1), spiralling),
		"inconclusive a callback is now disabled, but the runs' timings cannot be compared": one(liveRun("a", 1), disabled),
	} {
		if got := string(result.Verdict) + " " + strings.Join(result.Reasons, "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSettingsStayText(t *testing.T) {
	base, next := steady(1), steady(1)
	base.Settings, next.Settings = map[string]string{"bots": "40"}, map[string]string{"bots": "40", "params.name": "<b>|\x1b[2J"}
	result := one(base, next)
	var text, markdown strings.Builder
	if result.WriteText(&text) != nil || result.WriteMarkdown(&markdown) != nil || len(result.Settings) != 1 {
		t.Fatal(result.Settings)
	}
	if strings.Contains(text.String(), "\x1b") || !strings.Contains(markdown.String(), `| params.name | (unset) | &lt;b&gt;\|`) {
		t.Errorf("%s\n%s", &text, &markdown)
	}
}

func TestWhatWasNotComparedDoesNotHideAGrossChange(t *testing.T) {
	with := func(change func(*report.Report)) *report.Report {
		run := steady(1)
		change(run)
		return run
	}
	bytes := func(n float64) *report.Report {
		return with(func(r *report.Report) { r.Network = &report.Network{BytesDownPerBotSecond: &n} })
	}
	others := func(rate float64) *report.Report {
		return with(func(r *report.Report) { r.Mispredictions.Others = report.Corrections{Judged: 100, Rate: &rate} })
	}
	// One second holds every misprediction, so they are worth one sample.
	distances := func(median, greatest float64) *report.Report {
		run := runOf(func(_, second int) int64 { return int64(max(0, 1-second)) })
		run.Curves = map[string][]report.CurvePoint{"mispredictions.distance": {{Percentile: 50, Value: median}, {Percentile: 100, Value: greatest}}}
		return run
	}
	queries := func(calls, truncated int64) *report.Report {
		return with(func(r *report.Report) {
			r.Queries = &report.Queries{Site: report.Site{Calls: 20 * calls, Truncated: 20 * truncated}}
			for i := range r.Timeline {
				r.Timeline[i].Queries = &report.Site{Calls: calls, Truncated: truncated}
			}
		})
	}
	unjudged := with(func(r *report.Report) { r.Mispredictions = nil })
	for name, c := range map[string]struct {
		base, next *report.Report
		want       report.Verdict
		reason     string
	}{
		"a little more bandwidth":     {bytes(1000), bytes(1400), report.Pass, ""},
		"much more":                   {bytes(1000), bytes(1600), report.Inconclusive, "from 1,000 to 1,600"},
		"much less":                   {bytes(1000), bytes(100), report.Pass, ""},
		"other bodies, doubled":       {others(0.05), others(0.1), report.Pass, ""},
		"other bodies, from none":     {others(0), others(1), report.Inconclusive, "from 0% to 100%"},
		"distances like some before":  {distances(0.1, 1), distances(1, 1), report.Pass, ""},
		"distances like none before":  {distances(0.1, 0.1), distances(50, 50), report.Inconclusive, "from 0.1 to 50"},
		"new queries":                 {queries(0, 0), queries(30, 0), report.Pass, ""},
		"new queries, all truncated":  {queries(0, 0), queries(30, 30), report.Fail, "from 0% to 100%"},
		"mispredictions not measured": {steady(1), unjudged, report.Inconclusive, "did not measure mispredictions.rate"},
	} {
		if got := one(c.base, c.next); got.Verdict != c.want || !strings.Contains(strings.Join(got.Reasons, "\n"), c.reason) {
			t.Errorf("%s: %s %q", name, got.Verdict, got.Reasons)
		}
	}
}

package html

import (
	"bytes"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
)

func written(t *testing.T, r *report.Report) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func trend(t *testing.T, runs ...*report.Report) string {
	t.Helper()
	var page strings.Builder
	if err := WriteTrend(&page, runs, "."); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var (
	inline = regexp.MustCompile(`(?s)<style>.*?</style>|<script.*?</script>|</?code[^>]*>`)
	markup = regexp.MustCompile(`<[^>]*>`)
)

// wantInOrder checks what a reader would read.
func wantInOrder(t *testing.T, page string, texts ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(inline.ReplaceAllString(page, ""), " "))), " ")
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		if !found {
			t.Fatalf("no %q in: %.3000s", text, rest)
		}
		rest = after
	}
}

func TestARunLeadsWithItsVerdictAndHasItsFigures(t *testing.T) {
	r := viewtest.Run("", 20)
	r.ChangedByHand = true
	wantInOrder(t, written(t, r), "fail Misprediction distance at p99 was 0.372, and must be under 0.25", "1 of 2 thresholds failed",
		"other-body 1,300 of 1,800 examined crates/7 was a stale proxy (in 900 of these)", "Predict the bodies",
		"Room code failed in pickups", "room.ts:4", "Some queries were truncated", "hidden-state", "world.ts:12 a timer", "simulate cure arena", "changed by hand",
		"Mispredicted 1.25% 2,000 of 160,000", "Distance p99 0.372 max 1.25", "Tick work p99 7.83 ms budget 16.7 ms",
		"Overruns 0.167% 3 of 1,800 ticks", "Truncated queries 317 of 54,000",
		"✗ mispredictions.distance.p99 < 0.25 0.372", "other-body 1,300 72.2%", "a sample of 200 of the 2,000 mispredictions", "mobile 60 1.25%",
		"11 s 105 ms stage step 101 ms, system pickups 98 ms", "Tick work 4.21 ms 5.5 ms 7.83 ms 105 ms 1,800",
		"step 62% 2.71 ms", "blast 54,000 317 4,410 100", "Server memory 48 MB")
}

func TestAPassAccountsForItself(t *testing.T) {
	virtual := &report.Report{Verdict: report.Pass, Mode: report.Virtual, Thresholds: []report.Threshold{{Outcome: report.Held}, {Outcome: report.Skipped}}}
	wantInOrder(t, written(t, virtual), "1 threshold held", "1 of 2 thresholds skipped")
	checked := &report.Report{Verdict: report.Pass, Mode: report.Checked, Check: &report.Check{Hash: "c0ffee"}}
	wantInOrder(t, written(t, checked), "found nothing that stops a run", "state hash is c0ffee")
	gated := viewtest.Bug("")
	gated.Thresholds = virtual.Thresholds[:1]
	wantInOrder(t, written(t, gated), "pass 1 threshold held, but the run found a bug", "A bug in the game")
}

func TestWhatWasNotMeasuredSaysSo(t *testing.T) {
	wantInOrder(t, written(t, viewtest.Unmeasured()), "Mispredicted n/a not measured", "Tick work p99 n/a not measured", "Overruns n/a not measured",
		"Truncated queries n/a not measured", "Causes Not measured.", "Not measured, or no samples: misprediction rate")
}

func TestACapacityThatWasNotFoundIsABound(t *testing.T) {
	r := viewtest.Search("", 300)
	r.Capacity.AtLeast, r.Capacity.LimitedBy = true, "generator"
	wantInOrder(t, written(t, r), "holds at least 300 players", "The bots gave out before the server did", "Players held at least 300")
	wantInOrder(t, trend(t, r), "Players held at least 300")
	r.Verdict, r.Capacity = report.Fail, &report.Capacity{FailsAt: new(8), LimitedBy: "tick.overrun_rate"}
	wantInOrder(t, written(t, r), "holds fewer than 8 players", "Players held fewer than 8")
	if page := trend(t, r); !strings.Contains(page, `"name":"fewer than","values":["8"]`) || strings.Contains(page, `"name":"measured","values":["0"]`) {
		t.Error("fewer than 8 is not plotted as a bound")
	}
}

func TestReleasedReportsRender(t *testing.T) {
	released, _ := filepath.Glob("../../testkit/released/testdata/*/run/report.json")
	if len(released) == 0 {
		t.Fatal("there is no released report")
	}
	for _, path := range append(released, "../../../report/testdata/format1.json", "../../../report/testdata/format1-full.json") {
		stored, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		r, err := report.Read(bytes.NewReader(stored))
		if err != nil {
			t.Fatal(err)
		}
		wantInOrder(t, written(t, r), "Run next", "Mispredicted "+view.Figure(r, "mispredictions.rate").Text, "Where it happened")
		wantInOrder(t, trend(t, r, r), "trend of 2 runs")
	}
}

func TestWhatOnlySomeGamesHaveIsShown(t *testing.T) {
	r := viewtest.Run("", 1)
	if page := written(t, r); strings.Contains(page, "Hottest lines") || strings.Contains(page, "spawns") || strings.Contains(page, "Rollback") {
		t.Error("a game has tables for what it does not use")
	}
	r.Mispredictions.Spawns = &report.Spawns{Made: report.Sides{Both: 70, ClientOnly: 3}}
	r.Mispredictions.Rollback, r.Check.Rollback = &report.Rollback{Restores: 41}, &report.RollbackCosts{Bodies: 9, RowsMs: 0.5}
	r.Tick.Profiler = &report.Profiler{
		Instructions: report.Spread{Count: 1, Max: new(9000.0)}, InstructionsTotal: 1000,
		Scripts: map[string]report.ScriptCost{"loot": {Calls: 4, Instructions: 250}}, HotLines: []report.HotLine{{Location: "loot.lua:7", Instructions: 800}},
	}
	r.Thresholds[1] = r.Evaluate(report.Threshold{Path: "tick.profiler.instructions.max", Op: "<", Limit: 100})
	wantInOrder(t, written(t, r), "was 9,000, and must be under 100", "loot.lua:7 This line takes 80%", "Made on both sides 70 Made only by the bot 3", "Restores 41",
		"loot.lua:7 800 80%", "loot 4 250 n/a", "with 9 bodies By rollback: rows 0.5 ms By rollback: world n/a")
}

func TestAPageStaysSmall(t *testing.T) {
	long := slices.Repeat([]string{"-1234.5678"}, 96)
	scene := Scene{Notes: long, Fields: slices.Repeat([]Field{{Predicted: long, True: long}}, 64), Bodies: []recording.Path{{True: make([]*[3]float32, 96)}}}
	var page strings.Builder
	if err := Write(&page, viewtest.Run("", 600), slices.Repeat([]Episode{{Scene: scene}}, 100)...); err != nil || page.Len() > 1_500_000 {
		t.Errorf("%d bytes, %v", page.Len(), err)
	}
	wantInOrder(t, page.String(), "See a misprediction")
}

func TestEachCauseHasAColourOfItsOwn(t *testing.T) {
	assets, err := bundled()
	if err != nil {
		t.Fatal(err)
	}
	taken := map[string]cause.Kind{}
	for _, kind := range cause.All {
		ink := regexp.MustCompile(`\.` + causeColour(string(kind)) + `\{--ink:(.*?)\}`).FindStringSubmatch(string(assets.Style))
		if ink == nil || taken[ink[1]] != "" {
			t.Fatalf("give %s a colour in style/colours.css", kind)
		}
		taken[ink[1]] = kind
	}
}

func TestAnyFigureCanBeDrawn(t *testing.T) {
	for _, v := range []float64{0, -1, math.SmallestNonzeroFloat64, 1e99, math.MaxFloat64, -math.MaxFloat64} {
		r := viewtest.Search("", 300)
		r.Timeline[0].Tick.WorkMs.Max, r.Timeline[9].Seconds, r.World.PeriodMs, r.Capacity.Trials[0].WorkP99Ms = &v, v, v, &v
		r.Map.Corrections, r.Map.Bots = []report.Point{{X: v, Size: v}, {Size: v}}, nil
		r.Curves["tick.work_ms"] = []report.CurvePoint{{Percentile: v, Value: v}, {Percentile: 100, Value: v}}
		r.Mispredictions.Rate, r.Thresholds[0].Limit = &v, v
		if page := written(t, r) + trend(t, r, r); strings.Contains(page, "NaN") || strings.Contains(page, "ZgotmplZ") {
			t.Errorf("%v was drawn as NaN", v)
		}
	}
}

func TestALongRunKeepsItsSpike(t *testing.T) {
	r := viewtest.Run("", 600)
	plots := spansOf(r.Timeline).serverPlots(r)
	work, stages := plots[0], plots[1]
	if len(work.at) != mostMoments || work.labels[2] != "10 to 15 s" || work.lines[2].values[2] != 105 || !strings.Contains(work.remarks[2], "pickups 98 ms") {
		t.Errorf("%d points, and the third is %s: %v, %s", len(work.at), work.labels[2], work.lines[2].values[2], work.remarks[2])
	}
	if step := stages.lines[0]; step.name != "step" || step.values[2] != 252.0/60 {
		t.Errorf("the costliest stage is %s, at %v", step.name, step.values[2])
	}
}

func TestAGapIsNotBridged(t *testing.T) {
	p := plot{at: []float64{0, 1, 2, 3, 4, 5}, labels: make([]string, 6), format: figure.Number, xTicks: ticks(0, 5, true, figure.Number),
		lines: []line{{values: []float64{1, 2, math.NaN(), 2, math.NaN(), math.NaN()}}}}
	if c := p.draw(); c.Shapes[0].Path != "M0 60.00L20 20.00M60 20.00" || len(c.Dots) != 1 {
		t.Errorf("%v and %v", c.Shapes, c.Dots)
	}
}

func TestATrendIsInOrderAndLeavesOutWhatCannotBeTrusted(t *testing.T) {
	var nights []*report.Report
	for night, holds := range []int{300, 320, 40, 280} {
		r := viewtest.Search("", holds)
		r.Started = r.Started.Add(time.Duration(night) * 24 * time.Hour)
		nights = append(nights, r)
	}
	nights[2].Verdict, nights[3].Machine.Cores = report.Inconclusive, 8
	page := trend(t, nights[3], nights[0], nights[2], nights[1])
	wantInOrder(t, page, "holds 280 players, down from 320", "machine from 2 cores of a CPU to 8 cores of a CPU", "Players held from 320 to 280",
		"Players held 280 was 320", "2026-03-04 03:17 pass 280", "2026-03-03 03:17 inconclusive 40")
	if !strings.Contains(page, `"values":["300","320","n/a","280"]`) {
		t.Error("the capacities are not plotted in order, with a gap")
	}
	if err := WriteTrend(&strings.Builder{}, nil, "."); err == nil {
		t.Error("a trend of nothing was written")
	}
}

func TestHostileNamesStayText(t *testing.T) {
	run, search := viewtest.Run(viewtest.Hostile, 2), viewtest.Search(viewtest.Hostile, 300)
	for _, page := range []string{written(t, run), written(t, search), trend(t, run, search)} {
		if strings.Contains(page, "<script>console") || strings.Contains(page, "<img") || strings.ContainsAny(page, "\x1b\a\r\u009b\u202e") {
			t.Errorf("a name became markup or a control: %q", page)
		}
		wantInOrder(t, page, `"'><script>`)
	}
}

package html

import (
	"html"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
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
	if err := WriteTrend(&page, runs); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var markup = regexp.MustCompile(`(?s)<style>.*?</style>|<[^>]*>`)

// wantInOrder checks what a reader would read.
func wantInOrder(t *testing.T, page string, texts ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, " "))), " ")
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
	wantInOrder(t, written(t, r), "fail mispredictions.distance.p99 is 0.372", "changed by hand",
		"Mispredicted 1.25% 2,000 of 160,000", "Distance p99 0.372 max 1.25", "Tick work p99 7.83 ms budget 16.7 ms",
		"Overruns 0.167% 3 of 1,800 ticks", "Truncated queries 317 of 54,000",
		"✗ mispredictions.distance.p99 < 0.25 0.372", "hidden-state a timer world.ts:12", "other-body 1,300 72.2%", "From above",
		"Over time", "11 to 12 s", "max 105 ms", "Tick work 4.21 ms 5.5 ms 7.83 ms 105 ms 1,800", "p99 at most 7.83 ms",
		"step 62% 2.71 ms", "blast 54,000 317 4,410 100", "mobile 60 1.25%", "Server memory 48 MB")
}

func TestAPassAccountsForItself(t *testing.T) {
	virtual := &report.Report{Verdict: report.Pass, Thresholds: []report.Threshold{{Outcome: report.Held}, {Outcome: report.Skipped}}}
	wantInOrder(t, written(t, virtual), "1 of 2 thresholds held; 1 skipped")
	wantInOrder(t, written(t, &report.Report{Mode: report.Checked, Check: &report.Check{Hash: "c0ffee"}}), "0 findings", "state hash is c0ffee")
}

func TestWhatWasNotMeasuredSaysSo(t *testing.T) {
	r := &report.Report{Tick: &report.Tick{Count: 60}, Mispredictions: &report.Mispredictions{}, Timeline: []report.Interval{{Seconds: 1}}}
	wantInOrder(t, written(t, r), "Mispredicted n/a not measured", "Tick work p99 n/a not measured", "Overruns n/a not measured",
		"Truncated queries n/a not measured", "Causes Not measured.", "Not measured, or no samples: Misprediction rate")
}

func TestACapacityThatWasNotReachedIsALowerBound(t *testing.T) {
	r := viewtest.Search("", 300)
	wantInOrder(t, written(t, r), "holds 300 players", "fails at 310", "600 bots: fail", "p99 32 ms", "Trials")
	r.Capacity.AtLeast = true
	wantInOrder(t, written(t, r), "holds at least 300 players", "≥ 300")
	wantInOrder(t, trend(t, r), "≥ 300", "at least 300")
}

func TestAnyFigureCanBeDrawn(t *testing.T) {
	for _, v := range []float64{0, -1, math.SmallestNonzeroFloat64, 1e99, math.MaxFloat64, -math.MaxFloat64} {
		r := viewtest.Search("", 300)
		r.Timeline[0].Tick.WorkMs.Max, r.Timeline[9].Seconds, r.World.PeriodMs, r.Capacity.Trials[0].WorkP99Ms = &v, v, v, &v
		r.Map.Corrections, r.Map.Bots = []report.Point{{X: v, Size: v}, {Size: v}}, nil
		r.Curves["tick.work_ms"] = []report.CurvePoint{{Percentile: v, Value: v}, {Percentile: 100, Value: v}}
		r.Mispredictions.Rate, r.Thresholds[1].Limit = &v, v
		if page := written(t, r) + trend(t, r, r); strings.Contains(page, "NaN") || strings.Contains(page, "ZgotmplZ") {
			t.Errorf("%v was drawn as NaN", v)
		}
	}
}

func TestALongRunKeepsItsSpike(t *testing.T) {
	p := overTime(viewtest.Run("", 600).Timeline, "", figure.Millis, []namedTrack{{"max", view.Work.Max()}})
	if len(p.at) != mostMoments || p.labels[2] != "10 to 15 s" || p.lines[0].values[2] != 105 {
		t.Errorf("%d points, and the third is %s: %v", len(p.at), p.labels[2], p.lines[0].values[2])
	}
}

func TestAGapIsNotBridged(t *testing.T) {
	p := plot{at: []float64{0, 1, 2, 3, 4, 5}, labels: make([]string, 6), format: figure.Number, xTicks: ticks(0, 5, true, figure.Number),
		lines: []line{{values: []float64{1, 2, math.NaN(), 2, math.NaN(), math.NaN()}}}}
	c, err := p.draw()
	if lines, dots := strings.Count(string(c.SVG), `"line `), strings.Count(string(c.SVG), `"dot `); err != nil || lines != 1 || dots != 1 {
		t.Errorf("%d lines and %d dots, %v", lines, dots, err)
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
	wantInOrder(t, trend(t, nights[3], nights[0], nights[2], nights[1]), "Players held 280 was 320; changed: machine",
		"1 Mar 03:17: pass measured 300", "measured 320", "inconclusive measured n/a", "measured 280",
		"2026-03-04 03:17 pass 280", "machine 2026-03-03 03:17 inconclusive 40")
	if err := WriteTrend(&strings.Builder{}, nil); err == nil {
		t.Error("a trend of nothing was written")
	}
}

func TestHostileNamesStayText(t *testing.T) {
	run, search := viewtest.Run(viewtest.Hostile, 2), viewtest.Search(viewtest.Hostile, 300)
	for _, page := range []string{written(t, run), written(t, search), trend(t, run, search)} {
		if strings.Contains(page, "<script") || strings.Contains(page, "<img") || strings.ContainsAny(page, "\x1b\a\r\u009b\u202e") {
			t.Errorf("a name became markup or a control: %q", page)
		}
		wantInOrder(t, page, `"'><script>`)
	}
}

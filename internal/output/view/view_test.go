package view

import (
	"math"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
)

func TestTables(t *testing.T) {
	r := viewtest.Run("", 1)
	near := &report.Report{Verdict: report.Fail, Thresholds: []report.Threshold{{Text: "t", Path: "tick.work_ms.p99", Limit: 5, Value: new(5.0004), Outcome: report.Failed}}}
	for want, table := range map[string]Table{
		"0 0 0%; 1 1,790 99.4%; 2 6 0.333%; 3+ 4 0.222%":                           Passes(r.Tick, 4),
		"0 0 0%; 1 1,790 99.4%; 2 6 0.333%; 3 1 0.0556%; 6 1 0.0556%; 10 2 0.111%": Passes(r.Tick, 6),
		"other-body 1,300 72.2%; late-input 500 27.8%; unexamined 200 n/a":         Causes(r, Own(r.Mispredictions)),
		"":              Causes(r, Own(&report.Mispredictions{})),
		"✗ t 5.0004 ms": Thresholds(near),
		"inputs 38% 1.66 ms 3 ms 0 1,800; step 62% 2.71 ms 101 ms 3 1,800; pickups 20% 0.87 ms n/a n/a 1,800":            Stages(r.Tick),
		"mobile 60 1.25% 0.372 82.5 ms 0.97% other-body 0.17% 2,000 57.3 ms; spectators 140 n/a n/a n/a n/a n/a n/a n/a": Cohorts(r),
		"a 48 MB; b 9.5 s; c n/a; d 99.8%": Figures(r, "", "a", "cost.server_rss_mb", "b", "cost.server_cpu_s", "c", "cost.bots_cpu_s", "d", "validity.judged_share"),
	} {
		var rows []string
		for _, row := range table.Rows {
			var texts string
			for _, cell := range row {
				texts += " " + cell.Text
			}
			rows = append(rows, strings.Join(strings.Fields(texts), " "))
			if len(row) != len(table.Columns) {
				t.Errorf("%s: %d cells under %d columns", table.Title, len(row), len(table.Columns))
			}
		}
		if got := strings.Join(rows, "; "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", table.Title, got, want)
		}
	}
}

func TestFrame(t *testing.T) {
	flat := &report.Map{Bots: []report.Point{{X: 0, Y: 0}, {X: 10, Y: 100}, {X: math.MaxFloat64}}}
	if got, _ := Frame(flat, 2); got != (Plane{Up: 1, Left: -103, Right: 113, Bottom: -4, Top: 104}) {
		t.Errorf("a game that is flat in x and y is framed as %+v", got)
	}
	ground, side := &report.Map{}, &report.Map{}
	for i := range 20 {
		ground.Bots = append(ground.Bots, report.Point{X: float64(i), Y: float64(i % 3), Z: float64(20 - i)})
		side.Bots = append(side.Bots, report.Point{X: float64(i%2) / 100, Y: float64(i % 3), Z: float64(i)})
	}
	ground.Bots[0].Y = -5000
	for want, m := range map[[2]int]*report.Map{{0, 2}: ground, {2, 1}: side} {
		if across, up := Axes(m); [2]int{across, up} != want {
			t.Errorf("axes %d and %d, want %v", across, up, want)
		}
	}
	if _, found := Frame(&report.Map{}, 2); found {
		t.Error("an empty map has a frame")
	}
}

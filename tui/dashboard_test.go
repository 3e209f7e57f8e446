package tui

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
)

// showing is a dashboard of some size after a report and some keys.
func showing(r *report.Report, width, height int, keys string) dashboard {
	d := newDashboard(nil)
	d.report, d.width, d.height = r, width, height
	for _, key := range keys {
		pressed := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{key}}
		if key == '\r' {
			pressed = tea.KeyMsg{Type: tea.KeyEnter}
		}
		d, _ = d.press(pressed)
	}
	return d
}

func wantShown(t *testing.T, screen string, texts ...string) {
	t.Helper()
	squeezed := strings.Join(strings.Fields(ansi.Strip(screen)), " ")
	for _, text := range texts {
		if !strings.Contains(squeezed, text) {
			t.Errorf("no %q in:\n%s", text, screen)
		}
	}
}

func TestTheFirstScreenAgreesWithTheTextAndTheJSON(t *testing.T) {
	var stored, text bytes.Buffer
	live := viewtest.Run("", 20)
	if err := live.WriteJSON(&stored); err != nil {
		t.Fatal(err)
	}
	read, err := report.Read(&stored)
	if err != nil {
		t.Fatal(err)
	}
	if err := read.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	screen := showing(live, 80, 24, "").View()
	for _, f := range []struct {
		path           string
		value          float64
		screen, inText string
	}{
		{"mispredictions.rate", 0.0125, "rate 1.25%", "judged (1.25%)"},
		{"mispredictions.count", 2000, "count 2,000 of 160,000", "2,000 of 160,000"},
		{"mispredictions.distance.p99", 0.372, "p50 0.041 p99 0.372 max 1.25", "p50 0.041 p99 0.372 max 1.25"},
		{"mispredictions.causes.other-body", 1300, "1,300 72.2%", "other-body 1,300 72.2%"},
		{"tick.work_ms.p99", 7.83, "p50 4.21 ms p99 7.83 ms max 105 ms", "p50 4.21 ms p99 7.83 ms max 105 ms"},
		{"tick.late_ms.p99", 0.47, "late p99 0.47 ms", "late p99 0.47 ms"},
		{"tick.overruns", 3, "overruns 3", "3 of 1,800 overran"},
		{"tick.overrun_rate", 3.0 / 1800, "✓ tick.overrun_rate < 1% 0.167%", "tick.overrun_rate < 1% 0.167%"},
		{"tick.passes.1", 1790, "1,790 99.4%", "1 in 1,790"},
		{"queries.truncated", 317, "truncated queries 317", "317 of 54,000 truncated"},
		{"network.snapshot_age_ms.p99", 57.3, "age p99 57.3 ms", "age p99 57.3 ms"},
		{"network.loss", 0.0097, "lost 0.97%", "loss 0.97%"},
		{"validity.bot_lag_ms.p99", 1.93, "bot lag p99 1.93 ms", "bot lag p99 1.93 ms"},
	} {
		if value, _ := read.Figure(f.path); value != f.value {
			t.Errorf("the JSON has %s = %v, want %v", f.path, value, f.value)
		}
		wantShown(t, screen, f.screen)
		wantShown(t, text.String(), f.inText)
	}
}

func TestEveryScreenFitsAndIsOnlyText(t *testing.T) {
	reports := []*report.Report{nil, {}, viewtest.Run(viewtest.Hostile, 300), viewtest.Search(strings.Repeat("界", 60), 300)}
	for n, r := range reports {
		for _, size := range [][2]int{{1, 1}, {39, 30}, {40, 10}, {73, 20}, {74, 24}, {80, 24}, {131, 41}} {
			for _, keys := range []string{"1", "1jj", "2", "2\r", "2jj\r", "3j", "4", "5", "5jj", "?"} {
				screen := ansi.Strip(showing(r, size[0], size[1], keys).View())
				rows := lines(screen)
				for _, row := range rows {
					if len(rows) > size[1] || ansi.StringWidth(row) > size[0] || strings.ContainsFunc(row, unicode.IsControl) {
						t.Fatalf("report %d at %v after %q:\n%s", n, size, keys, screen)
					}
				}
			}
		}
	}
}

func TestTheFirstScreenNeedsNoScrolling(t *testing.T) {
	r := viewtest.Run("", 20)
	for i := range 20 {
		r.Thresholds = append(r.Thresholds, r.Thresholds[0])
		r.Mispredictions.Causes[fmt.Sprint("cause", i)] = 1
	}
	for height := 24; height < 70; height++ {
		if over := showing(r, 80, height, "").scrollRange(); over > 0 {
			t.Errorf("%d rows too many at a height of %d", over, height)
		}
	}
	wantShown(t, showing(r, 80, 24, "").View(), "5 of 22", "✗ mispredictions.distance.p99")
}

func TestCuttingKeepsLimitsAndMaximums(t *testing.T) {
	r := viewtest.Run("", 1)
	r.Thresholds[0].Text, r.Tick.WorkMs.P50 = "cohorts.mobile.network.snapshot_age_ms.p99 < 180ms", new(0.000632)
	wantShown(t, showing(r, 80, 24, "").View(), "ms.p99 < 180ms 0.167%", "p99 7.83 ms max 105 ms")
}

func TestWhatWasNotMeasuredIsNotZero(t *testing.T) {
	r := &report.Report{Mode: report.Virtual, Tick: &report.Tick{Count: 60}, Mispredictions: &report.Mispredictions{}}
	wantShown(t, showing(r, 80, 24, "").View(), "Not measured in virtual time", "rate n/a count n/a", "truncated queries n/a")
}

func TestDoubtsAreShown(t *testing.T) {
	r := viewtest.Run("", 20)
	r.Validity = report.Validity{Starved: true, Reasons: []string{"the generator was starved"}}
	wantShown(t, showing(r, 80, 24, "").View(), "? inconclusive", "the generator was starved", "Not ranked")
}

// obliging is a run that can be steered.
type obliging struct {
	Source
	steerable
}

func TestAKeyIsAnsweredAtOnce(t *testing.T) {
	d := showing(viewtest.Run("", 1), 80, 24, "")
	d.source = obliging{}
	d, _ = d.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{'s'}})
	wantShown(t, d.View(), "Asked for a stall of 150 ms")
}

func TestAServerThatCannotBeStalledIsNotAskedTo(t *testing.T) {
	rep := viewtest.Run("", 1)
	rep.ServerLacks = []string{"control"}
	d := showing(rep, 80, 24, "")
	d.source = obliging{}
	d, asked := d.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{'s'}})
	if wantShown(t, d.View(), "cannot be stalled"); asked != nil {
		t.Error("the stall was sent")
	}
}

func TestARunThatCannotBeSteeredSaysSo(t *testing.T) {
	wantShown(t, showing(viewtest.Run("", 1), 80, 24, "+").View(), "Only a single live run")
}

func TestAnOpenedBotStaysOpenWhenItsRowMoves(t *testing.T) {
	d := showing(viewtest.Run("", 1), 80, 24, "2jj\r")
	next := viewtest.Run("", 2)
	next.WorstBots[0], next.WorstBots[1] = next.WorstBots[1], next.WorstBots[0]
	next.WorstBots[1].Count = 77
	model, _ := d.Update(polled{next})
	wantShown(t, model.View(), "Bot 17", "count 77")
	model, _ = model.Update(polled{&report.Report{}})
	wantShown(t, model.View(), "Bot 17", "last among the worst", "count 77")
}

func TestColumnsAgainstALimit(t *testing.T) {
	got := ansi.Strip(strings.Join(columns([]float64{99, 0, 4, math.NaN(), 8, 16, 17}, 16, figure.Millis, 14, 2), "\n"))
	if want := "  16 ms┤╌╌╌╌█▲\n      0┤_▄ ███"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheMapHasXAcrossAndZUp(t *testing.T) {
	m := &report.Map{Corrections: []report.Point{{X: -10, Z: -10}}, Truncations: []report.Point{{X: 10, Z: 10}}}
	drawn := mapPage(m, 10, 7)
	if got := ansi.Strip(drawn[1] + "|" + drawn[5]); got != "         ▲|×         " {
		t.Errorf("got %q", got)
	}
}

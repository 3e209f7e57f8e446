// Package compare tells a regression from noise, between finished reports. It
// does not know how they were made or where they are kept.
package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

const (
	// DefaultTolerance is the relative change under which nothing is a regression.
	DefaultTolerance = 0.1
	// confidence is high because one comparison has several figures that could each raise a false alarm.
	confidence = 0.99
)

// Result is a comparison. Its verdict is pass, fail for a regression, or inconclusive.
type Result struct {
	Format     int            `json:"format"`
	Verdict    report.Verdict `json:"verdict"`
	Reasons    []string       `json:"reasons"`
	BaseRuns   int            `json:"base_runs"`
	NewRuns    int            `json:"new_runs"`
	Confidence float64        `json:"confidence"`
	Tolerance  float64        `json:"tolerance"`
	Figures    []Change       `json:"figures"`
	Settings   []Difference   `json:"settings"`
	Notes      []string       `json:"notes"`
}

// Change is how one figure moved. Low and High bound New less Base, and are nil
// where its noise is not known.
type Change struct {
	Path    string   `json:"path"`
	Base    *float64 `json:"base"`
	New     *float64 `json:"new"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Outcome Outcome  `json:"outcome"`
	// Reason says why a figure was not compared.
	Reason string `json:"reason,omitempty"`

	format func(float64) string
}

// Outcome is what a change amounts to.
type Outcome string

// The outcomes. Same is any change within the noise or the tolerance.
const (
	Regressed   Outcome = "regressed"
	Improved    Outcome = "improved"
	Same        Outcome = "same"
	NotCompared Outcome = "not-compared"
)

// Runs compares two sides, each of one run or of repeats.
func Runs(base, next []*report.Report, tolerance float64) *Result {
	r := &Result{Format: 1, Confidence: confidence, Tolerance: tolerance, Reasons: []string{}, Figures: []Change{}, Notes: []string{}}
	base, next = r.distinct("base", base), r.distinct("new", next)
	r.BaseRuns, r.NewRuns, r.Settings = len(base), len(next), differences(base, next)
	all, compared := slices.Concat(base, next), false
	var regressions, suspicions []string
	for _, m := range slices.Concat(metrics, scriptMetrics(all)) {
		before, after := m.readAll(base), m.readAll(next)
		if before == nil && after == nil {
			continue
		}
		if m.zero != nil && !slices.ContainsFunc(base, func(run *report.Report) bool { return !m.zero(run) }) {
			before = slices.Repeat([]estimate{{freedom: manyDegrees}}, len(base))
		}
		change := m.judge(before, after, all, tolerance)
		if suspicion := m.suspect(change, before, next); suspicion != "" {
			suspicions = append(suspicions, suspicion)
		}
		r.Figures = append(r.Figures, change)
		compared = compared || change.Outcome != NotCompared
		if change.Outcome == Regressed {
			regressions = append(regressions, fmt.Sprintf("%s went from %s to %s", m.path, change.format(*change.Base), change.format(*change.New)))
		}
	}
	broken := breakages(base, next)
	doubts := slices.Concat(distrust("base", base), distrust("new", next))
	// Another machine's speed may be what broke it, but it is no pass.
	if len(broken) > 0 && incomparableClocks(slices.Concat(base, next)) != "" {
		doubts, broken = append(doubts, strings.Join(broken, ", and ")+", but the runs' timings cannot be compared"), nil
	}
	if !compared {
		doubts = append(doubts, "the two sides have no figure that can be compared")
	}
	switch {
	// A broken server leaves its bots in silence, so its run is seldom valid.
	case len(broken) > 0 || len(regressions) > 0 && len(doubts) == 0:
		r.Verdict, r.Reasons = report.Fail, slices.Concat(broken, regressions)
	case len(doubts)+len(suspicions) > 0:
		r.Verdict, r.Reasons = report.Inconclusive, slices.Concat(doubts, suspicions)
	default:
		r.Verdict = report.Pass
	}
	if slices.ContainsFunc(next, func(run *report.Report) bool { return run.Verdict == report.Fail && run.Capacity == nil }) {
		r.Notes = append(r.Notes, "a new run has the verdict fail in its own report; this comparison asks only whether it is worse than the base")
	}
	if slices.ContainsFunc(all, func(run *report.Report) bool { return run.ChangedByHand }) {
		r.Notes = append(r.Notes, "someone added bots or a stall from the dashboard during one of these runs")
	}
	return r
}

// distinct drops copies of a run, which would pass for repeats with no noise between them.
func (r *Result) distinct(side string, runs []*report.Report) (kept []*report.Report) {
	for _, run := range runs {
		if !slices.ContainsFunc(kept, func(other *report.Report) bool { return sameRun(run, other) }) {
			kept = append(kept, run)
		}
	}
	if copies := len(runs) - len(kept); copies > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("ignored %s on the %s side with exactly the same results as another; give each virtual run its own --seed", figure.Plural(copies, "run"), side))
	}
	return kept
}

// sameRun knows a live run, which has no digest, by its samples: no two share their timings.
func sameRun(a, b *report.Report) bool {
	if a.Digest != "" {
		return a.Digest == b.Digest
	}
	return len(a.Histograms) > 0 && a.Started.Equal(b.Started) && maps.Equal(a.Histograms, b.Histograms)
}

func distrust(side string, runs []*report.Report) (doubts []string) {
	for _, run := range runs {
		reasons := run.Validity.Reasons
		if !slices.Contains([]report.Verdict{report.Pass, report.Fail, report.Inconclusive}, run.Verdict) {
			reasons = []string{"its verdict is " + string(run.Verdict)}
		}
		if len(reasons) > 0 {
			doubts = append(doubts, fmt.Sprintf("a run on the %s side cannot be trusted: %s", side, reasons[0]))
		}
	}
	return slices.Compact(doubts)
}

// breakages are the failures that have no size, and that only the new side has.
func breakages(base, next []*report.Report) (broken []string) {
	for _, kind := range []struct {
		text string
		has  func(*report.Tick) bool
	}{
		{"the server now spirals", func(t *report.Tick) bool { return t.Spiral }},
		{"a callback is now disabled", hasDisabled},
	} {
		now := slices.ContainsFunc(next, func(run *report.Report) bool {
			return run.Verdict == report.Fail && run.Tick != nil && kind.has(run.Tick)
		})
		if now && !slices.ContainsFunc(base, func(run *report.Report) bool { return run.Tick == nil || kind.has(run.Tick) }) {
			broken = append(broken, kind.text)
		}
	}
	return broken
}

func hasDisabled(tick *report.Tick) bool {
	for _, failure := range tick.Failures {
		if failure.Disabled {
			return true
		}
	}
	return false
}

const needsRepeats = "noise not known; repeat both runs"

// suspect says why a figure that was not compared must not pass for one that held, or is empty.
func (m metric) suspect(c Change, base []estimate, next []*report.Report) string {
	if m.needed && c.New == nil && next[0].Capacity == nil {
		return "the new side did not measure " + m.path
	}
	if m.gross == 0 || c.Reason != needsRepeats {
		return ""
	}
	usual := *c.Base
	for _, e := range base {
		usual = max(usual, e.greatest)
	}
	if *c.New <= usual*m.gross+m.floor {
		return ""
	}
	return fmt.Sprintf("%s went from %s to %s, but these runs cannot show whether that is noise; compare two folders of three or more runs each", m.path, m.format(*c.Base), m.format(*c.New))
}

func (m metric) judge(base, next []estimate, runs []*report.Report, tolerance float64) Change {
	change := Change{Path: m.path, Base: mean(base), New: mean(next), Outcome: NotCompared, format: m.format}
	if base == nil || next == nil {
		change.Reason = "not measured in every run"
		return change
	}
	if m.clocked {
		if change.Reason = incomparableClocks(runs); change.Reason != "" {
			return change
		}
	}
	if slices.ContainsFunc(slices.Concat(base, next), func(e estimate) bool { return e.fewerThan > 0 }) {
		return judgeCeilings(change, base, next)
	}
	moved, noise := *change.New-*change.Base, halfWidth(base, next)
	if math.IsNaN(moved+noise) || math.IsInf(math.Abs(moved)+noise, 0) {
		change.Reason = needsRepeats
		return change
	}
	change.Low, change.High, change.Outcome = new(moved-noise), new(moved+noise), Same

	size, least := math.Abs(moved), max(tolerance**change.Base, m.floor)
	// One live run cannot show how a machine varies between runs, so the whole interval must clear the tolerance.
	if m.clocked && runs[0].Mode == report.Live && len(runs) == 2 {
		noise += least
	}
	lower := base
	if moved < 0 {
		lower = next
	}
	switch {
	case size <= noise || size <= least:
	case slices.ContainsFunc(lower, func(e estimate) bool { return e.atLeast }):
		change.Low, change.High, change.Outcome, change.Reason = nil, nil, NotCompared, "the lower figure is only a lower bound"
	case moved > 0 != m.higherIsBetter:
		change.Outcome = Regressed
	default:
		change.Outcome = Improved
	}
	return change
}

// judgeCeilings compares searches of which some failed at their --min. Such a change has a direction at most, and no size.
func judgeCeilings(change Change, base, next []estimate) Change {
	ceiling := slices.MaxFunc(slices.Concat(base, next), func(a, b estimate) int { return a.fewerThan - b.fewerThan }).fewerThan
	number := change.format
	change.Reason, change.format = "a search failed at its --min", func(value float64) string {
		if value == 0 {
			return "fewer than " + figure.Count(ceiling)
		}
		return number(value)
	}
	below := func(lower, higher []estimate) bool {
		return !slices.ContainsFunc(lower, func(e estimate) bool { return e.fewerThan == 0 }) &&
			!slices.ContainsFunc(higher, func(e estimate) bool { return e.value < float64(ceiling) })
	}
	if below(next, base) {
		change.Outcome = Regressed
	} else if below(base, next) {
		change.Outcome = Improved
	}
	return change
}

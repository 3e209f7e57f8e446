package report

import (
	"fmt"
	"slices"

	"simulate.example/simulate/internal/base/figure"
)

// Ungated says what a pass was not held to, such as "nothing was gated: the scenario
// sets no thresholds". It is empty for other verdicts, and if every threshold was judged.
func (r *Report) Ungated() string {
	if r.Verdict != Pass || r.Mode == Checked || r.Mode == "" {
		return ""
	}
	skipped := 0
	for _, t := range r.Thresholds {
		if t.Outcome == Skipped {
			skipped++
		}
	}
	switch {
	case len(r.Thresholds) == 0:
		return "nothing was gated: no thresholds are set"
	case skipped == len(r.Thresholds):
		return "nothing was gated: every threshold needs a live run"
	case skipped > 0:
		return fmt.Sprintf("%d of %s skipped in virtual time", skipped, figure.Plural(len(r.Thresholds), "threshold"))
	}
	return ""
}

// wantsWallClock reports whether a virtual run was left undecided by a figure that only a live run has.
func (r *Report) wantsWallClock() bool {
	return r.Verdict == Inconclusive && slices.ContainsFunc(r.Thresholds, func(t Threshold) bool {
		return t.Outcome == Undecided && r.Evaluate(t).Outcome == Skipped
	})
}

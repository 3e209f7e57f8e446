package view

import (
	"fmt"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// ProgressLine sums up a live view in one line, with no line break.
func ProgressLine(r *report.Report) string {
	p := r.Progress
	parts := []string{fmt.Sprintf("%s %.0fs", p.Phase, p.ElapsedS)}
	if p.Phase == report.Measuring || p.Phase == report.Done {
		parts[0] = fmt.Sprintf("%s %.0f/%ss", p.Phase, p.MeasuredS, figure.Number(p.DurationS))
	}
	parts = append(parts, fmt.Sprintf("bots %d/%d", r.Bots.Finished-r.Bots.Left, r.Bots.Requested-r.Bots.Left))
	if m := r.Mispredictions; m != nil && m.Rate != nil {
		parts = append(parts, "mispredicted "+figure.Percent(*m.Rate))
	}
	if t := r.Tick; t != nil && t.WorkMs != nil {
		parts = append(parts, "tick p99 "+figure.Or(t.WorkMs.P99, figure.Millis), "overruns "+figure.Or(t.Overruns, figure.Count))
	}
	if r.Queries != nil {
		parts = append(parts, "truncated "+figure.Count(r.Queries.Truncated))
	}
	if r.Tick != nil && r.Tick.Spiral {
		parts = append(parts, "SPIRAL")
	}
	if r.Validity.Starved {
		parts = append(parts, "GENERATOR STARVED")
	}
	return figure.Clean(strings.Join(parts, "  "))
}

package view

import (
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

var outcomes = map[report.Outcome]Cell{
	report.Held:      {Text: "✓", Tone: Good},
	report.Failed:    {Text: "✗", Tone: Bad},
	report.Undecided: {Text: "?", Tone: Doubt},
	report.Skipped:   {Text: "–", Tone: Faint},
}

// Thresholds lists each threshold with its value: the failed first, then the undecided.
func Thresholds(r *report.Report) Table {
	table := Table{Title: "Thresholds", Empty: "The scenario sets none.",
		Columns: []Column{words(""), words("threshold"), {"value", Numbers}, words("")}}
	order := []report.Outcome{report.Failed, report.Undecided, report.Held, report.Skipped}
	for _, t := range slices.SortedStableFunc(slices.Values(r.Thresholds), func(a, b report.Threshold) int {
		return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome)
	}) {
		value := optional(t.Value, func(float64) string { return t.ValueText() })
		if t.Reason == "not measured" {
			t.Reason = "" // The value says so.
		}
		mark := outcomes[t.Outcome]
		switch trusted := Decided(r) || r.Verdict == report.Running && !r.Validity.Starved; {
		case !trusted && t.Outcome == report.Held:
			mark, t.Reason = Cell{Text: "?", Tone: Faint}, "within its limit, but the run has no result"
		case !trusted && t.Outcome == report.Failed:
			mark, t.Reason = outcomes[report.Undecided], "past its limit, but the run has no result"
		case t.Outcome == report.Failed:
			value.Tone = Bad
		}
		table.Rows = append(table.Rows, []Cell{mark, text(t.Text), value, {Text: figure.Clean(t.Reason), Tone: Faint}})
	}
	return table
}

// Named is a figure or a spread of a report, with what people call it.
type Named struct{ Name, Path string }

// Spreads are those that a report can hold.
var Spreads = []Named{
	{"Misprediction distance", "mispredictions.distance"},
	{"Jump on screen", "mispredictions.jump"},
	{"Tick work", "tick.work_ms"},
	{"Tick lateness", "tick.late_ms"},
	{"Round trip", "network.rtt_ms"},
	{"Snapshot age", "network.snapshot_age_ms"},
	{"From input to effect", "network.inputs.delay_ms"},
	{"Input queue depth", "network.inputs.queue_depth"},
	{"Bot lag", "validity.bot_lag_ms"},
}

// Percentiles lists the percentiles of some spreads.
func Percentiles(r *report.Report, spreads ...Named) Table {
	table := Table{Title: "Percentiles", Columns: headed("", "p50", "p90", "p99", "max", "samples")}
	for _, spread := range spreads {
		row := []Cell{text(spread.Name)}
		for _, part := range []string{"p50", "p90", "p99", "max", "count"} {
			row = append(row, Figure(r, spread.Path+"."+part))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// Figures lists figures of the report, given as pairs of name and path.
func Figures(r *report.Report, title string, pairs ...string) Table {
	table := Table{Title: title, Columns: headed("", "")}
	for pair := range slices.Chunk(pairs, 2) {
		table.Rows = append(table.Rows, []Cell{text(pair[0]), Figure(r, pair[1])})
	}
	return table
}

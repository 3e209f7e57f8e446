package report

import (
	"fmt"
	"io"
	"strings"

	"simulate.example/simulate/internal/figure"
)

const (
	labelWidth = 14
	// A name in a table, and a sentence, are cut to these many characters.
	cellLength = 80
	lineLength = 1000
)

// WriteText writes the report for a terminal: the verdict first, and the next command last.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintln(&text, strings.TrimSpace(figure.Clean(strings.ToUpper(string(r.Verdict))+"  "+r.subject())))
	for _, reason := range r.Reasons {
		fmt.Fprintf(&text, "  %s\n", figure.Clip(reason, lineLength))
	}
	text.WriteString("\n")
	for _, s := range r.summary() {
		label := s.label
		for _, line := range s.textLines() {
			fmt.Fprintf(&text, "%-*s%s\n", labelWidth, label, line)
			label = ""
		}
	}
	fmt.Fprintf(&text, "\nNext: %s\n", r.NextCommand())
	_, err := io.WriteString(w, text.String())
	return err
}

func (s section) textLines() (lines []string) {
	for _, line := range s.lines {
		lines = append(lines, figure.Clip(line, lineLength))
	}
	return append(lines, figure.Table(s.rows, cellLength)...)
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// ProgressLine sums up a live view in one line, with no line break.
func (r *Report) ProgressLine() string {
	p := r.Progress
	parts := []string{fmt.Sprintf("%s %.0fs", p.Phase, p.ElapsedS)}
	if p.Phase == Measuring || p.Phase == Done {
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

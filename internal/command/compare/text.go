package compare

import (
	"fmt"
	"io"
	"math"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

const cellLength = 60

func (r *Result) headline() string {
	word := map[report.Verdict]string{report.Pass: "PASS  no regression", report.Fail: "FAIL  regression", report.Inconclusive: "INCONCLUSIVE"}[r.Verdict]
	return fmt.Sprintf("%s, %s against %s", word, figure.Plural(r.NewRuns, "new run"), figure.Plural(r.BaseRuns, "base run"))
}

// tables returns the figures and the settings that differ, each led by its header.
func (r *Result) tables() [][][]string {
	figures := [][]string{{"Figure", "Base", "New", "Change (" + figure.Percent(r.Confidence) + " interval)", "Outcome"}}
	for _, c := range r.Figures {
		outcome := string(c.Outcome)
		if c.Outcome == Regressed {
			outcome = strings.ToUpper(outcome)
		}
		figures = append(figures, []string{c.Path, figure.Or(c.Base, c.format), figure.Or(c.New, c.format), c.interval(), outcome})
	}
	settings := [][]string{{"Setting that differs", "Base", "New"}}
	for _, d := range r.Settings {
		settings = append(settings, []string{d.Key, d.Base, d.New})
	}
	var tables [][][]string
	for _, table := range [][][]string{figures, settings} {
		if len(table) > 1 {
			tables = append(tables, table)
		}
	}
	return tables
}

// interval is relative to the base, unless that is 0.
func (c Change) interval() string {
	if c.Low == nil {
		return c.Reason
	}
	signed := func(change float64) string {
		if *c.Base != 0 {
			return fmt.Sprintf("%+d%%", int64(math.Round(min(max(change / *c.Base, -1), 1e9)*100)))
		}
		if change < 0 {
			return "-" + c.format(math.Abs(change))
		}
		return "+" + c.format(change)
	}
	return fmt.Sprintf("%s (%s to %s)", signed(*c.New-*c.Base), signed(*c.Low), signed(*c.High))
}

// WriteText writes the comparison for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintln(&text, r.headline())
	for _, reason := range r.Reasons {
		fmt.Fprintf(&text, "  %s\n", figure.Clean(reason))
	}
	for _, table := range r.tables() {
		text.WriteString("\n" + aligned(table))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "\nNote: %s\n", note)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteMarkdown writes the comparison for a pull request.
func (r *Result) WriteMarkdown(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s\n", strings.Replace(r.headline(), "  ", ": ", 1))
	for _, reason := range r.Reasons {
		fmt.Fprintf(&text, "\n- %s\n", figure.Markdown(reason))
	}
	for _, table := range r.tables() {
		text.WriteString("\n")
		for i, row := range table {
			for _, cell := range row {
				fmt.Fprintf(&text, "| %s ", figure.Markdown(figure.Clip(cell, cellLength)))
			}
			text.WriteString("|\n")
			if i == 0 {
				text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "\nNote: %s\n", note)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func aligned(rows [][]string) string {
	var text strings.Builder
	for _, line := range figure.Table(rows, cellLength) {
		fmt.Fprintln(&text, line)
	}
	return text.String()
}

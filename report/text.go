package report

import (
	"fmt"
	"io"
	"strings"

	"simulate.example/simulate/internal/base/figure"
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
	fmt.Fprintf(&text, "\n%s\nNext: %s\n", r.summary().text(), r.nextCommand())
	_, err := io.WriteString(w, text.String())
	return err
}

func (sections summary) text() string {
	var text strings.Builder
	for _, s := range sections {
		label := s.label
		for _, line := range s.textLines() {
			fmt.Fprintf(&text, "%-*s%s\n", labelWidth, label, line)
			label = ""
		}
	}
	return text.String()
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

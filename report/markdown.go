package report

import (
	"fmt"
	"io"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

// WriteMarkdown writes what the text report says, for a pull request or a job summary.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s: %s\n\n", figure.Markdown(strings.ToUpper(string(r.Verdict))), figure.Markdown(r.subject()))
	writeList(&text, r.Reasons)
	for _, s := range r.summary() {
		fmt.Fprintf(&text, "### %s\n\n", s.label)
		writeList(&text, s.lines)
		if len(s.rows) == 0 {
			continue
		}
		fmt.Fprintf(&text, "| %s |\n|%s\n", strings.Join(s.header, " | "), strings.Repeat("---|", len(s.header)))
		for _, row := range s.rows {
			fmt.Fprintf(&text, "| %s |\n", strings.Join(mapped(row, figure.Markdown), " | "))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "Next:\n\n    %s\n", r.nextCommand())
	_, err := io.WriteString(w, text.String())
	return err
}

func writeList(text *strings.Builder, lines []string) {
	for _, line := range lines {
		fmt.Fprintf(text, "- %s\n", figure.Markdown(figure.Clip(line, lineLength)))
	}
	if len(lines) > 0 {
		text.WriteString("\n")
	}
}

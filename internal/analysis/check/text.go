package check

import (
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Text writes a finding for a terminal or a test log: what, where, and how to mend it.
func Text(f report.Finding) string {
	kind := f.Kind
	if f.Allowed {
		kind += " (allowed)"
	}
	lines := strings.Split(kind+": "+strings.ReplaceAll(f.Message, "\n", "\n    "), "\n")
	if f.Location != nil {
		lines = append(lines, "  at "+*f.Location)
	}
	for line := range strings.Lines(f.Stack) {
		lines = append(lines, "    "+strings.TrimRight(line, "\r\n"))
	}
	if f.Fix != "" {
		lines = append(lines, "  fix: "+f.Fix)
	}
	for i, line := range lines {
		lines[i] = figure.Clean(line)
	}
	return strings.Join(lines, "\n")
}

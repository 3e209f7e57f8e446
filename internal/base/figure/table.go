package figure

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Table lines up rows in columns, and returns a line for each, with no line
// break. Every cell is cleaned, and cut to some characters unless most is 0.
func Table(rows [][]string, most int) (lines []string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = Clean(cell); most > 0 {
				cells[i] = Clip(cell, most)
			}
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // A Builder cannot fail.
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

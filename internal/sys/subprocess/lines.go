package subprocess

import (
	"bytes"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

// Lines takes the printing of a world in this process, and treats it as a child's.
type Lines struct {
	Printer *Printer

	open []byte
	last []string
}

func (l *Lines) Write(text []byte) (int, error) {
	for part := range bytes.Lines(text) {
		part, ends := bytes.CutSuffix(part, []byte("\n"))
		if l.open = append(l.open, part[:min(len(part), maxLineBytes-len(l.open))]...); ends {
			line := figure.CleanLines(string(l.open))
			l.Printer.print(line)
			l.open, l.last = l.open[:0], append(l.last[max(0, len(l.last)+1-lastLines):], line)
		}
	}
	return len(text), nil
}

// Last returns the latest lines.
func (l *Lines) Last() string {
	return strings.TrimSpace(strings.Join(l.last, "\n") + "\n" + figure.CleanLines(string(l.open)))
}

package subprocess

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"simulate.example/simulate/internal/base/figure"
)

// Limits on what is kept of a child's printing.
const (
	maxLines     = 200
	maxLineBytes = 1000
	lastLines    = 12
)

// Printer passes on the first lines that any number of children print.
type Printer struct {
	To io.Writer
	// Name says whose lines they are. The default is "world".
	Name string

	mutex sync.Mutex
	lines int
}

func (p *Printer) print(line string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	name := cmp.Or(p.Name, "world")
	if p.lines++; p.lines <= maxLines {
		fmt.Fprintln(p.To, name+":", line)
	} else if p.lines == maxLines+1 {
		fmt.Fprintf(p.To, "The %s has printed %d lines; the rest is not shown.\n", name, maxLines)
	}
}

// output drains one child's printing, so that printing never blocks it.
type output struct {
	pipe    *os.File
	drained chan struct{}
	last    []string
}

func follow(pipe *os.File, printer *Printer, kept int) *output {
	o := &output{pipe: pipe, drained: make(chan struct{})}
	go func() {
		defer close(o.drained)
		lines := bufio.NewReaderSize(pipe, maxLineBytes)
		for continued := false; ; {
			start, cut, err := lines.ReadLine()
			if err != nil {
				return
			}
			if !continued {
				line := figure.CleanLines(string(start))
				printer.print(line)
				o.last = append(o.last[max(0, len(o.last)+1-kept):], line)
			}
			continued = cut
		}
	}()
	return o
}

// finish returns the last lines of a child that has exited.
func (o *output) finish() string {
	select {
	case <-o.drained:
	case <-time.After(grace): // a process that left the group holds the pipe
	}
	closeAll(o.pipe)
	<-o.drained
	return strings.TrimSpace(strings.Join(o.last, "\n"))
}

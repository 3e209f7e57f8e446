package analyze

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"simulate.example/simulate/internal/base/figure"
)

const (
	maxLineBytes = 64 << 10
	maxBodies    = 65536
	// A step is held back until the trace is this far past it, since a replay writes steps again.
	maxDisorder = 128
	// maxHeldLines releases steps sooner in a trace with very many bodies.
	maxHeldLines = 1 << 18
)

// frame is the lines of one step, by body.
type frame struct {
	step  int64
	lines map[string]*line
}

// reader turns a trace into frames in order of step.
type reader struct {
	name    string
	scanner *bufio.Scanner
	columns *columns
	// mayRevise lets a body's step be written again with other values. The first line counts.
	mayRevise bool

	number    int
	held      []frame
	heldLines int
	// passed is the last step handed out, if started.
	passed         int64
	started, ended bool
	lines, repeats int64
}

func newReader(file File, columns *columns, mayRevise bool) *reader {
	scanner := bufio.NewScanner(transform.NewReader(file.Content, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLineBytes)
	return &reader{name: file.Name, scanner: scanner, columns: columns, mayRevise: mayRevise}
}

// next returns the earliest step not yet handed out, or nil at the end.
func (r *reader) next(ctx context.Context) (*frame, error) {
	for !r.ended && !r.ripe() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := r.scan(); err != nil {
			return nil, r.at(r.number, err)
		}
	}
	if len(r.held) == 0 {
		return nil, nil
	}
	first := r.held[0]
	r.held = slices.Delete(r.held, 0, 1)
	r.heldLines -= len(first.lines)
	r.passed, r.started = first.step, true
	return &first, nil
}

// ripe counts the steps that are present and not their numbers, so a gap in a trace releases nothing early.
func (r *reader) ripe() bool {
	return len(r.held) > maxDisorder+1 || r.heldLines > maxHeldLines
}

func (r *reader) scan() error {
	r.number++
	if !r.scanner.Scan() {
		r.ended = true
		if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("the line is over %d KiB; write one JSON object on each line", maxLineBytes>>10)
		}
		return r.scanner.Err()
	}
	text := bytes.TrimSpace(r.scanner.Bytes())
	if len(text) == 0 {
		return nil
	}
	l, err := r.columns.parse(text)
	if err != nil {
		return err
	}
	l.number = r.number
	return r.hold(l)
}

func (r *reader) hold(l *line) error {
	if r.started && l.step <= r.passed {
		return fmt.Errorf("step %d comes after step %d; sort the file by step, as `jq -sc 'sort_by(.step)[]'` does", l.step, r.held[len(r.held)-1].step)
	}
	i, found := slices.BinarySearchFunc(r.held, l.step, func(f frame, step int64) int { return cmp.Compare(f.step, step) })
	if !found {
		r.held = slices.Insert(r.held, i, frame{l.step, map[string]*line{}})
	}
	lines := r.held[i].lines
	switch first := lines[l.body]; {
	case first == nil && len(lines) == maxBodies:
		return fmt.Errorf("step %d has over %s bodies; split the trace", l.step, figure.Count(maxBodies))
	case first == nil:
		lines[l.body] = l
		r.heldLines++
		r.lines++
	case r.mayRevise || first.has == l.has && slices.Equal(first.values, l.values):
		r.repeats++
	default:
		return fmt.Errorf("body %q at step %d differs from line %d; the server's trace may give a body only one value at each step, so check that it is the second file", l.body, l.step, first.number)
	}
	return nil
}

func (r *reader) at(number int, err error) error {
	return fmt.Errorf("%s:%d: %w", figure.Clean(r.name), number, err)
}

// File is a trace, and what to call it.
type File struct {
	Name    string
	Content io.Reader
}

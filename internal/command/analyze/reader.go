package analyze

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"simulate.example/simulate/internal/base/figure"
)

const maxLineBytes = 64 << 10

// File is a trace, and what to call it.
type File struct {
	Name    string
	Content io.Reader
}

// trace is what is known of a file once it has been read.
type trace struct {
	name string
	// key is what its lines are numbered by, and least and greatest their first and last numbers.
	key             string
	least, greatest int64
	lines           int64
	firstLine       int
}

// acknowledged reports whether the lines are numbered by each player's own inputs.
func (t *trace) acknowledged() bool { return t.key != "" && t.key != "step" }

func (t *trace) at(number int, err error) error {
	return fmt.Errorf("%s:%d: %w", figure.Clean(t.name), number, err)
}

// read hands over each line of JSON lines or CSV. The first that is not blank says which it is.
func (t *trace) read(ctx context.Context, content io.Reader, columns *columns, add func(*line) error) error {
	scanner := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLineBytes)
	scanner.Split(splitLines)
	var parse func([]byte) (*line, error)
	sheet, number, begun := sheet{columns: columns}, 1, 1
	for ; scanner.Scan(); number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		text := bytes.TrimSpace(scanner.Bytes())
		if len(text) == 0 {
			continue
		}
		if parse == nil {
			// A row's tabs count, so it is not trimmed.
			if parse = func([]byte) (*line, error) { return sheet.parse(scanner.Bytes()) }; text[0] == '{' || text[0] == '[' {
				parse = columns.parse
			}
		}
		if !sheet.unfinished() {
			begun = number
		}
		l, err := parse(text)
		if l != nil {
			t.count(l, begun, columns.key)
			err = add(l)
		}
		if err != nil {
			return t.at(begun, err)
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return t.at(number, fmt.Errorf("the line is over %d KiB; write one JSON object or one row on each line", maxLineBytes>>10))
	} else if err != nil {
		return t.at(number, err)
	}
	if err := sheet.end(); err != nil {
		return t.at(begun, err)
	}
	return nil
}

func (t *trace) count(l *line, number int, key string) {
	if l.number = number; t.lines == 0 {
		t.key, t.firstLine, t.least, t.greatest = key, number, l.step, l.step
	}
	t.lines, t.least, t.greatest = t.lines+1, min(t.least, l.step), max(t.greatest, l.step)
}

// splitLines ends a line at LF, CRLF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 || data[end] == '\n' || bytes.HasPrefix(data[end:], []byte("\r\n")):
		return bufio.ScanLines(data, atEOF)
	case end == len(data)-1 && !atEOF:
		return 0, nil, nil
	}
	return end + 1, data[:end], nil
}

package analyze

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"os"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/layout"
)

const (
	maxBodies    = 65536
	maxBodyLines = 1 << 22
	// heldBytes of lines stay in memory, and the rest wait in a temporary file.
	heldBytes = 32 << 20
)

// store sorts lines by body. Each player may number its own steps, so a file has no order that suits them all.
type store struct {
	// bodies has the client's lines and then the server's.
	bodies map[string]*[2]pile
	held   int
	// limit replaces heldBytes in tests.
	limit int
	file  *os.File
	size  int64
}

// pile is one side's lines of one body: first those in the file, then those in memory.
type pile struct {
	stored []extent
	held   []byte
	lines  int
}

type extent struct{ at, size int64 }

func (s *store) addClient(l *line) error {
	if s.bodies == nil {
		s.bodies = map[string]*[2]pile{}
	}
	if s.bodies[l.body] == nil {
		if len(s.bodies) == maxBodies {
			return fmt.Errorf("the trace has over %s bodies; split it", figure.Count(maxBodies))
		}
		s.bodies[l.body] = new([2]pile)
	}
	return s.add(&s.bodies[l.body][0], l)
}

// addServer lets go of the bodies that the client never predicted.
func (s *store) addServer(l *line) error {
	if piles := s.bodies[l.body]; piles != nil {
		return s.add(&piles[1], l)
	}
	return nil
}

func (s *store) add(p *pile, l *line) error {
	if p.lines++; p.lines > maxBodyLines {
		return fmt.Errorf("body %q has over %s lines; split the trace", l.body, figure.Count(maxBodyLines))
	}
	s.held -= len(p.held)
	p.held = l.appendTo(p.held)
	if s.held += len(p.held); s.held < cmp.Or(s.limit, heldBytes) {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("a trace this long needs a temporary file: %w; set TMPDIR to a folder with room", err)
	}
	return nil
}

func (s *store) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "simulate-trace-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // where an open file can be removed, not even a kill leaves it behind
	}
	for _, piles := range s.bodies {
		for side := range piles {
			p := &piles[side]
			if len(p.held) == 0 {
				continue
			}
			if _, err := s.file.Write(p.held); err != nil {
				return err
			}
			p.stored = append(p.stored, extent{s.size, int64(len(p.held))})
			s.size, p.held = s.size+int64(len(p.held)), nil
		}
	}
	s.held = 0
	return nil
}

// take returns a body's lines in the order that they were added, and forgets them.
func (s *store) take(body string) (client, server []*line, err error) {
	var sides [2][]*line
	for side, p := range s.bodies[body] {
		for _, e := range p.stored {
			data := make([]byte, e.size)
			if _, err := s.file.ReadAt(data, e.at); err != nil {
				return nil, nil, err
			}
			sides[side] = appendLines(sides[side], body, data)
		}
		sides[side] = appendLines(sides[side], body, p.held)
	}
	delete(s.bodies, body)
	return sides[0], sides[1], nil
}

func (s *store) close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // nothing more is read from it
	}
}

func (l *line) appendTo(data []byte) []byte {
	flags := uint64(len(l.intents)) << 1
	if l.corrected {
		flags |= 1
	}
	for _, word := range [...]uint64{uint64(l.number), uint64(l.step), l.has, l.input, flags} {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	for column := range each(l.has) {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(l.values[column]))
	}
	for _, value := range l.intents {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(value))
	}
	return data
}

func appendLines(lines []*line, body string, data []byte) []*line {
	next := func() (word uint64) {
		word, data = binary.LittleEndian.Uint64(data), data[8:]
		return word
	}
	for len(data) > 0 {
		l := &line{body: body, number: int(next()), step: int64(next()), has: next(), input: next()}
		flags := next()
		l.corrected, l.values = flags&1 == 1, make([]float64, max(layout.PoseChannels, bits.Len64(l.has)))
		for column := range each(l.has) {
			l.values[column] = math.Float64frombits(next())
		}
		for range flags >> 1 {
			l.intents = append(l.intents, math.Float64frombits(next()))
		}
		lines = append(lines, l)
	}
	return lines
}

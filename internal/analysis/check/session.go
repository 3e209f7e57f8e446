package check

import (
	"context"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// batch is about how many bodies are read between collects.
const batch = 512

// session batches the calls to one host, and the comparisons that wait on them.
// After an error or a difference it is stopped, and trials run out quickly.
type session struct {
	ctx  context.Context
	host engine.Host
	dt   float64
	beat func()

	waiting []func() *difference
	reads   int
	found   *difference
	err     error
}

func (s *session) stopped() bool { return s.found != nil || s.err != nil }

// compare queues a comparison of frames that are still being read.
func (s *session) compare(comparison func() *difference) {
	s.waiting = append(s.waiting, comparison)
	if s.reads >= batch {
		s.collect()
	}
}

func (s *session) collect() {
	if s.err == nil {
		s.err = s.host.Collect()
	}
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	for _, comparison := range s.waiting {
		if !s.stopped() {
			s.found = comparison()
		}
	}
	s.waiting, s.reads = s.waiting[:0], 0
}

// finish ends a trial, and returns its first difference or nil.
func (s *session) finish() *difference {
	s.collect()
	found := s.found
	s.found = nil
	return found
}

// build is one world with a scene's bodies in it. A body's slot is its place in the scene.
type build struct {
	*session
	scene *scene
	world engine.World
	// slots are the physical bodies in creation order, and rows what the world has for them.
	slots []int
	rows  [][]float64
}

// start builds a scene's world as it was before the first step.
func (s *session) start(sc *scene, side world.Side) *build {
	return s.open(sc, side, sc.rows[0], sc.slots())
}

// open builds a world, and makes its bodies from rows in the order of slots.
func (s *session) open(sc *scene, side world.Side, rows [][]float64, slots []int) *build {
	b := &build{s, sc, s.host.Open(engine.Options{Side: side, Audit: true}), slots, slices.Clone(rows)}
	s.beat()
	for _, slot := range slots {
		b.world.Create(slot, sc.bodies[slot].collection, sc.bodies[slot].id, rows[slot])
	}
	return b
}

// tick is a step as the server takes it.
func (b *build) tick(step int, rows [][]float64) {
	b.world.Update(b.dt)
	b.replay(step, rows)
}

// replay is a step without the once-per-tick hook.
func (b *build) replay(step int, rows [][]float64) {
	for _, slot := range b.slots {
		// A recording shares a row between the steps in which it does not change.
		if row := rows[slot]; &row[0] != &b.rows[slot][0] {
			b.rows[slot] = row
			b.world.SetRow(slot, row)
		}
	}
	b.world.Step(int64(step), b.dt)
	b.beat()
}

// read returns a frame that the next collect fills.
func (b *build) read() frame {
	f := b.scene.newFrame()
	for _, slot := range b.slots {
		b.world.Read(slot, f[slot])
	}
	b.reads += max(len(f), players)
	return f
}

// write puts every body where a frame has it.
func (b *build) write(f frame) {
	for _, slot := range b.slots {
		b.world.Write(slot, filled(f[slot]))
	}
}

// expect holds the world against the recording.
func (b *build) expect(step int, same judge) {
	got := b.read()
	b.compare(func() *difference { return b.scene.differ(step, got, b.scene.frames[step], same) })
}

// close removes the bodies first, as a room does when its players leave.
func (b *build) close() {
	for _, slot := range b.slots {
		b.world.Remove(slot)
	}
	b.world.Close()
}

// filled returns a vector with the channels that readPose skipped at rest.
func filled(vector layout.Vector) layout.Vector {
	if !slices.Contains(vector, engine.Unfilled) {
		return vector
	}
	vector = slices.Clone(vector)
	for entry, value := range vector {
		if value == engine.Unfilled && entry == layout.QW {
			vector[entry] = 1
		} else if value == engine.Unfilled {
			vector[entry] = 0
		}
	}
	return vector
}

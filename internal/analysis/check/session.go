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
	// inspects opens worlds whose variables can be listed, in place of audited ones.
	inspects bool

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
	side  world.Side
	// order is the physical bodies in creation order, and slots those of them that are present.
	order, slots []int
	// rows are what the world has for them.
	rows [][]float64
	// proxies marks the slots that are put in their recorded places, and not simulated.
	proxies []bool
	spawns  buildSpawns
}

// start builds a scene's world as it was before the first step.
func (s *session) start(sc *scene, side world.Side) *build {
	return s.open(sc, side, sc.rows[0], sc.slots())
}

// open builds a world, and makes its bodies from rows in the order of slots.
func (s *session) open(sc *scene, side world.Side, rows [][]float64, slots []int) *build {
	options := engine.Options{Side: side, Audit: !s.inspects, Inspect: s.inspects, QueryCap: sc.queryCap}
	b := &build{session: s, scene: sc, world: s.host.Open(options), side: side, order: slots, rows: slices.Clone(rows)}
	s.beat()
	for _, slot := range slots {
		if rows[slot] != nil {
			b.slots = append(b.slots, slot)
			b.world.Create(slot, sc.bodies[slot].collection, sc.bodies[slot].id, rows[slot])
		}
	}
	return b
}

// startAt builds a scene's world, and plays it to the end of a step.
func (s *session) startAt(sc *scene, step int) *build {
	b := s.start(sc, world.Server)
	b.tickThrough(1, step)
	return b
}

// rebuild makes a world from the rows of a step, as a wake or a late joiner does.
func (s *session) rebuild(sc *scene, side world.Side, step int, slots []int) *build {
	return s.open(sc, side, sc.rowsAfter(step), slots)
}

// rowsAfter returns the rows as a step left them, unrounded.
func (s *scene) rowsAfter(step int) [][]float64 {
	rows := make([][]float64, len(s.bodies))
	for i, b := range s.bodies {
		if rows[i] = slices.Clone(s.rows[step][i]); rows[i] != nil {
			for _, binding := range b.collection.Bindings {
				rows[i][binding.Field] = s.frames[step][i][binding.Entry]
			}
		}
	}
	return rows
}

func (b *build) tickThrough(first, last int) {
	for step := first; step <= last; step++ {
		b.tick(step, b.scene.rows[step])
	}
}

// tick is a step as the server takes it.
func (b *build) tick(step int, rows [][]float64) {
	b.world.Update(b.dt)
	b.replay(step, rows)
}

// replay is a step without the once-per-tick hook.
func (b *build) replay(step int, rows [][]float64) {
	if cue := b.scene.cues[step]; cue != nil {
		b.follow(cue, rows)
	}
	if b.proxies != nil {
		b.placeProxies(step)
	}
	for _, slot := range b.slots {
		// A recording shares a row between the steps in which it does not change.
		if row := rows[slot]; &row[0] != &b.rows[slot][0] {
			b.rows[slot] = row
			b.world.SetRow(slot, row)
		}
	}
	b.placeSpawns(step)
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
	b.spawns.written = true
	for _, slot := range b.slots {
		b.world.Write(slot, filled(f[slot]))
	}
}

// expect holds the world against the recording.
func (b *build) expect(step int, same judge) {
	if step < b.scene.first {
		return
	}
	got := b.read()
	b.compare(func() *difference { return b.scene.differ(step, got, b.scene.frames[step], same) })
	b.expectSpawns(step, 0, false, same)
}

// close removes the bodies first, as a room does when its players leave.
func (b *build) close() {
	for _, slot := range b.slots {
		b.world.Remove(slot)
	}
	for _, s := range b.spawns.present {
		b.world.Remove(s.slot)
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

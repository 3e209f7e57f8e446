package check

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// mostSpawns may be in a scene at once. It leaves out the rows that are asked for beyond that.
const mostSpawns = 256

// spawnRecording is how the rows of spawnable collections came and went in a scene. Every build
// gets them as recorded, so that no step waits for the last, and what it asks for is compared.
type spawnRecording struct {
	// rows have the slots that follow those of the scene's bodies.
	rows []*spawned
	// left[s] are the rows that step s left, and asked[s] what it asked for.
	left  [][]*spawned
	asked []engine.Spawns
}

type spawned struct {
	rowName
	slot int
	row  []float64
	// vectors are by step, from madeAt up to removedAt.
	madeAt, removedAt int
	vectors           []layout.Vector
}

// rowName names a row that is not among a scene's bodies.
type rowName struct {
	collection *layout.Collection
	id         string
}

func (s *spawned) at(step int) layout.Vector { return s.vectors[step-s.madeAt] }

func (s *spawned) outlives(step int) bool { return s.madeAt <= step && step < s.removedAt }

// buildSpawns are the rows of spawnable collections that a build has.
type buildSpawns struct {
	// present are those that the step from left.
	present []*spawned
	from    int
	// written says that the build has been put back since its last step.
	written bool
}

func (s *scene) rowInSlot(slot int) (*layout.Collection, string) {
	if slot < len(s.bodies) {
		return s.bodies[slot].collection, s.bodies[slot].id
	}
	if slot -= len(s.bodies); slot < len(s.spawns.rows) {
		return s.spawns.rows[slot].collection, s.spawns.rows[slot].id
	}
	return nil, ""
}

func (s *scene) addSpawned(collection *layout.Collection, id string, row []float64, step int) *spawned {
	made := &spawned{rowName{collection, id}, len(s.bodies) + len(s.spawns.rows), row, step, math.MaxInt, []layout.Vector{collection.NewVector(row)}}
	s.spawns.rows = append(s.spawns.rows, made)
	return made
}

// recordSpawns notes how a step left the spawnable rows, and which it made and removed.
func (c *checker) recordSpawns(b *build, step int) {
	if !c.game.Layout.Spawns || c.err != nil {
		return
	}
	sc, asked := b.scene, &engine.Spawns{}
	left := slices.Clone(b.spawns.present)
	if step == 0 {
		left = c.castSpawnable(sc)
	} else {
		var vectors []layout.Vector
		vectors, asked = b.readSpawns()
		c.collect()
		for i, s := range left {
			if s.vectors = append(s.vectors, vectors[i]); c.err == nil {
				c.err = engine.CheckFinite(int64(step), s.collection, s.id, vectors[i])
			}
			c.inspectSpawned(sc, s, step)
		}
	}
	if c.err == nil {
		c.err = asked.Resolve(int64(step), sc.rowInSlot)
	}
	for _, s := range left {
		if slices.Contains(asked.Removed, s.slot) {
			s.removedAt = step
		}
	}
	left = slices.DeleteFunc(left, func(s *spawned) bool { return !s.outlives(step) })
	for _, spawn := range asked.Added {
		if len(left) < mostSpawns {
			left = append(left, sc.addSpawned(spawn.Collection, spawn.ID, spawn.Row, step))
		}
	}
	sc.spawns.left, sc.spawns.asked = append(sc.spawns.left, left), append(sc.spawns.asked, *asked)
}

func (c *checker) inspectSpawned(sc *scene, s *spawned, step int) {
	c.noteOverflows(s.collection, s.id, step, s.at(step))
	for _, binding := range s.collection.Bindings {
		if c.unfilled == nil && s.at(step)[binding.Entry] == engine.Unfilled {
			c.unfilled = &difference{scene: sc, step: step, spawned: s.rowName, entry: binding.Entry}
		}
	}
}

// castSpawnable makes the rows that a room opens with.
func (c *checker) castSpawnable(sc *scene) (rows []*spawned) {
	for _, collection := range c.game.Layout.Collections {
		for n := 0; collection.Spawnable && n < min(collection.Count, mostRows); n++ {
			rows = append(rows, sc.addSpawned(collection, strconv.Itoa(n), collection.NewRow(rng.New(seed, n, sc.name+"/spawn/"+collection.Name)), 0))
		}
	}
	return rows
}

// placeSpawns gives a build the rows that a step began with. Past the recording's end it keeps those it has.
func (b *build) placeSpawns(step int) {
	if step > len(b.scene.spawns.left) {
		return
	}
	state, wanted := &b.spawns, b.scene.spawns.left[step-1]
	for _, s := range state.present {
		if !s.outlives(step - 1) {
			b.world.Remove(s.slot)
		}
	}
	for _, s := range wanted {
		if len(state.present) == 0 || !s.outlives(state.from) {
			row := slices.Clone(s.row)
			for _, binding := range s.collection.Bindings {
				row[binding.Field] = s.at(step - 1)[binding.Entry]
			}
			b.world.Create(s.slot, s.collection, s.id, row)
		}
		if state.written {
			b.world.Write(s.slot, filled(s.at(step-1)))
		}
	}
	state.present, state.from, state.written = wanted, step-1, false
}

func (b *build) readSpawns() (vectors []layout.Vector, asked *engine.Spawns) {
	for i, s := range b.spawns.present {
		vectors = append(vectors, make(layout.Vector, s.collection.Width()))
		b.world.Read(s.slot, vectors[i])
	}
	asked = &engine.Spawns{}
	b.world.ReadSpawns(asked)
	b.reads += len(vectors)
	return vectors, asked
}

// expectSpawns holds the spawnable rows, and what the step asked for, against the recording.
func (b *build) expectSpawns(step, restored int, fresh bool, same judge) {
	if step == 0 || step >= len(b.scene.spawns.asked) {
		return
	}
	sc, present := b.scene, b.spawns.present
	vectors, asked := b.readSpawns()
	b.compare(func() (d *difference) {
		for i, s := range present {
			if d == nil {
				d = s.differ(vectors[i], s.at(step), same)
			}
		}
		if err := asked.Resolve(int64(step), sc.rowInSlot); err != nil {
			b.err = err
			return nil
		}
		if d == nil {
			d = sc.differInRemovals(asked.Removed, sc.spawns.asked[step].Removed)
		}
		if d == nil {
			d = differInAdditions(b.predictable(asked.Added), b.predictable(sc.spawns.asked[step].Added), same)
		}
		if d != nil {
			d.scene, d.step, d.restored, d.fresh = sc, step, restored, fresh
		}
		return d
	})
}

// predictable leaves out, in a client's build, the rows that no client predicts.
func (b *build) predictable(added []engine.Spawn) []engine.Spawn {
	return slices.DeleteFunc(slices.Clone(added), func(s engine.Spawn) bool { return b.side == world.Client && s.Player == "" })
}

func (n rowName) differ(got, want layout.Vector, same judge) *difference {
	if entry := same(n.collection, got, want); entry >= 0 {
		return &difference{spawned: n, entry: entry, got: got[entry], want: want[entry]}
	}
	return nil
}

func (s *scene) differInRemovals(got, want []int) *difference {
	for _, slot := range slices.Concat(got, want) {
		var name rowName
		switch name.collection, name.id = s.rowInSlot(slot); {
		case !slices.Contains(want, slot):
			return &difference{spawned: name, event: "was removed, where the first build kept it,"}
		case !slices.Contains(got, slot):
			return &difference{spawned: name, event: "was kept, where the first build removed it,"}
		}
	}
	return nil
}

func differInAdditions(got, want []engine.Spawn, same judge) *difference {
	for _, spawn := range slices.Concat(got, want) {
		name := rowName{spawn.Collection, spawn.ID}
		named := func(s engine.Spawn) bool { return rowName{s.Collection, s.ID} == name }
		ours, theirs := slices.IndexFunc(got, named), slices.IndexFunc(want, named)
		switch {
		case theirs < 0:
			return &difference{spawned: name, event: "was made, where the first build made none,"}
		case ours < 0:
			return &difference{spawned: name, event: "was not made, where the first build made it,"}
		}
		c, row, recorded := name.collection, got[ours].Row, want[theirs].Row
		if d := name.differ(c.NewVector(row), c.NewVector(recorded), same); d != nil {
			return d
		}
		for field, value := range row {
			if value != recorded[field] && !slices.ContainsFunc(c.Bindings, func(b layout.Binding) bool { return b.Field == field }) {
				return &difference{spawned: name, event: fmt.Sprintf("was made with %s %v instead of %v", c.Fields[field].Name, value, recorded[field])}
			}
		}
	}
	return nil
}

// cost is how many steps of a row there are in the first steps of a scene.
func (r *spawnRecording) cost(steps int) (total int) {
	for _, left := range r.left[:min(steps, len(r.left))] {
		total += 1 + len(left)
	}
	return total
}

// noteIdleSpawns says when a clean result says nothing of a spawnable collection.
func (c *checker) noteIdleSpawns() {
	for _, collection := range c.game.Layout.Collections {
		has := func(sc *scene) bool {
			return slices.ContainsFunc(sc.spawns.rows, func(s *spawned) bool { return s.collection == collection })
		}
		if collection.Spawnable && !slices.ContainsFunc(c.scenes, has) {
			c.note("No step made a row of %s, so those were not put to the test. See that the behavior sets the intent that makes them.", collection.Name)
		}
	}
}

// hash covers each row's name, and its mapped channels and state at every step of its life.
func (r *spawnRecording) hash(sum io.Writer) {
	for _, s := range r.rows {
		bytes := []byte(engine.BodyName(s.collection.Name, s.id))
		for _, vector := range s.vectors {
			for _, binding := range s.collection.Bindings {
				bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(vector[binding.Entry]+0))
			}
		}
		_, _ = sum.Write(bytes) // a hash takes any bytes
	}
}

package check

import (
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Play is what one room did to its world, from its opening.
type Play struct {
	Journal []byte
	// From is the step at which the trials begin. Those before it only lead there.
	From int
}

// cue is what a room did before a step, beside steering.
type cue struct {
	// recasts says that bodies came or went.
	recasts  bool
	settings *world.Settings
	writes   []write
}

type write struct {
	slot   int
	vector layout.Vector
}

// playedScene turns a play into a scene, which is yet to be recorded. No room code runs in the
// trials, so a scene is recorded anew: it then differs from no build through what that code did.
func playedScene(g *game.Game, play Play) (*scene, error) {
	sc := &scene{name: "hunted", cues: map[int]*cue{}, queryCap: g.Scenario.Server.QueryCap, rows: [][][]float64{nil}}
	slots := map[*journal.Body]int{}
	var rows [][]float64
	var settings *world.Settings
	next := func() *cue {
		if sc.cues[len(sc.rows)] == nil {
			sc.cues[len(sc.rows)] = &cue{}
		}
		return sc.cues[len(sc.rows)]
	}
	err := journal.NewReader(g.Layout).Read(play.Journal, func(call *journal.Call) error {
		switch slot := slots[call.Body]; call.Kind {
		case journal.Create:
			row := slices.Clone(call.Body.Row)
			slots[call.Body], next().recasts = len(sc.bodies), true
			sc.bodies, rows = append(sc.bodies, body{collection: call.Body.Collection, id: call.Body.ID, spawn: row}), append(rows, row)
		case journal.Remove:
			rows[slot], next().recasts = nil, true
		case journal.SetRow:
			rows[slot] = steered(call.Body.Collection, rows[slot], call.Body.Row)
		case journal.Write, journal.Began:
			next().writes = append(next().writes, write{slot, slices.Clone(call.Body.Vector)})
		case journal.Configure:
			if settings == nil || *settings != call.Room.Settings {
				settings = new(call.Room.Settings)
			}
			next().settings = settings
		case journal.Step:
			sc.rows = append(sc.rows, slices.Clone(rows))
		}
		return nil
	})
	for step, rows := range sc.rows {
		sc.rows[step] = append(rows, make([][]float64, len(sc.bodies)-len(rows))...)
	}
	sc.steps = len(sc.rows) - 1
	sc.length, sc.first = sc.steps, min(max(play.From, 1), sc.steps)
	return sc, err
}

// steered is a row with the fields of another that are not the body's own. It is the same row if none differs.
func steered(collection *layout.Collection, row, other []float64) []float64 {
	var buffer [layout.MaxFields]float64
	merged := buffer[:copy(buffer[:], other)]
	for _, binding := range collection.Bindings {
		merged[binding.Field] = row[binding.Field]
	}
	if slices.Equal(merged, row) {
		return row
	}
	return slices.Clone(merged)
}

// follow does what the room did. As in a run, only the server's build is given settings.
func (b *build) follow(cue *cue, rows [][]float64) {
	if cue.recasts {
		b.recast(rows)
	}
	if cue.settings != nil && b.side == world.Server {
		b.world.Configure(cue.settings)
	}
	for _, w := range cue.writes {
		if b.rows[w.slot] != nil {
			b.world.Write(w.slot, w.vector)
		}
	}
}

// recast makes and removes bodies, so that those with rows are present.
func (b *build) recast(rows [][]float64) {
	for _, slot := range b.slots {
		if rows[slot] == nil {
			b.world.Remove(slot)
			b.rows[slot] = nil
		}
	}
	b.slots = b.slots[:0]
	for _, slot := range b.order {
		if body := &b.scene.bodies[slot]; rows[slot] != nil {
			if b.slots = append(b.slots, slot); b.rows[slot] == nil {
				b.world.Create(slot, body.collection, body.id, body.spawn)
				b.rows[slot] = body.spawn
			}
		}
	}
}

// recordPlayed is record for a scene whose rows are known. Screening waits for no single step.
func (c *checker) recordPlayed(sc *scene) {
	sc.frames = make([]frame, sc.steps+1)
	b := c.start(sc, world.Server)
	for step := 1; step <= sc.steps && c.err == nil; step++ {
		if b.tick(step, sc.rows[step]); step >= sc.first {
			sc.frames[step] = b.read()
		}
		if !c.rough {
			c.settle(sc, step)
		}
	}
	b.close()
	c.collect()
	c.noteImpurities(sc, 0)
	for step := sc.first; step <= sc.steps && c.err == nil; step++ {
		c.inspect(sc, step)
	}
}

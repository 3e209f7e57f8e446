package replay

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
)

// existence stands for a field in a difference over whether a row is there after a step: 1 if it is.
const existence = "(exists)"

// askedSpawns is what today's last step of a room asked for, less what the recording has since been seen to do.
type askedSpawns struct {
	engine.Spawns
	step int64
}

// readSpawns finds out what a step asked for, once its bodies have matched.
func (r *rerun) readSpawns(s *replayedWorld, c *journal.Call) error {
	if !r.game.Layout.Spawns {
		return nil
	}
	s.asked.step = c.Step
	s.ReadSpawns(&s.asked.Spawns)
	if err := r.collect(); err != nil {
		return err
	}
	return s.asked.Resolve(c.Step, func(slot int) (*layout.Collection, string) { return r.rowInSlot(c.Room, slot) })
}

func (r *rerun) rowInSlot(room *journal.Room, slot int) (*layout.Collection, string) {
	for _, recorded := range room.Bodies {
		if b := r.bodies[recorded]; b != nil && b.slot == slot {
			return b.today, recorded.ID
		}
	}
	return nil, ""
}

// matchSpawns holds a recorded call against what today's step asked for. The recording makes
// and removes a step's rows straight after it, so at any other call none may be left over.
func (r *rerun) matchSpawns(s *replayedWorld, c *journal.Call) error {
	if s == nil || !c.ByStep && s.asked.Empty() {
		return nil
	}
	asked := &s.asked
	differ := func(collection *layout.Collection, id, field string, recorded, today float64) error {
		r.result.Steps--
		r.result.Difference = &Difference{
			Room: c.Room.Number, Step: asked.step, Body: engine.BodyName(collection.Name, id), Field: field,
			Expected: Value(recorded), Actual: Value(today), Bodies: 1, collection: collection,
		}
		return errDiffers
	}
	switch {
	case c.Kind == journal.Remove:
		b := r.bodies[c.Body]
		if at := slices.Index(asked.Removed, b.slot); at >= 0 {
			asked.Removed = slices.Delete(asked.Removed, at, at+1)
		} else if c.ByStep {
			return differ(b.today, c.Body.ID, existence, 0, 1)
		}
	case c.Kind == journal.Create && c.ByStep:
		t := r.translations[c.Body.Collection.Index]
		at := slices.IndexFunc(asked.Added, func(spawn engine.Spawn) bool { return spawn.Collection == t.today && spawn.ID == c.Body.ID })
		if at < 0 {
			return differ(t.today, c.Body.ID, existence, 1, 0)
		}
		for field, from := range t.fields {
			if today := asked.Added[at].Row[field]; from >= 0 && today != t.value(field, c.Body.Row[from]) {
				return differ(t.today, c.Body.ID, t.today.Fields[field].Name, t.value(field, c.Body.Row[from]), today)
			}
		}
		asked.Added = slices.Delete(asked.Added, at, at+1)
	case len(asked.Added) > 0:
		return differ(asked.Added[0].Collection, asked.Added[0].ID, existence, 0, 1)
	case len(asked.Removed) > 0:
		collection, id := r.rowInSlot(c.Room, asked.Removed[0])
		return differ(collection, id, existence, 1, 0)
	}
	return nil
}

package room

import (
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// SetJournal changes the journal of a running room. Nil ends it.
func (r *Room) SetJournal(to *journal.RoomWriter) {
	r.journal = to
	if r.tapWorld(journal.Resume); to == nil {
		return
	}
	for _, e := range r.Entities() {
		if e.Slot >= 0 {
			to.Create(e.Slot, e.Layout, e.Name, e.Applied)
			to.Set(journal.Write, e.Slot, e.rested)
		}
	}
}

// tapWorld puts the journal, if there is one, between the room and its world.
func (r *Room) tapWorld(kind journal.Kind) {
	if r.world = r.untapped; r.journal != nil {
		r.world = tap{r.untapped, r.journal}
		r.journal.Open(kind)
	}
}

// noteStep journals the step that was just taken, before the room acts on its result.
func (r *Room) noteStep() {
	if r.journal == nil {
		return
	}
	if r.fault != nil {
		r.journal.Failed(r.step)
		return
	}
	for _, e := range r.Entities() {
		if e.Slot >= 0 && r.script.exists && !sameBits(e.Before, e.rested) {
			r.journal.Set(journal.Began, e.Slot, e.Before)
		}
	}
	r.journal.Step(r.step, func(yield func(int, layout.Vector) bool) {
		for _, e := range r.Entities() {
			if e.Slot >= 0 && !yield(e.Slot, e.After) {
				return
			}
		}
	})
}

// tap is a world whose changes are journalled. Steps wait for their results, in noteStep.
type tap struct {
	engine.World
	journal *journal.RoomWriter
}

func (t tap) Create(slot int, collection *layout.Collection, id string, row []float64) {
	t.journal.Create(slot, collection, id, row)
	t.World.Create(slot, collection, id, row)
}

func (t tap) Remove(slot int) {
	t.journal.Remove(slot)
	t.World.Remove(slot)
}

func (t tap) SetRow(slot int, row []float64) {
	t.journal.SetRow(slot, row)
	t.World.SetRow(slot, row)
}

func (t tap) Write(slot int, vector layout.Vector) {
	t.journal.Set(journal.Write, slot, vector)
	t.World.Write(slot, vector)
}

func (t tap) Configure(settings *world.Settings) {
	t.journal.Configure(settings)
	t.World.Configure(settings)
}

func (t tap) Update(dt float64) {
	t.journal.Update(dt)
	t.World.Update(dt)
}

func (t tap) Close() {
	t.journal.Close()
	t.World.Close()
}

package room

import (
	"fmt"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
)

// requireSharedSteps is for a scenario with an adapter, which loads without it.
func requireSharedSteps(g *game.Game) error {
	if err := g.RequireSharedSteps(); err != nil {
		return &fault.Fault{Kind: fault.Crash, Message: err.Error()}
	}
	return nil
}

// spawn removes and makes the rows that the last step asked for. It waits for the stage
// after the step, so that the step's evidence is of just the bodies that took part in it.
func (r *Room) spawn() {
	if r.asked.Empty() || r.fault != nil {
		return
	}
	defer r.asked.Reset()
	bySlot := make([]*Entity, r.slots)
	for _, e := range r.Entities() {
		if e.Slot >= 0 {
			bySlot[e.Slot] = e
		}
	}
	r.fail(r.asked.Resolve(r.step, func(slot int) (*layout.Collection, string) {
		if slot >= len(bySlot) || bySlot[slot] == nil {
			return nil, ""
		}
		return bySlot[slot].Layout, bySlot[slot].Name
	}))
	if len(r.Entities())-len(r.asked.Removed)+len(r.asked.Added) > layout.MaxRows {
		r.fail(&fault.Fault{Kind: fault.Crash, Step: r.step, Message: fmt.Sprintf("a room holds at most %d rows; have the step remove those that it adds", layout.MaxRows)})
	}
	if r.fault != nil {
		return
	}
	for _, slot := range r.asked.Removed {
		if e := bySlot[slot]; !e.removed {
			r.noteSpawn()
			e.Remove()
		}
	}
	for _, spawn := range r.asked.Added {
		if squatter := r.tables[spawn.Collection.Index].byID[spawn.ID]; squatter != nil {
			squatter.Remove()
		}
		r.noteSpawn()
		e := r.create(spawn.Collection, spawn.ID, -1, spawn.Row, r.spawns)
		if spawn.Player != "" {
			e.Maker = max(bySlot[spawn.By].Player, bySlot[spawn.By].Maker)
		}
	}
	r.remember()
}

func (r *Room) noteSpawn() {
	if r.journal != nil {
		r.journal.ByStep()
	}
}

package rollback

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
)

// rebuilt goes back by closing its world, and making its bodies again in a fresh one.
type rebuilt struct {
	engine.World
	host    engine.Host
	options engine.Options
	// bodies are in creation order, and slots has the same by slot.
	bodies, slots []*origin
	stepped       bool
}

// origin is what a body is made again from.
type origin struct {
	slot       int
	collection *layout.Collection
	id         string
	row        []float64
	pin        *layout.Pin
}

func (w *rebuilt) Create(slot int, collection *layout.Collection, id string, row []float64) {
	for len(w.slots) <= slot {
		w.slots = append(w.slots, nil)
	}
	w.slots[slot] = &origin{slot: slot, collection: collection, id: id, row: slices.Clone(row)}
	w.bodies = append(w.bodies, w.slots[slot])
	w.World.Create(slot, collection, id, row)
}

func (w *rebuilt) Remove(slot int) {
	w.bodies = slices.DeleteFunc(w.bodies, func(b *origin) bool { return b.slot == slot })
	w.World.Remove(slot)
}

func (w *rebuilt) SetRow(slot int, row []float64) {
	copy(w.slots[slot].row, row)
	w.World.SetRow(slot, row)
}

func (w *rebuilt) Pin(slot int, pin *layout.Pin) {
	w.slots[slot].pin = pin
	w.World.Pin(slot, pin)
}

func (w *rebuilt) Step(step int64, dt float64) {
	w.stepped = true
	w.World.Step(step, dt)
}

func (w *rebuilt) Confirm(int64) {}

func (w *rebuilt) Rewind(int64) measure.Rollback {
	if !w.stepped {
		return measure.Rollback{}
	}
	w.Close()
	w.World, w.stepped = w.host.Open(w.options), false
	for _, b := range w.bodies {
		if w.World.Create(b.slot, b.collection, b.id, b.row); b.pin != nil {
			w.World.Pin(b.slot, b.pin)
		}
	}
	return measure.Rollback{Rebuilds: 1}
}

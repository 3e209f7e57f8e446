package rollback

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
)

// saveEvery is the most steps between saves, and so bounds those that a rewind runs again.
const saveEvery = 16

// maxIdleCalls bounds the calls that are kept for a bot that moves its proxies, and has nothing to step.
const maxIdleCalls = 4096

// restored goes back by restoring a save, and making again the calls that followed it.
// That gives the world that a save at every step would, for far fewer saves.
type restored struct {
	engine.Saver
	calls []call
	// saves are oldest first. The first is from before all the calls.
	saves []save
	// free are the numbers of saves that are no longer needed.
	free      []int
	sinceSave int
	// bytes is the size of a recent save.
	bytes  int
	counts measure.Rollback
	// removable has the making of each simulated body that a step may remove, by slot.
	removable map[int]call
	// spared are removals that a rewind has put off until the next step. A rebase that
	// makes such a body again gets the restored one, with all that no row holds.
	spared []call
}

type save struct {
	number int
	// at is how many of the calls came before it.
	at int
}

type call struct {
	kind       kind
	slot       int
	collection *layout.Collection
	id         string
	values     []float64
	pin        *layout.Pin
	step       int64
	dt         float64
}

type kind uint8

const (
	// The first three say which bodies there are and where proxies stand, so they outlast a rewind.
	create kind = iota
	remove
	pin
	setRow
	write
	update
	step
)

func newRestored(saver engine.Saver) *restored {
	w := &restored{Saver: saver, removable: map[int]call{}}
	w.save()
	return w
}

func (w *restored) Create(slot int, collection *layout.Collection, id string, row []float64) {
	c := call{kind: create, slot: slot, collection: collection, id: id, values: slices.Clone(row)}
	if w.do(c); collection.Spawnable {
		w.removable[slot] = c
	}
}

func (w *restored) Remove(slot int) {
	made := w.removable[slot]
	delete(w.removable, slot)
	w.do(call{kind: remove, slot: slot, collection: made.collection, id: made.id})
}

func (w *restored) Pin(slot int, to *layout.Pin) {
	delete(w.removable, slot)
	copied := *to
	copied.Vector = slices.Clone(to.Vector)
	w.do(call{kind: pin, slot: slot, pin: &copied})
}

func (w *restored) SetRow(slot int, row []float64) {
	w.do(call{kind: setRow, slot: slot, values: slices.Clone(row)})
}

func (w *restored) Write(slot int, vector layout.Vector) {
	w.do(call{kind: write, slot: slot, values: slices.Clone(vector)})
}

func (w *restored) Update(dt float64) { w.do(call{kind: update, dt: dt}) }

func (w *restored) Step(number int64, dt float64) {
	w.do(call{kind: step, step: number, dt: dt})
	if w.sinceSave++; w.sinceSave >= saveEvery {
		w.save()
	}
}

func (w *restored) do(c call) {
	w.spared = slices.DeleteFunc(w.spared, func(removal call) bool {
		switch retaken := c.kind == create && c.slot == removal.slot; {
		case retaken && c.collection == removal.collection && c.id == removal.id:
			c.kind = setRow
		case retaken, c.kind == update, c.kind == step:
			w.keep(removal)
		default:
			return false
		}
		return true
	})
	w.keep(c)
}

func (w *restored) keep(c call) {
	w.calls = append(w.calls, c)
	w.send(&c)
}

func (w *restored) send(c *call) {
	switch c.kind {
	case create:
		w.Saver.Create(c.slot, c.collection, c.id, c.values)
	case remove:
		w.Saver.Remove(c.slot)
	case pin:
		w.Saver.Pin(c.slot, c.pin)
	case setRow:
		w.Saver.SetRow(c.slot, c.values)
	case write:
		w.Saver.Write(c.slot, c.values)
	case update:
		w.Saver.Update(c.dt)
	case step:
		w.Saver.Step(c.step, c.dt)
	}
}

func (w *restored) save() {
	number := len(w.saves)
	if last := len(w.free) - 1; last >= 0 {
		number, w.free = w.free[last], w.free[:last]
	}
	w.Save(number, &w.bytes)
	w.saves, w.sinceSave = append(w.saves, save{number, len(w.calls)}), 0
	w.counts.Saves++
}

// locate returns how many calls had been made as a step ended, the index of the last save up to then,
// and whether a later step has been run.
func (w *restored) locate(number int64) (end, latest int, passed bool) {
	for at := 0; at < len(w.calls) && !passed; at++ {
		if c := &w.calls[at]; c.kind == step {
			if passed = c.step > number; !passed {
				end = at + 1
			}
		}
	}
	for latest+1 < len(w.saves) && w.saves[latest+1].at <= end {
		latest++
	}
	return end, latest, passed
}

func (w *restored) Rewind(number int64) (counts measure.Rollback) {
	if end, latest, passed := w.locate(number); passed {
		later := slices.Clone(w.calls[end:])
		w.restore(w.saves[latest], end)
		for _, c := range later {
			if c.kind == remove && c.collection != nil {
				w.spared = append(w.spared, c)
			} else if c.kind <= pin {
				w.do(c)
			}
		}
	}
	counts, w.counts = w.counts, measure.Rollback{}
	return counts
}

// restore leaves the world as it was after so many calls.
func (w *restored) restore(from save, end int) {
	w.counts.Restores++
	w.counts.HeldBytes += (len(w.saves) + len(w.free)) * w.bytes
	w.Restore(from.number)
	for at := from.at; at < end; at++ {
		if w.send(&w.calls[at]); w.calls[at].kind == step {
			w.counts.Steps++
		}
	}
	w.startOver()
}

// startOver forgets all that led up to the world as it is, and saves that.
func (w *restored) startOver() {
	w.drop(len(w.saves), len(w.calls))
	w.save()
}

// drop forgets the oldest saves and calls.
func (w *restored) drop(saves, calls int) {
	for _, s := range w.saves[:saves] {
		w.free = append(w.free, s.number)
	}
	w.saves, w.calls = slices.Delete(w.saves, 0, saves), slices.Delete(w.calls, 0, calls)
	for i := range w.saves {
		w.saves[i].at -= calls
	}
}

func (w *restored) Confirm(number int64) {
	if _, latest, passed := w.locate(number); !passed && len(w.calls) > maxIdleCalls {
		w.startOver()
	} else if latest > 0 {
		w.drop(latest, w.saves[latest].at)
	}
}

package engine

import (
	"slices"

	"simulate.example/simulate/world"
)

// nativeSave is what the stepper saved, and the slots as they were then.
type nativeSave struct {
	stepper any
	// bodies are in creation order, and have numbers of their own.
	bodies []savedBody
}

type savedBody struct {
	nativeBody
	slot int
}

func (w *nativeWorld) CanSave() bool {
	_, saves := w.stepper.(world.Saver)
	return saves
}

// CanSave is false, since a save would hold only the proxies in range. Ask for [Options.EveryProxy].
func (w *culledWorld) CanSave() bool { return false }

func (w *nativeWorld) Save(number int, bytes *int) {
	if w.host.fault != nil {
		return
	}
	defer w.host.catch()
	save, size := nativeSave{}, 0
	if save.stepper, size = w.stepper.(world.Saver).SaveWorld(); bytes != nil {
		*bytes = max(size, 0)
	}
	for slot, b := range w.slots {
		if b != nil {
			save.bodies = append(save.bodies, savedBody{*b, slot})
			copied := &save.bodies[len(save.bodies)-1]
			copied.row, copied.stateRow, copied.pinState = slices.Clone(b.row), slices.Clone(b.stateRow), slices.Clone(b.pinState)
		}
	}
	slices.SortFunc(save.bodies, func(a, b savedBody) int { return a.number - b.number })
	for len(w.saves) <= number {
		w.saves = append(w.saves, nativeSave{})
	}
	w.saves[number] = save
}

func (w *nativeWorld) Restore(number int) {
	if w.host.fault != nil {
		return
	}
	defer w.host.catch()
	save := &w.saves[number]
	for slot, b := range w.slots {
		if b != nil && !slices.ContainsFunc(save.bodies, func(s savedBody) bool { return s.number == b.number }) {
			w.Remove(slot)
		} else if b != nil {
			w.bodies.Put(b)
		}
	}
	clear(w.slots)
	clear(w.spawns.slots)
	w.order = w.order[:0]
	for i := range save.bodies {
		w.revive(&save.bodies[i])
	}
	w.stepper.(world.Saver).RestoreWorld(save.stepper)
}

func (w *nativeWorld) revive(saved *savedBody) {
	b := w.bodies.Get()
	row, stateRow, pinState := w.rows.Copy(b.row, saved.row), w.bodies.Copy(b.stateRow, saved.stateRow), w.bodies.Copy(b.pinState, saved.pinState)
	*b = saved.nativeBody
	b.row, b.stateRow, b.pinState = row, stateRow, pinState
	if w.slots[saved.slot] = b; b.body == nil {
		return
	}
	if w.order = append(w.order, b); w.spawns.slots != nil {
		w.spawns.slots[b.body] = saved.slot
	}
}

package room

// A world steps as a whole. To move only some bodies, the others are stepped
// with idle intents, and then put back where they began.

// holding is what a step that holds some bodies must put back.
type holding struct {
	bodies  []heldBody
	intents []float64
}

type heldBody struct {
	*Entity
	overrides uint64
}

// SimulateHolding is Simulate, with some bodies held still.
func (r *Room) SimulateHolding(holds func(*Entity) bool) error {
	if r.stepHolding(holds, false) {
		r.remember()
	}
	return r.fault
}

// SimulateExtra runs a step that the room does not count, ahead of the pass's own and under
// its number. Room code does not run for it, and the intents that room code has set outlast it.
func (r *Room) SimulateExtra(holds func(*Entity) bool) error {
	step := r.step
	r.stepHolding(holds, true)
	r.step = step
	return r.fault
}

func (r *Room) stepHolding(holds func(*Entity) bool, extra bool) bool {
	if r.fault != nil || !r.flush() {
		return false
	}
	h := &r.holding
	h.bodies, h.intents = h.bodies[:0], h.intents[:0]
	for _, e := range r.Entities() {
		if e.Held = e.Slot >= 0 && holds(e); e.Held || e.overrides != 0 {
			h.bodies = append(h.bodies, heldBody{e, e.overrides})
		}
		if !e.Held {
			continue
		}
		for _, field := range e.Layout.IntentFields {
			h.intents, e.Values[field] = append(h.intents, e.Values[field]), 0
		}
		e.overrides = 0
	}
	if !r.advance() {
		return false
	}
	intents := h.intents
	for _, b := range h.bodies {
		if extra {
			b.Entity.overrides = b.overrides
		}
		if b.Held {
			intents = b.putBack(intents)
		}
		if b.Held && !extra && b.overrides != 0 {
			b.obeyOwner()
		}
	}
	r.writeBack()
	return true
}

// putBack undoes a step for a held body. It takes its intents from a list, and returns the rest.
func (e *Entity) putBack(intents []float64) []float64 {
	for i, field := range e.Layout.IntentFields {
		e.Values[field] = intents[i]
	}
	start := e.rested
	if e.room.script.exists {
		start = e.Before
	}
	if !sameBits(e.After, start) {
		copy(e.After, start)
		e.room.world.Write(e.Slot, e.After)
	}
	return intents[len(e.Layout.IntentFields):]
}

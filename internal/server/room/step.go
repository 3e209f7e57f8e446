package room

import (
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/server/luascript"
	"simulate.example/simulate/world"
)

// flush gives bodies the entries that room code set on their rows. It reads them
// first, because room code may also have changed a body directly.
func (r *Room) flush() bool {
	r.inLua((*luascript.Scripts).BeforeStep)
	needed := false
	for _, e := range r.Entities() {
		if e.Slot >= 0 && len(e.unflushed) > 0 {
			r.world.Read(e.Slot, e.Before)
			needed = true
		}
	}
	if needed && !r.collect() {
		return false
	}
	for _, e := range r.Entities() {
		if e.Slot >= 0 && len(e.unflushed) > 0 {
			for _, entry := range e.unflushed {
				e.Before[entry] = e.Now[entry]
			}
			r.world.Write(e.Slot, e.Before)
		}
		e.unflushed = e.unflushed[:0]
	}
	return true
}

// advance steps the world, and reads each body on both sides of the step.
func (r *Room) advance() bool {
	for _, e := range r.Entities() {
		if e.Slot >= 0 && !sameBits(e.Applied, e.Values) {
			r.world.SetRow(e.Slot, e.Values)
		}
		if e.Slot >= 0 && r.script.exists {
			r.world.Read(e.Slot, e.Before)
		}
		copy(e.Applied, e.Values)
		e.Overridden, e.overrides = e.disobeys(), 0
	}
	r.step++
	r.world.Step(r.step, float64(r.game.Timestep))
	for _, e := range r.Entities() {
		if e.Slot >= 0 {
			r.world.Read(e.Slot, e.After)
		}
	}
	if r.game.Layout.Spawns {
		r.world.ReadSpawns(&r.asked)
	}
	defer r.noteStep()
	return r.collect()
}

// writeBack takes in the result of a step.
func (r *Room) writeBack() {
	for _, e := range r.Entities() {
		e.writeBack()
	}
	r.inLua((*luascript.Scripts).AfterStep)
}

func (e *Entity) writeBack() {
	if e.Slot < 0 {
		copy(e.Before, e.Now)
		copy(e.After, e.Now)
	} else if !e.room.script.exists {
		copy(e.Before, e.rested)
	}
	e.Written, e.woken = e.woken || !sameBits(e.Before, e.rested), false
	if entry, value := e.unsendable(e.After); entry >= 0 {
		e.undoStep(entry, value)
	}
	copy(e.rested, e.After)
	copy(e.Now, e.After)
	e.sync()
}

// undoStep keeps a body that the wire cannot carry where it last could. A mortal
// row dies of it; any other ends the room.
func (e *Entity) undoStep(entry int, value float64) {
	r := e.room
	if e.mortal() == nil {
		r.fail(engine.CheckFinite(r.step, e.Layout, e.Name, e.After))
		r.fail(e.nonFinite("%s of %s became %v, too large for an f32, at step %d", e.Layout.EntryName(entry), value))
	} else {
		e.kill(world.InvalidTransform)
	}
	copy(e.Before, e.Now)
	copy(e.After, e.Now)
	r.world.Write(e.Slot, e.After)
}

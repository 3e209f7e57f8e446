package room

import (
	"simulate.example/simulate/internal/server/luascript"
	"simulate.example/simulate/world"
)

// The stages of a tick, in order. SetInput to Simulate repeat for each pass.

// Update opens the tick: it delivers events, and runs the once-per-tick hooks of the stepper,
// the rules and the scripts with the seconds since the last tick. Pending scripts load first.
func (r *Room) Update(dt float64) error {
	r.events, r.inbox = r.inbox, r.events[:0]
	r.inLua((*luascript.Scripts).Begin)
	r.world.Update(dt)
	r.call(r.script.update, func() { r.script.Update(r, dt) })
	r.inLua(func(s *luascript.Scripts) { s.Update(dt) })
	return r.fault
}

// DefaultSystems runs the systems of the default phase.
func (r *Room) DefaultSystems(dt float64) error {
	r.runSystems(world.DefaultPhase, dt)
	r.inLua(func(s *luascript.Scripts) { s.Systems(luascript.DefaultSystems, dt) })
	return r.fault
}

// Joins makes and removes the rows of the players who came and went.
func (r *Room) Joins() error {
	for _, a := range r.arrivals {
		if _, present := r.players[a.player]; present && a.leaving {
			r.dismiss(a.player)
		} else if !present && !a.leaving {
			r.admit(a.player)
		}
	}
	r.arrivals = r.arrivals[:0]
	return r.fault
}

// Deaths checks the mortal rows. The rules hear of those who died in the tail.
func (r *Room) Deaths() error {
	for _, e := range r.Entities() {
		if m := e.mortal(); m != nil {
			m.check(e)
		}
	}
	return r.fault
}

// PushSettings gives the rules' settings to the stepper.
func (r *Room) PushSettings() error {
	if r.script.Settings != nil {
		r.world.Configure(r.script.Settings)
	}
	return r.fault
}

// PhysicsUpdate runs the rules' once-per-pass hook.
func (r *Room) PhysicsUpdate() error {
	r.spawn()
	for _, e := range r.Entities() {
		if e.Overridden {
			e.obeyOwner() // an override lasts one step, even if no new input came
		}
	}
	r.call(r.script.physicsUpdate, func() { r.script.PhysicsUpdate(r, float64(r.game.Timestep)) })
	r.inLua(func(s *luascript.Scripts) { s.PhysicsUpdate(float64(r.game.Timestep)) })
	return r.fault
}

// PhysicsSystems runs the systems of the physics phase.
func (r *Room) PhysicsSystems() error {
	r.runSystems(world.PhysicsPhase, float64(r.game.Timestep))
	r.inLua(func(s *luascript.Scripts) { s.Systems(luascript.PhysicsSystems, float64(r.game.Timestep)) })
	r.inLua((*luascript.Scripts).ApplyForces)
	return r.fault
}

// Simulate closes a pass: it flushes what room code set, steps the world, and
// writes the bodies back to their rows.
func (r *Room) Simulate() error {
	if r.fault == nil && r.flush() && r.advance() {
		r.writeBack()
		r.remember()
	}
	return r.fault
}

// Transforms moves children to where their parents now put them.
func (r *Room) Transforms() error {
	r.spawn()
	r.placeFollowers(false)
	return r.fault
}

// ClearEvents forgets this tick's events.
func (r *Room) ClearEvents() error {
	clear(r.events)
	r.events = r.events[:0]
	r.inLua((*luascript.Scripts).ClearEvents)
	return r.fault
}

// Tail ends the tick with welds, lifetimes, death notices and respawns.
func (r *Room) Tail() error {
	r.placeFollowers(true)
	r.expire()
	r.mourn()
	r.respawn()
	r.remember() // again, since a rewind should find what clients were sent
	return r.fault
}

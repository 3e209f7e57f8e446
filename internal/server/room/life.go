package room

import (
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/server/luascript"
	"simulate.example/simulate/world"
)

// never is a step that no room reaches.
const never = math.MaxInt64

// mortal is a checked [world.Mortal].
type mortal struct {
	world.Mortal
	health int // a field, or -1
}

func (m *mortal) check(e *Entity) {
	if m.health >= 0 && e.Values[m.health] <= 0 {
		e.kill(world.NoHealth)
	} else if m.FallHeight != nil && e.Now[layout.Y] < *m.FallHeight {
		e.kill(world.Fell)
	}
}

func (e *Entity) mortal() *mortal { return e.room.tables[e.Layout.Index].mortal }

// Dead implements [world.Row].
func (e *Entity) Dead() bool { return e.death != "" }

func (e *Entity) kill(cause world.Death) {
	if !e.Dead() {
		e.death, e.respawns = cause, never
		e.room.dying = append(e.room.dying, e)
	}
}

// SetLifetime implements [world.Row].
func (e *Entity) SetLifetime(lifetime time.Duration) { e.expires = e.room.stepAfter(lifetime) }

// stepAfter returns the first step by which so much game time will have passed.
func (r *Room) stepAfter(wait time.Duration) int64 {
	// A nanosecond's grace keeps a whole number of steps from rounding up.
	return r.step + int64(math.Ceil(r.game.Timestep.Steps(max(wait, 1)-1)))
}

func (r *Room) expire() {
	for _, e := range r.Entities() {
		if e.expires <= r.step {
			e.Remove()
		}
	}
}

// mourn tells the rules who died, and settles what becomes of each.
func (r *Room) mourn() {
	for i := 0; i < len(r.dying); i++ { // Died may kill more
		e := r.dying[i]
		r.call(r.script.died, func() { r.script.Died(r, e, e.death) })
		r.inLua(func(s *luascript.Scripts) { s.Died(e, e.death) })
		if m := e.mortal(); m != nil && m.RespawnAfter >= 0 {
			e.respawns = r.stepAfter(m.RespawnAfter)
		} else {
			e.Remove()
		}
	}
	r.dying = r.dying[:0]
}

// respawn gives the dead whose wait is over fresh spawn values. Players keep their intents.
func (r *Room) respawn() {
	for _, e := range r.Entities() {
		if e.removed || !e.Dead() || e.respawns > r.step {
			continue
		}
		e.death = ""
		from, row := e.Pose(), e.Layout.NewRow(e.spawns)
		for field, value := range row {
			if e.Player < 0 || !slices.Contains(e.Layout.IntentFields, field) {
				e.Values[field] = value
			}
		}
		for entry, value := range e.Layout.NewVector(row) {
			e.write(entry, value)
		}
		r.Attribute("respawn", "")
		e.noteWrite(1<<len(row) - 1)
		r.author = author{}
		r.call(r.script.respawned, func() { r.script.Respawned(r, e, from) })
		r.inLua(func(s *luascript.Scripts) { s.Respawned(e, from) })
	}
}

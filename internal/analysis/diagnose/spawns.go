package diagnose

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// spawn does what a step asked for, as the client would. So a trial with other inputs fires other shots.
// A trial that takes the other bodies from the server takes their coming and going too.
func (s *scratch) spawn(step int64) {
	if !s.game.Layout.Spawns || step == s.Case.Step || s.set.has(others) || s.blend != nil {
		return
	}
	var asked engine.Spawns
	s.ReadSpawns(&asked)
	if s.fault = cmp.Or(s.fault, s.host.Collect()); s.fault != nil {
		return
	}
	if s.fault = asked.Resolve(step, s.rowInSlot); s.fault != nil {
		return
	}
	for _, slot := range asked.Removed {
		_, made := s.spawned[slot]
		if at := slices.Index(s.running, slot); at >= 0 && slot != s.Case.Subject {
			s.running = slices.Delete(s.running, at, at+1)
		} else if !made {
			continue
		}
		s.Remove(slot)
	}
	for _, spawn := range asked.Added {
		if slices.ContainsFunc(s.Case.Bodies, func(b evidence.Body) bool { return b.Own && b.ID == spawn.Player }) {
			if s.spawned == nil {
				s.spawned = map[int]engine.Spawn{}
			}
			s.spawned[s.nextSlot] = spawn
			s.Create(s.nextSlot, spawn.Collection, spawn.ID, spawn.Row)
			s.nextSlot++
		}
	}
}

func (s *scratch) rowInSlot(slot int) (*layout.Collection, string) {
	if slot < len(s.Case.Bodies) {
		return s.collection(&s.Case.Bodies[slot]), s.Case.Bodies[slot].ID
	}
	if at := slices.IndexFunc(s.guests, func(g guest) bool { return g.slot == slot }); at >= 0 {
		return s.game.Layout.Collections[s.guests[at].Collection], s.guests[at].ID
	}
	return s.spawned[slot].Collection, s.spawned[slot].ID
}

package diagnose

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// scratch is the world of one trial. The case's bodies have their index as their slot.
type scratch struct {
	*exam
	engine.World
	set swaps
	// running are the slots of the bodies that the trial simulates.
	running []int
	// guests are the server's other bodies, in creation order.
	guests   []guest
	nextSlot int
}

type guest struct {
	serial uint32
	slot   int
}

// restep runs the span in a fresh world, and returns the subject at its end.
func (e *exam) restep(set swaps) layout.Vector {
	result := make(layout.Vector, e.tolerance.Width())
	if e.fault != nil {
		return result
	}
	var tally measure.Tally
	options := engine.Options{Side: world.Client, QueryCap: e.game.Scenario.Server.QueryCap, Tally: &tally, EveryProxy: set.has(everyProxy)}
	dt := e.Case.Timestep
	if set.has(serverSide) {
		options.Side = world.Server
	}
	if set.has(uncapped) {
		options.QueryCap = 0
	}
	if set.has(timestep) {
		dt = float64(e.game.Timestep)
	}
	s := &scratch{exam: e, World: e.host.Open(options), set: set, nextSlot: len(e.Case.Bodies)}
	e.culled = e.culled || engine.Culls(s.World)
	for step := e.From + 1; step <= e.Case.Step; step++ {
		if set.has(others) {
			s.placeOthers(step)
		} else {
			s.placeProxies(step)
		}
		for _, slot := range s.running {
			s.steer(slot, step)
		}
		s.Step(step, dt)
	}
	s.Read(e.Case.Subject, result)
	s.Close()
	e.fault = cmp.Or(e.fault, e.host.Collect())
	if from, to := e.writtenLast(); set.has(writes) && from != nil {
		RepeatWrite(result, from, to)
	}
	e.truncated = e.truncated || slices.ContainsFunc(tally.Sites, func(site measure.Site) bool { return site.Truncated > 0 })
	return result
}

// placeProxies makes the client's world as it was for a step.
func (s *scratch) placeProxies(step int64) {
	at := s.index(step)
	for slot := range s.Case.Bodies {
		b := &s.Case.Bodies[slot]
		if b.Vectors != nil {
			if step == s.From+1 {
				s.run(slot)
			}
			continue
		}
		pin, last := b.Pins[at], b.Pins[at-1]
		if step == s.From+1 {
			last = nil
		}
		switch {
		case pin == last:
		case pin == nil:
			s.Remove(slot)
		case last == nil:
			s.Create(slot, s.collection(b), b.ID, b.Created)
			s.Pin(slot, pin)
		default:
			s.Pin(slot, pin)
		}
	}
}

// run makes one of the client's predicted bodies.
func (s *scratch) run(slot int) {
	b := &s.Case.Bodies[slot]
	s.Create(slot, s.collection(b), b.ID, b.Created)
	s.Write(slot, s.start(b, s.set))
	s.running = append(s.running, slot)
}

// placeOthers surrounds the subject with the server's bodies as a step began:
// dynamic, since a kinematic one takes no share of a push, and in creation order.
func (s *scratch) placeOthers(step int64) {
	s.guests = slices.DeleteFunc(s.guests, func(g guest) bool {
		gone := s.fact(step, g.serial) == nil
		if gone {
			s.Remove(g.slot)
		}
		return gone
	})
	facts := s.Truth.At(step + s.Offset)
	for i := range facts {
		fact := &facts[i]
		if fact.Serial == s.subject.Serial {
			if step == s.From+1 {
				s.run(s.Case.Subject)
			}
			continue
		}
		before := fact.Before
		if last := s.fact(step-1, fact.Serial); before == nil && last != nil {
			before = last.After
		}
		if before == nil {
			continue
		}
		at, found := slices.BinarySearchFunc(s.guests, fact.Serial, func(g guest, serial uint32) int { return cmp.Compare(g.serial, serial) })
		if !found {
			s.guests = slices.Insert(s.guests, at, guest{fact.Serial, s.nextSlot})
			s.Create(s.nextSlot, s.game.Layout.Collections[fact.Collection], fact.ID, fact.Applied)
			s.nextSlot++
		}
		s.Write(s.guests[at].slot, before)
		s.SetRow(s.guests[at].slot, fact.Applied)
	}
}

// steer readies a simulated body for a step.
func (s *scratch) steer(slot int, step int64) {
	b := &s.Case.Bodies[slot]
	s.SetRow(slot, s.row(b, step, s.set))
	from, to := s.written(b, step)
	if from == nil || !s.set.has(writes) {
		return
	}
	vector := slices.Clone(to)
	s.Read(slot, vector)
	s.fault = cmp.Or(s.fault, s.host.Collect())
	RepeatWrite(vector, from, to)
	s.Write(slot, vector)
}

package diagnose

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// scratch is the world of one trial. The case's bodies have their index as their slot.
type scratch struct {
	*exam
	engine.World
	set swaps
	dt  float64
	// running are the slots of the bodies that the trial simulates.
	running []int
	// guests are the server's other bodies, in creation order.
	guests   []guest
	nextSlot int
	// spawned are the rows that the trial's own steps made, by slot.
	spawned map[int]engine.Spawn
	// starts are what the simulated bodies were first given.
	starts []placement
}

type placement struct {
	slot   int
	vector layout.Vector
}

type guest struct {
	// Fact is the first that the trial had of it.
	*evidence.Fact
	slot int
}

// restep runs the span in a fresh world, and returns the subject at its end.
func (e *exam) restep(set swaps) layout.Vector {
	result := make(layout.Vector, e.tolerance.Width())
	if e.fault != nil {
		return result
	}
	if e.beneath != nil {
		return e.restepBeneath(set)
	}
	var tally measure.Tally
	s := e.open(set, engine.Options{Tally: &tally})
	s.runSpan()
	s.Read(e.Case.Subject, result)
	s.Close()
	e.collect()
	if from, to := e.writtenLast(); set.has(writes) && from != nil {
		RepeatWrite(result, from, e.spared(e.subject, e.Case.Step+1, from, to))
	}
	e.truncated = e.truncated || slices.ContainsFunc(tally.Sites, func(site measure.Site) bool { return site.Truncated > 0 })
	return result
}

func (s *scratch) runSpan() {
	for step := s.From + 1; step <= s.Case.Step; step++ {
		if s.place(step); s.set.has(frames) {
			s.Update(oddFrame * s.dt)
		}
		s.step(step)
		s.spawn(step)
	}
}

// open starts an empty world for some swaps.
func (e *exam) open(set swaps, options engine.Options) *scratch {
	options.Side, options.QueryCap, options.EveryProxy = world.Client, e.game.Scenario.Server.QueryCap, set.has(everyProxy)
	s := &scratch{exam: e, set: set, dt: e.Case.Timestep, nextSlot: len(e.Case.Bodies)}
	if set.has(serverSide) {
		options.Side = world.Server
	}
	if set.has(uncapped) {
		options.QueryCap = 0
	}
	if set.has(timestep) {
		s.dt = float64(e.game.Timestep)
	}
	s.World = e.host.Open(options)
	e.culled, e.saves = e.culled || engine.Culls(s.World), canSave(s.World)
	return s
}

// place makes the world's bodies those of a step.
func (s *scratch) place(step int64) {
	switch {
	case s.blend != nil:
		s.placeBlend(step)
	case s.set.has(others):
		s.placeOthers(step)
	default:
		for slot := range s.Case.Bodies {
			s.placeAsClient(slot, step)
		}
	}
}

func (s *scratch) step(step int64) {
	for _, slot := range s.running {
		s.steer(slot, step)
	}
	s.Step(step, s.dt)
}

// stepAndRead returns the subject after a step, filled by the next collect.
func (s *scratch) stepAndRead(step int64) layout.Vector {
	result := make(layout.Vector, s.tolerance.Width())
	s.step(step)
	s.Read(s.Case.Subject, result)
	return result
}

// restart rebases the simulated bodies on the span's start.
func (s *scratch) restart() {
	for _, start := range s.starts {
		s.Write(start.slot, start.vector)
	}
}

// placeAsClient makes one of the client's bodies as it was for a step.
func (s *scratch) placeAsClient(slot int, step int64) {
	b, at := &s.Case.Bodies[slot], s.index(step)
	if b.Vectors != nil {
		if !b.Outlives(s.From) {
			return
		}
		if step == s.From+1 {
			s.run(slot)
		} else if slices.Contains(s.freshened, slot) && slices.Contains(s.running, slot) { // else a step has removed it
			s.Write(slot, b.Vectors[at-1])
		}
		return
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

// run makes one of the client's predicted bodies.
func (s *scratch) run(slot int) {
	b := &s.Case.Bodies[slot]
	start := s.start(b, s.set)
	s.Create(slot, s.collection(b), b.ID, b.Created)
	s.Write(slot, start)
	s.running, s.starts = append(s.running, slot), append(s.starts, placement{slot, start})
}

// placeOthers surrounds the subject with the server's bodies as a step began:
// dynamic, since a kinematic one takes no share of a push, and in creation order.
func (s *scratch) placeOthers(step int64) {
	s.dismissGuests(step)
	facts := s.Truth.At(step + s.Offset)
	for i := range facts {
		if facts[i].Serial != s.subject.Serial {
			s.placeGuest(&facts[i], step)
		} else if step == s.From+1 {
			s.run(s.Case.Subject)
		}
	}
}

func (s *scratch) dismissGuests(step int64) {
	s.guests = slices.DeleteFunc(s.guests, func(g guest) bool {
		gone := s.fact(step, g.Serial) == nil
		if gone {
			s.Remove(g.slot)
		}
		return gone
	})
}

func (s *scratch) placeGuest(fact *evidence.Fact, step int64) {
	before := s.began(step, fact)
	if before == nil {
		return
	}
	at, found := slices.BinarySearchFunc(s.guests, fact.Serial, func(g guest, serial uint32) int { return cmp.Compare(g.Serial, serial) })
	if !found {
		s.guests = slices.Insert(s.guests, at, guest{fact, s.nextSlot})
		s.Create(s.nextSlot, s.game.Layout.Collections[fact.Collection], fact.ID, fact.Applied)
		s.starts, s.nextSlot = append(s.starts, placement{s.nextSlot, before}), s.nextSlot+1
	}
	s.Write(s.guests[at].slot, before)
	s.SetRow(s.guests[at].slot, fact.Applied)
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
	s.collect()
	RepeatWrite(vector, from, s.spared(b, step, from, to))
	s.Write(slot, vector)
}

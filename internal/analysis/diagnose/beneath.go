package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// A solver keeps contacts and impulses that no row holds, so no trial repeats either side to the
// last digit. Beneath that data, every trial starts from a saved world, and is held against another
// trial and not against the real server. What is left between the two is no doing of the solver's.

// settleSteps are run on the spot before a save, so that the solver has its contacts, as in play.
const settleSteps = 3

// beneath is the saved worlds of one exam.
type beneath struct {
	starts map[world.Side]*scratch
	// offset takes the trial that stands for the server to the real server's result.
	offset layout.Vector
	// stale leaves a body that the last snapshot did not bring up to date where the client had it. Otherwise it
	// starts every trial as the server would have sent it, and the trials explain the error that grew from there.
	stale bool
}

func canSave(w engine.World) bool {
	_, hooked := w.Stepper().(world.Saver) // a world that culls its proxies is opened otherwise for a save
	return hooked || engine.AsSaver(w) != nil
}

// leaveBeneath closes the saved worlds.
func (e *exam) leaveBeneath() {
	if e.beneath == nil {
		return
	}
	for _, side := range []world.Side{world.Client, world.Server} {
		if s := e.beneath.starts[side]; s != nil {
			s.Close()
		}
	}
	e.beneath = nil
}

// solverMatters reports whether a settled world ends the span otherwise than a fresh one.
func (e *exam) solverMatters() bool {
	if !e.saves || e.truncated {
		return false
	}
	e.beneath = &beneath{starts: map[world.Side]*scratch{}}
	matters := !slices.Equal(e.restep(0), e.Control)
	if !matters {
		e.leaveBeneath()
	}
	return matters
}

// proveBeneath names the cause that is left when both sides have the same solver's data.
// With none, or in a world that cannot be saved, the error is from something that no row shows.
func (e *exam) proveBeneath() cause.Kind {
	if !e.saves || e.truncated || e.fault != nil {
		return e.unrepeatable(cause.HiddenState)
	}
	if e.beneath == nil {
		e.beneath = &beneath{starts: map[world.Side]*scratch{}}
	}
	always := e.always
	if e.startsInDrift() {
		e.always = unrounded | unmapped
	}
	if !e.learn(circles[1]) {
		return cause.Unexamined
	}
	e.Beneath = true
	all := e.errorBeneath()
	if all == 0 && !e.startsInDrift() && e.anyStale() {
		e.beneath.stale = true
		all = e.errorBeneath()
	}
	if all != 0 {
		e.fetch = nil // more truth would change the trial that stands for the server
		return e.causeOf(minimal(all, e.try))
	}
	e.leaveBeneath()
	e.always = always
	return e.unrepeatable(cause.HiddenState)
}

// errorBeneath makes the error to be explained that between two trials: the client's, and one with all
// the swaps that change anything. It returns those swaps, or 0 if that error is too small to be the cause.
func (e *exam) errorBeneath() swaps {
	all := serverSide
	for _, swap := range append(slices.Clone(ownSwaps), others) {
		if e.changes(swap) {
			all |= swap
		}
	}
	server, client := e.restep(all|e.always), e.restep(e.always)
	offset := slices.Clone(server)
	e.tolerance.Lay(e.Case.Row, offset)
	for i := range offset {
		offset[i] -= server[i]
		client[i] += offset[i]
	}
	gaps := e.gapsOf(client, e.Case.Row)
	// A restore that is not exact would pass its own noise off as a cause.
	if e.fault != nil || !e.accountsForError(client, gaps) || !slices.Equal(e.restep(all|e.always), server) {
		return 0
	}
	_, excess := e.worstGap(gaps)
	for i := range e.tolerance.Limits {
		e.tolerance.Limits[i] *= min(1, excess/2)
	}
	e.beneath.offset, e.gaps = offset, gaps
	e.judge(0, client, e.Case.Row)
	e.Trials[len(e.Trials)-1].Swaps = []string{"the same solver's data on both sides, as in each trial below"}
	return all
}

// accountsForError reports whether an error beneath is a misprediction by itself and no trifle beside
// the real one, or else is at least half of the real one, in the same field and direction.
func (e *exam) accountsForError(client layout.Vector, gaps []float64) bool {
	predicted := e.Case.Predicted()
	worst, whole := e.worstGap(e.gapsOf(predicted, e.Case.Row))
	if _, excess := e.worstGap(gaps); excess > 1 && excess >= whole/10 {
		return true
	}
	gap := func(vector layout.Vector) float64 {
		return e.tolerance.Bindings[worst].Gap(vector, e.Case.Row, e.tolerance.RotationSign(vector, e.Case.Row))
	}
	return gap(client)/gap(predicted) >= 0.5
}

// savedStart returns a side's build of the client's world, restored to the span's start.
func (e *exam) savedStart(side world.Side) *scratch {
	s := e.beneath.starts[side]
	if s != nil {
		s.World.(engine.Saver).Restore(0)
		return s
	}
	set := everyProxy
	if side == world.Server {
		set |= serverSide
	}
	s = e.open(set, engine.Options{})
	for slot := range e.Case.Bodies {
		s.placeAsClient(slot, e.From+1)
	}
	s.settle(settleSteps)
	s.World.(engine.Saver).Save(0, nil)
	e.beneath.starts[side] = s
	return s
}

// settle steps the simulated bodies on the spot. They have no intents, so that none of the game's own timers start.
func (s *scratch) settle(steps int) {
	for _, slot := range s.running {
		b := &s.Case.Bodies[slot]
		row := slices.Clone(b.Rows[s.index(s.From+1)])
		for _, field := range s.collection(b).IntentFields {
			row[field] = 0
		}
		s.SetRow(slot, row)
	}
	for range steps {
		s.Step(s.From, s.dt)
		s.restart()
	}
}

// restepBeneath is restep from a saved world. There the other bodies that the client simulates are simulated
// too, from the server's start and with its intents. Put in place at each step, they would bring its solver's data along.
func (e *exam) restepBeneath(set swaps) layout.Vector {
	side, result := world.Client, make(layout.Vector, e.tolerance.Width())
	if set.has(serverSide) {
		side = world.Server
	}
	start := e.savedStart(side)
	s := &scratch{exam: e, World: start.World, set: set &^ others, dt: e.Case.Timestep, running: slices.Clone(start.running), nextSlot: start.nextSlot}
	if set.has(timestep) {
		s.dt = float64(e.game.Timestep)
	}
	taken := func(serial uint32) bool {
		return set.has(others) && (e.blend == nil || serial == e.subject.Serial || slices.ContainsFunc(e.blend.chosen, func(m *member) bool { return m.serial == serial }))
	}
	for step := e.From + 1; step <= e.Case.Step; step++ {
		s.placeBeneath(step, taken)
		for _, slot := range s.running {
			b := &e.Case.Bodies[slot]
			if s.steer(slot, step); taken(b.Serial) && !b.Own && e.fact(step, b.Serial) != nil {
				s.SetRow(slot, e.fact(step, b.Serial).Applied)
			}
		}
		s.Step(step, s.dt)
		s.spawn(step)
	}
	s.Read(e.Case.Subject, result)
	e.collect()
	if from, to := e.writtenLast(); set.has(writes) && from != nil {
		RepeatWrite(result, from, e.spared(e.subject, e.Case.Step+1, from, to))
	}
	for i, by := range e.beneath.offset {
		result[i] += by
	}
	return result
}

// placeBeneath readies a restored world for a step, with some of the bodies taken from the server.
func (s *scratch) placeBeneath(step int64, taken func(serial uint32) bool) {
	first := step == s.From+1
	for slot := range s.Case.Bodies {
		b := &s.Case.Bodies[slot]
		// A proxy that the truth leaves out may only be far off, and then stays.
		replaced := b.Vectors == nil && taken(b.Serial) && (s.Truth.Everyone || s.fact(s.Case.Step, b.Serial) != nil)
		switch {
		case !first && !replaced:
			s.placeAsClient(slot, step)
		case !first:
		case slices.Contains(s.running, slot):
			s.Write(slot, s.startBeneath(b, taken(b.Serial)))
		case b.Vectors != nil || b.Pins[s.index(step)] == nil:
		case replaced:
			s.Remove(slot)
		default:
			s.Pin(slot, b.Pins[s.index(step)])
		}
	}
	s.dismissGuests(step)
	facts := s.Truth.At(step + s.Offset)
	for i := range facts {
		kept := func(b evidence.Body) bool {
			return b.Serial == facts[i].Serial && (b.Vectors != nil || !s.Truth.Everyone && s.fact(s.Case.Step, b.Serial) == nil)
		}
		if taken(facts[i].Serial) && !slices.ContainsFunc(s.Case.Bodies, kept) {
			s.placeGuest(&facts[i], step)
		}
	}
}

// startBeneath is start, but keeps rounding apart from being out of date, which is a matter of the other bodies.
func (s *scratch) startBeneath(b *evidence.Body, taken bool) layout.Vector {
	vector, truth := s.start(b, s.set), s.shown(b, s.From)
	switch {
	case truth == nil || s.always.has(unrounded):
		return vector
	case taken && !b.Own && b != s.subject:
		return truth
	}
	client := b.Vectors[s.index(s.From)]
	for _, binding := range s.collection(b).Bindings {
		switch at := binding.Entry; {
		case binding.Same(client[at], truth[at]):
		case s.beneath.stale && !taken:
			vector[at] = client[at]
		case vector[at] != truth[at]:
			vector[at] = binding.Round(truth[at])
		}
	}
	return vector
}

// anyStale reports whether a simulated body began the span further from the server's than rounding takes it.
func (e *exam) anyStale() bool {
	for i := range e.Case.Bodies {
		b := &e.Case.Bodies[i]
		if truth := e.shown(b, e.From); b.Vectors != nil && truth != nil {
			client := b.Vectors[e.index(e.From)]
			if slices.ContainsFunc(e.collection(b).Bindings, func(binding layout.Binding) bool { return !binding.Same(client[binding.Entry], truth[binding.Entry]) }) {
				return true
			}
		}
	}
	return false
}

// nameOtherBeneath is nameOtherBody, where the subject's own start may be what was stale.
func (e *exam) nameOtherBeneath() {
	e.blend = &blend{}
	alone := e.beneath.stale && e.try(others)
	if e.blend = nil; alone {
		e.blameStale(e.subjectsCulprit(""))
	} else {
		e.nameOtherBody()
	}
}

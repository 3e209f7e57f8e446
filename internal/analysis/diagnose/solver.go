package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// standsOut is how many times further than the solver's data moves a step it must be off, to be worth a search for variables.
const standsOut = 3

// traceBeneath is trace for a world with a solver. Most of its cases have no variable behind them, so it
// searches only where a step stands out. It reports false if it has shown nothing either way.
func (t *Tracer) traceBeneath(e *exam, beat func()) bool {
	t.work += 6 * (trialWork + e.Case.Steps()*len(e.Case.Bodies))
	moved := e.movedBySolver()
	if moved == 0 {
		return false
	}
	for _, suspect := range e.suspects() {
		p := suspect.findProbe()
		if p == nil || p.arose < standsOut*p.solverNoise() || suspect != e && !e.cameThrough(suspect.Case.Subject) || t.size == 0 && !t.inspects() {
			continue
		}
		s := &search{Tracer: t, probe: p, beat: beat}
		if s.name(); p.fault != nil || p.Culprit != nil {
			if e.fault, e.Cause, e.Culprit = p.fault, p.Cause, p.Culprit; suspect == e {
				e.Narrowed, e.Held = p.Narrowed, p.Held
			}
			return true
		}
	}
	if _, excess := e.worstGap(e.gaps); moved < min(excess/10, 1) {
		e.Culprit = untraced(e.Cause)
		return true
	}
	e.blame(cause.Culprit{Variable: cause.Solver}, "the solver's own data, such as its contacts, was not the same on both sides; given the same, they agree")
	return true
}

// suspects are the exam itself, and then the same case about the bot's own body, which may have passed its error on.
func (e *exam) suspects() []*exam {
	own := slices.IndexFunc(e.Case.Bodies, func(b evidence.Body) bool { return b.Own && b.Vectors != nil })
	if e.subject.Own || own < 0 {
		return []*exam{e}
	}
	c := *e.Case
	last := e.fact(c.Step, c.Bodies[own].Serial)
	if last == nil {
		return []*exam{e}
	}
	c.Subject, c.Row = own, slices.Clone(last.Applied)
	e.collection(&c.Bodies[own]).Sync(last.After, c.Row)
	other := newExam(e.game, e.host, &c, nil)
	if other.Proof, other.Case = e.Proof, &c; !other.covers(e.Truth, e.From) {
		return []*exam{e}
	}
	return []*exam{other, e}
}

// cameThrough reports whether most of the error follows from how the two sides moved one other body.
func (e *exam) cameThrough(slot int) bool {
	along := func(side world.Side) layout.Vector {
		s, result := e.open(0, engine.Options{}), layout.Vector(nil)
		defer s.Close()
		for step := e.From + 1; step <= e.Case.Step; step++ {
			s.place(step)
			s.Write(slot, e.account(side, &e.Case.Bodies[slot], step-1))
			result = s.stepAndRead(step)
		}
		return result
	}
	client, server := along(world.Client), along(world.Server)
	e.collect()
	worst, _ := e.worstGap(e.gaps)
	return e.gapsOf(client, e.rowOf(server))[worst] >= e.gaps[worst]/2
}

// movedBySolver is how far, in epsilons, the span's end moves with the solver's data alone: in a fresh
// world, in one that has settled at the start, and in one that has been to the end, as a rebased one has.
func (e *exam) movedBySolver() (most float64) {
	var results []layout.Vector
	for _, settledAt := range []int64{0, e.From, e.Case.Step} {
		s, result := e.open(0, engine.Options{}), layout.Vector(nil)
		if s.place(e.From + 1); settledAt != 0 {
			s.settleAt(settledAt)
		}
		for step := e.From + 1; step <= e.Case.Step; step++ {
			if step > e.From+1 {
				s.place(step)
			}
			result = s.stepAndRead(step)
		}
		s.Close()
		results = append(results, result)
	}
	e.collect()
	for i, result := range results {
		_, excess := e.worstGap(e.gapsOf(result, e.rowOf(results[(i+1)%len(results)])))
		most = max(most, excess)
	}
	return most
}

// settleAt settles the simulated bodies where the client had them at a step, and then rebases them.
func (s *scratch) settleAt(step int64) {
	starts := s.starts
	s.starts = nil
	for _, slot := range s.running {
		s.starts = append(s.starts, placement{slot, s.Case.Bodies[slot].Vectors[s.index(step)]})
	}
	s.restart()
	s.settle(settleSteps)
	s.starts = starts
	s.restart()
}

// solverNoise is how far, in epsilons, the solver's data moves the probe's step.
func (p *probe) solverNoise() float64 {
	settled := p.begin(world.Client, engine.Options{})
	settled.settle(settleSteps)
	warm, cold := p.finish(world.Client, settled), p.finish(world.Client, p.begin(world.Client, engine.Options{}))
	return warm().less(cold()).size()
}

package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

const (
	// standsOut is how many times further than the solver's data moves a step it must be off, to be worth a search for variables.
	standsOut = 3
	// sampledStates are kept from one survey, to tell quickly whether any variable bears on a step.
	sampledStates = 12
)

// traceBeneath is trace for a world with a solver. Most of its cases have no variable behind them, so it
// searches only where a step stands out. It reports false if the solver's data does not bear on the case.
func (t *Tracer) traceBeneath(e *exam) bool {
	t.work += 8 * (trialWork + e.Case.Steps()*len(e.Case.Bodies))
	moved := e.movedBySolver(false)
	// A timer that runs by itself moves the result too, in a world that may have no solver at all.
	if t.hasSolver = t.hasSolver || moved > 0 && e.movedBySolver(true) > 0; moved == 0 || !t.hasSolver {
		return false
	}
	// Where a variable may yet be to blame, the solver's data must be seen to do more.
	_, excess := e.worstGap(e.gaps)
	enough := min(excess, 10) / 100
	for _, suspect := range e.suspects() {
		p := suspect.findProbe()
		if p == nil || p.arose < standsOut*p.solverNoise() || suspect != e && !e.cameThrough(suspect.Case.Subject) {
			continue
		}
		s := &search{Tracer: t, probe: p}
		if t.size > 0 || t.inspects() {
			if t.waste > 0 && !s.anyVariableBears() {
				continue
			}
			s.name()
		}
		if p.fault != nil || p.Culprit != nil {
			if e.fault, e.Cause, e.Culprit = p.fault, p.Cause, p.Culprit; suspect == e {
				e.Narrowed, e.Held = p.Narrowed, p.Held
			}
			return true
		}
		enough = min(excess, 10) / 10
	}
	if moved < enough {
		e.Culprit = untraced(e.Cause)
	} else {
		e.blame(cause.Culprit{Variable: cause.Solver}, "the solver's own data, such as its contacts, differed between the two sides")
	}
	return true
}

// anyVariableBears reports whether the step comes out otherwise from any of a few states that play leads to.
func (s *search) anyVariableBears() bool {
	kind := s.subject.Collection
	if s.sampled == nil {
		s.sampled = map[int][][]engine.Change{}
	}
	if s.sampled[kind] == nil {
		surveyed := s.survey(world.Client, nil)
		for some := range slices.Chunk(surveyed, 1+len(surveyed)/sampledStates) {
			s.sampled[kind] = append(s.sampled[kind], s.withSlot(some[len(some)-1], s.Case.Subject, ownSlot))
		}
	}
	var states [][]engine.Change
	for _, state := range s.sampled[kind] {
		if len(state) > 0 {
			states = append(states, s.withSlot(state, ownSlot, s.Case.Subject))
		}
	}
	return len(states) > 0 && len(s.tryEach(world.Client, nil, states)) > 0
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

// pasts are ways to give a world other solver's data, and leave its bodies as they were: it stays
// fresh, it settles, or it runs ahead and is rebased, as a client's is.
func (e *exam) pasts() []func(*scratch) {
	ahead := func(steps int64) func(*scratch) {
		return func(s *scratch) {
			s.settle(settleSteps)
			for range min(max(steps, 1), evidence.MaxSpan) {
				s.Step(s.From, s.dt)
			}
			s.restart()
		}
	}
	return []func(*scratch){func(*scratch) {}, func(s *scratch) { s.settle(settleSteps) }, ahead(e.Case.Lead), ahead(e.Case.Lead + 2)}
}

// movedBySolver is how far, in epsilons, the span's end moves with the solver's data alone.
// Only if strict are the game's own variables kept from changing along with that data.
func (e *exam) movedBySolver(strict bool) (most float64) {
	var results []layout.Vector
	for _, past := range e.pasts() {
		s, result := e.open(0, engine.Options{Inspect: strict}), layout.Vector(nil)
		for step := e.From + 1; step <= e.Case.Step; step++ {
			if s.place(step); step == e.From+1 && strict {
				s.keepingVariables(past)
			} else if step == e.From+1 {
				past(s)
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

// keepingVariables gives a world a past, and then takes back what that did to the variables that it lists.
func (s *scratch) keepingVariables(past func(*scratch)) {
	inspector, lists := s.World.(engine.Inspector)
	if !lists {
		past(s)
		return
	}
	var before, after []engine.Variable
	inspector.Variables(&before)
	past(s)
	inspector.Variables(&after)
	s.collect()
	inspector.SetVariables(variablesOf(engine.Changes(after, before)))
	s.restart()
}

// solverNoise is how far, in epsilons, the solver's data moves the probe's step.
func (p *probe) solverNoise() (most float64) {
	var misses []func() miss
	for _, past := range p.pasts() {
		s := p.begin(world.Client, engine.Options{})
		past(s)
		misses = append(misses, p.finish(world.Client, s))
	}
	for _, m := range misses[1:] {
		most = max(most, m().less(misses[0]()).size())
	}
	return most
}

package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// requireRepeatable tells hidden state from an impurity that the check's scenes
// did not reach: two fresh worlds hold the same hidden state, so they must agree.
func (e *exam) requireRepeatable(first layout.Vector) { e.requireRepeats(0, first) }

func (e *exam) requireRepeats(set swaps, first layout.Vector) {
	gaps := e.gapsOf(e.restep(set), e.rowOf(first))
	at, excess := e.worstGap(gaps)
	if excess <= 1 || e.fault != nil || first.NonFinite() >= 0 {
		return
	}
	body, field := engine.BodyName(e.tolerance.Name, e.subject.ID), e.fieldName(at)
	failure := &fault.Fault{
		Kind: fault.Nondeterministic, Step: e.Case.Step, Body: body, Field: field,
		Message: fmt.Sprintf("two fresh worlds ran steps %d to %d with the same inputs, and disagreed on %s of %s", e.From+1, e.Case.Step, field, body),
	}
	reads := e.impurities(set)
	for i, read := range reads {
		if i == 0 {
			failure.Kind, failure.Location = read.Kind, read.Location
			failure.Message = fmt.Sprintf("the world reads %s, and %s", read.Call, failure.Message)
		} else {
			failure.Message += fmt.Sprintf("; it also reads %s at %s", read.Call, cmp.Or(read.Location, "an unknown line"))
		}
	}
	e.fault = cmp.Or(e.fault, error(failure))
}

// impurities are the reads of randomness and clocks in one side's steps, the likeliest
// to matter first: one that is made in few steps, and then randomness before a clock.
func (e *exam) impurities(set swaps) (reads []engine.Impurity) {
	s, steps := e.open(set, engine.Options{Audit: true}), map[engine.Impurity]int{}
	defer s.Close()
	for step := e.From + 1; step <= e.Case.Step; step++ {
		s.place(step)
		e.collect()
		e.host.Impurities() // those of loading the world and making bodies
		s.stepAndRead(step)
		e.collect()
		for _, read := range e.host.Impurities() {
			if steps[read]++; steps[read] == 1 {
				reads = append(reads, read)
			}
		}
	}
	slices.Reverse(reads) // a read that is seldom reached tends to come late in a step
	slices.SortStableFunc(reads, func(a, b engine.Impurity) int { return cmp.Or(steps[a]-steps[b], cmp.Compare(b.Kind, a.Kind)) })
	return reads
}

// repeats is how often a span that reads randomness is run again, for a draw that seldom matters.
const repeats = 300

// requireRepeatableLater is requireRepeatable for what two quick runs can miss: a rare draw, a slow
// clock, or one that only the server's build reads.
func (e *exam) requireRepeatableLater() (trials int) {
	for _, side := range []world.Side{world.Client, world.Server} {
		set := e.swapsOf(side)
		if trials++; len(e.impurities(set)) == 0 {
			continue
		}
		first := e.restep(set)
		for n := 0; n < repeats && e.fault == nil; n, trials = n+1, trials+1 {
			e.requireRepeats(set, first)
		}
	}
	return trials
}

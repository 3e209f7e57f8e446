package diagnose

import (
	"cmp"
	"math"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// A row that the bot's own step made, such as a bullet, is wrong either from its start or since.
// An error since is examined as any body's. For one from the start, the trials run the steps that led to the row.

func examineSpawn(g *game.Game, host engine.Host, c *evidence.Case, fetch Fetch) (*evidence.Proof, error) {
	subject := &c.Bodies[c.Subject]
	withBirth := func(request evidence.Request) (*evidence.Truth, error) {
		truth, err := fetch(request)
		if err == nil {
			addBirth(truth, c, g.Layout.Collections[subject.Collection])
		}
		return truth, err
	}
	if subject.MadeAt <= c.From {
		return examine(g, host, c, withBirth)
	}
	birth := *c
	birth.Step = subject.MadeAt
	born := newExam(g, host, &birth, withBirth)
	if !born.learn(0) {
		return &evidence.Proof{Case: c, Cause: cause.Unexamined}, nil
	}
	if fact := born.fact(birth.Step, subject.Serial); fact != nil {
		birth.Row = born.rowOf(fact.After)
	} else if birth.Step < c.Step {
		return &evidence.Proof{Case: c, Cause: cause.Unexamined}, nil
	}
	born.gaps = born.gapsOf(birth.Predicted(), birth.Row)
	worst, excess := born.worstGap(born.gaps)
	if excess <= 1 {
		proof, err := examine(g, host, c, withBirth)
		if excess == 0 || proof.Cause != cause.Unexamined || err != nil {
			return proof, err
		}
		// Nothing grew in flight but a start that was within epsilon.
		born.tolerance.Limits[worst] = born.gaps[worst] / 2
	}
	if born.rewritten() {
		return &evidence.Proof{Case: c, Cause: born.Cause, Culprit: born.Culprit}, nil
	}
	return born.examineBirth(c)
}

// rewritten blames room code, if that set each of the new row's wrong fields before its first step.
func (e *exam) rewritten() bool {
	next := e.Case.Step + 1
	for i, b := range e.tolerance.Bindings {
		if e.gaps[i] > e.tolerance.Limits[i] && !e.wrote(e.Truth.Writes, next, b.Field) {
			return false
		}
	}
	worst, _ := e.worstGap(e.gaps)
	culprit := e.subjectsCulprit(e.fieldName(worst))
	for _, w := range e.writers() {
		if e.wrote(w.writes, next, e.tolerance.Bindings[worst].Field) {
			culprit.Hook, culprit.Location = w.hook, w.location
		}
	}
	e.Cause = cause.ServerWrite
	e.blame(culprit, "%s writes %s of %s, and no client runs it", cmp.Or(culprit.Hook, "room code"), culprit.Field, culprit.Body)
	return true
}

// addBirth gives a truth the row as its step made it, which the server books on the next one.
func addBirth(truth *evidence.Truth, c *evidence.Case, collection *layout.Collection) {
	b := &c.Bodies[c.Subject]
	first, facts := truth.Find(b.MadeAt+1, b.Serial), truth.At(b.MadeAt)
	if first == nil || first.Before == nil || b.MadeAt < truth.From {
		return
	}
	if at, found := slices.BinarySearchFunc(facts, b.Serial, func(f evidence.Fact, serial uint32) int { return cmp.Compare(f.Serial, serial) }); !found {
		made := evidence.Fact{Serial: b.Serial, Collection: b.Collection, ID: b.ID, After: slices.Clone(first.Before), Applied: first.Applied}
		// If a snapshot showed the new row, what differs from that is room code's doing since.
		for _, binding := range collection.Bindings {
			shown := b.Vectors[0][binding.Entry]
			if b.MadeAt == c.From && c.Whole && math.Abs(shown-made.After[binding.Entry]) > binding.LastBits(shown) {
				made.After[binding.Entry] = shown
			}
		}
		truth.Steps[b.MadeAt-truth.From] = slices.Insert(slices.Clip(facts), at, made)
	}
}

// examineBirth swaps the truth in around the bot's own body, and judges each trial by the row that it makes.
// The proof has no truth, since nothing can take it up again.
func (e *exam) examineBirth(c *evidence.Case) (*evidence.Proof, error) {
	proof, steps := &evidence.Proof{Case: c, Cause: cause.Unexamined}, *e.Case
	if steps.Subject = slices.IndexFunc(c.Bodies, func(b evidence.Body) bool { return b.Own }); steps.Subject < 0 {
		return proof, nil
	}
	steps.Row = c.Bodies[steps.Subject].Rows[steps.Steps()]
	maker := newExam(e.game, e.host, &steps, e.fetch)
	maker.born, maker.Truth = e, e.Truth
	if !c.Whole || !maker.covers(e.Truth, c.From) {
		return proof, nil
	}
	steps.Row = maker.rowOf(maker.fact(steps.Step, maker.subject.Serial).After)
	maker.Cause = maker.proveBirth()
	switch {
	case maker.Cause == cause.ServerOnly:
		worst, _ := e.worstGap(e.gaps)
		culprit := e.subjectsCulprit(e.fieldName(worst))
		maker.blame(culprit, "the server's build makes %s with another %s", culprit.Body, culprit.Field)
	case maker.Cause != cause.ServerWrite && maker.Cause != cause.OtherBody: // their culprits are judged by the maker
		maker.nameCulprit()
	}
	if !maker.lost && maker.fault == nil {
		proof.Cause, proof.Parts, proof.Culprit, proof.Trials = maker.Cause, maker.Parts, maker.Culprit, e.Trials
	}
	return proof, maker.fault
}

func (e *exam) proveBirth() cause.Kind {
	born, control := e.born, e.remake(0)
	if !born.judge(0, control, born.rowOf(born.Case.Predicted())) {
		// Chance, or work done once a frame, would spoil the control too.
		if slices.Equal(e.remake(frames), control) {
			return cause.HiddenState
		}
		return cause.Unknown
	}
	var all swaps
	for _, swap := range append(slices.Clone(ownSwaps), others, serverSide) {
		if swap == others && !e.learn(evidence.MaxNearest) {
			return cause.Unexamined
		}
		if swap != serverSide && !e.changes(swap) {
			continue
		}
		if all |= swap; e.try(swap) {
			return e.causeOf(swap)
		}
	}
	if e.try(all) {
		return e.causeOf(minimal(all, e.try))
	}
	return cause.Unknown
}

// remake runs the span in a fresh world, and returns the row in question as the last step
// makes it. If it does not, the row is as far off as can be.
func (e *exam) remake(set swaps) layout.Vector {
	wanted, last := e.born.subject, e.Case.Step
	result := slices.Repeat(layout.Vector{1e30}, e.born.tolerance.Width())
	if e.fault != nil {
		return result
	}
	var asked engine.Spawns
	s := e.open(set, engine.Options{})
	s.runSpan()
	s.ReadSpawns(&asked)
	s.Close()
	if e.collect(); e.fault == nil {
		e.fault = asked.Resolve(last, s.rowInSlot)
	}
	for _, spawn := range asked.Added {
		if e.fault == nil && spawn.ID == wanted.ID && spawn.Collection.Index == wanted.Collection {
			spawn.Collection.Reset(spawn.Row, result)
		}
	}
	return result
}

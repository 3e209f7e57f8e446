package diagnose

import (
	"errors"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

var errForgotten = errors.New("the server has let go of the case's first steps")

// timeline lines up the inputs of a case with the server's steps between two snapshots.
type timeline struct {
	*evidence.Case
	layout *layout.Schema
	truth  *evidence.Truth
	// from is the input that the first snapshot acknowledged.
	from int64
	// moves are indexes into the truth: the step that the first snapshot showed, and then each that moved the subject.
	moves []int
}

// earliestTimeline starts at the first snapshot that the truth reaches back to. It is nil if there is none.
func earliestTimeline(schema *layout.Schema, c *evidence.Case, truth *evidence.Truth) *timeline {
	for from := c.From; from < c.Step; from++ {
		if t := newTimeline(schema, c, truth, from); t != nil {
			return t
		}
	}
	return nil
}

func newTimeline(schema *layout.Schema, c *evidence.Case, truth *evidence.Truth, from int64) *timeline {
	shown := func(input int64) int {
		for at, label := range slices.Backward(truth.Labels) {
			if label == (evidence.Label{Step: c.ServerSteps[input-c.From], Input: input}) {
				return at
			}
		}
		return -1
	}
	first, last := shown(from), shown(c.Step)
	if first < 0 || last <= first {
		return nil
	}
	t := &timeline{Case: c, layout: schema, truth: truth, from: from}
	for at := first; at <= last; at++ {
		fact := t.fact(at, c.Bodies[c.Subject].Serial)
		if input := truth.Labels[at].Input; fact == nil || input < from || input > c.Step {
			return nil
		}
		if at == first || !fact.Held {
			t.moves = append(t.moves, at)
		}
	}
	return t
}

func (t *timeline) fact(at int, serial uint32) *evidence.Fact {
	return t.truth.Find(t.truth.From+int64(at), serial)
}

// input is the last that the server had applied at a move.
func (t *timeline) input(move int) int64 { return t.truth.Labels[t.moves[move]].Input }

// uses counts the subject's steps for each input, from the first snapshot's, which had one before the span.
func (t *timeline) uses() []int {
	if !t.Bodies[t.Subject].Own {
		return nil
	}
	counts := make([]int, t.Step-t.from+1)
	for move := range t.moves {
		counts[t.input(move)-t.from]++
	}
	return counts
}

// kinds says in which ways the subject did not get one step for each input.
func (t *timeline) kinds() (kinds []cause.Kind) {
	counts := t.uses()
	if counts == nil && int64(len(t.moves)-1) != t.Step-t.from {
		return []cause.Kind{cause.OtherBody} // it moves with the server's ticks, or with another's inputs
	}
	if slices.Contains(counts, 0) {
		kinds = append(kinds, cause.DroppedInput)
	}
	if slices.ContainsFunc(counts, func(count int) bool { return count > 1 }) {
		kinds = append(kinds, cause.RepeatedInput)
	}
	return kinds
}

// retimedStep is one of the client's steps, by input, perhaps with the intents of one of the server's.
type retimedStep struct {
	input int64
	// at is an index into the truth, or -1.
	at int
}

// plan lists the steps of the span: the client's own, but as the server ran them in some respects.
func (t *timeline) plan(kinds []cause.Kind) (plan []retimedStep) {
	if slices.Contains(kinds, cause.OtherBody) {
		for move := 1; move < len(t.moves); move++ {
			plan = append(plan, retimedStep{t.input(move), -1})
		}
		return plan
	}
	drops, repeats := slices.Contains(kinds, cause.DroppedInput), slices.Contains(kinds, cause.RepeatedInput)
	move := 0
	for input := t.from; input <= t.Step; input++ {
		used := move < len(t.moves) && t.input(move) == input
		switch {
		case input == t.from:
		case !drops:
			plan = append(plan, retimedStep{input, -1})
		case used: // with any press that was latched from a dropped input
			plan = append(plan, retimedStep{input, t.moves[move]})
		}
		for first := true; move < len(t.moves) && t.input(move) == input; move, first = move+1, false {
			if repeats && !first {
				plan = append(plan, retimedStep{input, t.moves[move]})
			}
		}
	}
	return plan
}

// retime returns the case from the first snapshot on, with the steps of a plan.
// Its vectors after the first are still those that the client predicted for each input.
func (t *timeline) retime(kinds []cause.Kind) *evidence.Case {
	plan := t.plan(kinds)
	order := []int{int(t.from - t.From)}
	for _, step := range plan {
		order = append(order, int(max(step.input, t.from+1)-t.From))
	}
	c := *t.Case
	c.From, c.Step, c.Whole, c.ServerSteps = t.from, t.from+int64(len(plan)), t.Whole && t.from == t.From, nil
	c.Inputs, c.SentLate, c.Bodies = pick(t.Inputs, order), pick(t.SentLate, order), slices.Clone(t.Bodies)
	for i := range c.Bodies {
		b := &c.Bodies[i]
		b.Vectors, b.Rows, b.Pins = pick(b.Vectors, order), pick(b.Rows, order), pick(b.Pins, order)
		for n, step := range plan {
			if fact := t.fact(step.at, b.Serial); b.Own && b.Rows != nil && fact != nil && !fact.Overridden {
				row := slices.Clone(b.Rows[n+1])
				for _, field := range t.layout.Collections[b.Collection].IntentFields {
					row[field] = fact.Applied[field]
				}
				b.Rows[n+1] = row
			}
		}
	}
	return &c
}

func pick[T any](list []T, order []int) (picked []T) {
	if list == nil {
		return nil
	}
	for _, at := range order {
		picked = append(picked, list[at])
	}
	return picked
}

// byMove is the truth with one step for each of the subject's moves, numbered on from the first snapshot's input.
func (t *timeline) byMove() *evidence.Truth {
	truth := &evidence.Truth{From: t.from, Everyone: t.truth.Everyone}
	for move, at := range t.moves {
		facts := slices.Clone(t.truth.Steps[at])
		for i := 0; move > 0 && i < len(facts); i++ {
			t.bridge(&facts[i], t.moves[move-1], at)
		}
		truth.Steps = append(truth.Steps, facts)
	}
	for _, write := range t.truth.Writes {
		write.From, write.To = t.firstMove(write.From), max(t.firstMove(write.To), t.firstMove(write.To+1)-1)
		truth.Writes = append(truth.Writes, write)
	}
	return truth
}

// firstMove is the number, in byMove's truth, of the first move at or after one of the server's steps.
func (t *timeline) firstMove(step int64) int64 {
	move, _ := slices.BinarySearchFunc(t.moves, step, func(at int, step int64) int { return int(t.truth.Labels[at].Step - step) })
	return t.from + int64(move)
}

// bridge has a fact say where its body began, if that changed in the steps that were left out since an earlier one.
func (t *timeline) bridge(fact *evidence.Fact, earlier, at int) {
	for between := earlier + 1; between < at; between++ {
		if was := t.fact(between, fact.Serial); was != nil && (was.Before != nil || !was.Held) {
			fact.Moved = fact.Moved || !was.Held
			if last := t.fact(at-1, fact.Serial); fact.Before == nil && last != nil {
				fact.Before = last.After
			}
		}
	}
}

// byInput is the truth as an episode tells it: for each input, the last step that moved the subject up to then.
func (t *timeline) byInput() *evidence.Truth {
	moved := t.byMove()
	truth := &evidence.Truth{From: t.from, Everyone: moved.Everyone, Steps: moved.Steps[:1:1]}
	move := 0
	for input := t.from + 1; input <= t.Step; input++ {
		last := move
		for move+1 < len(t.moves) && t.input(move+1) <= input {
			move++
		}
		facts := slices.Clone(moved.Steps[move])
		for i := 0; move == last && i < len(facts); i++ {
			facts[i].Before = nil
		}
		truth.Steps = append(truth.Steps, facts)
	}
	return truth
}

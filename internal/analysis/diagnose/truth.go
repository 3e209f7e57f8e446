package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// Request asks for the truth about a case's predicted bodies, and so many neighbours.
func Request(c *evidence.Case, nearest int) evidence.Request {
	request := evidence.Request{Player: c.Bot, From: c.From - 1, To: c.Step + 1, Serials: []uint32{c.Bodies[c.Subject].Serial}, Nearest: nearest, Writes: true}
	if first := slices.IndexFunc(c.ServerSteps, func(step int64) bool { return step > 0 }); first >= 0 {
		request.From, request.To = c.ServerSteps[first], c.ServerSteps[c.Steps()]
	}
	for i := range c.Bodies {
		if i != c.Subject && c.Bodies[i].Vectors != nil {
			request.Serials = append(request.Serials, c.Bodies[i].Serial)
		}
	}
	return request
}

func (e *exam) learn(nearest int) bool {
	truth, err := e.fetch(Request(e.Case, nearest))
	// On a second asking, the server may have let go of the steps that the trials began at.
	if e.lost = err != nil || e.Truth != nil && !e.covers(truth, e.From); e.lost {
		return false
	}
	e.Truth = truth
	return true
}

// covers reports whether a truth has the subject in every step from one on.
func (e *exam) covers(truth *evidence.Truth, from int64) bool {
	for step := from; step <= e.Case.Step; step++ {
		if truth.Find(step+e.Offset, e.subject.Serial) == nil {
			return false
		}
	}
	return true
}

// align finds which of the server's steps the snapshot really showed, and the
// first step that both accounts hold. It reports whether any span is left.
func (e *exam) align() bool {
	best := 0
	for _, offset := range []int64{0, 1, -1} {
		end := e.Truth.Find(e.Case.Step+offset, e.subject.Serial)
		if end == nil || !e.tolerance.Compare(end.After, e.Case.Row).Exact {
			continue
		}
		// A body at rest fits several steps, and then the span's start decides.
		fit := 1
		if start := e.Truth.Find(e.From+offset, e.subject.Serial); start != nil && e.tolerance.Compare(start.After, e.rowOf(e.subject.Vectors[0])).Fields == 0 {
			fit = 2
		}
		if fit > best {
			e.Offset, best = offset, fit
		}
	}
	for e.From < e.Case.Step && !e.covers(e.Truth, e.From) {
		e.From++
	}
	return e.From < e.Case.Step
}

// fact is the server's account of a body at one of the case's steps, or nil.
func (e *exam) fact(step int64, serial uint32) *evidence.Fact {
	return e.Truth.Find(step+e.Offset, serial)
}

func (e *exam) index(step int64) int { return int(step - e.Case.From) }

func (e *exam) collection(b *evidence.Body) *layout.Collection {
	return e.game.Layout.Collections[b.Collection]
}

// shown is a body as the server had it when the snapshot of a step
// left, or nil. That includes what room code wrote after the step, which the
// server books on the next one but which the client, at the span's start, already has.
func (e *exam) shown(b *evidence.Body, step int64) layout.Vector {
	fact := e.fact(step, b.Serial)
	if fact == nil {
		return nil
	}
	next := e.fact(step+1, b.Serial)
	if step != e.From || next == nil || next.Before == nil || b.Vectors == nil {
		return fact.After
	}
	shown, client := slices.Clone(fact.After), b.Vectors[e.index(step)]
	for _, binding := range e.collection(b).Bindings {
		if at := binding.Entry; binding.Same(client[at], next.Before[at]) && !binding.Same(client[at], shown[at]) {
			shown[at] = next.Before[at]
		}
	}
	return shown
}

// written returns a body before and after room code changed it ahead of a step, or nils.
func (e *exam) written(b *evidence.Body, step int64) (from, to layout.Vector) {
	if fact := e.fact(step, b.Serial); fact != nil && fact.Before != nil && !fact.Moved {
		if from = e.shown(b, step-1); from != nil && !slices.Equal(from, fact.Before) {
			return from, fact.Before
		}
	}
	return nil, nil
}

// writtenLast is written for what room code did to the subject after the last
// step and before the snapshot, such as a respawn.
func (e *exam) writtenLast() (from, to layout.Vector) {
	last := e.fact(e.Case.Step, e.subject.Serial)
	if last == nil || e.tolerance.Compare(last.After, e.Case.Row).Exact {
		return nil, nil
	}
	from, to = last.After, slices.Clone(last.After)
	for _, b := range e.tolerance.Bindings {
		if b.Type.Round(from[b.Entry]) != e.Case.Row[b.Field] {
			to[b.Entry] = e.Case.Row[b.Field]
		}
	}
	return from, to
}

// RepeatWrite does to a vector what room code did to the server's. A pose moves by
// the same amount, so that an error from before the write is still there after it.
func RepeatWrite(vector, from, to layout.Vector) {
	for i := range vector {
		switch {
		case from[i] == to[i]:
		case vector[i] == from[i] || i >= layout.PoseChannels || i >= layout.QX && i <= layout.QW:
			vector[i] = to[i]
		default:
			vector[i] += to[i] - from[i]
		}
	}
}

// sentLate reports whether the bot itself was late with the first input that the server went without.
func (e *exam) sentLate() bool {
	for step := e.From + 1; step <= e.Case.Step; step++ {
		for i := range e.Case.Bodies {
			if b := &e.Case.Bodies[i]; b.Own && !slices.Equal(e.row(b, step, inputs), b.Rows[e.index(step)]) {
				return e.Case.SentLate[e.index(step)]
			}
		}
	}
	return false
}

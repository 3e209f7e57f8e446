package diagnose

import (
	"cmp"
	"math/bits"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// anyStep stands for the step of a write to a field that has no place in a vector,
// and noField for the field of a pose channel that the schema does not map.
const anyStep, noField = -1, -1

// writer is one line of room code, and its writes to the subject.
type writer struct {
	hook, location string
	writes         []evidence.Write
}

func (e *exam) writers() (all []*writer) {
	for _, write := range e.Truth.Writes {
		at := slices.IndexFunc(all, func(w *writer) bool { return w.hook == write.Hook && w.location == write.Location })
		if at < 0 {
			at, all = len(all), append(all, &writer{hook: write.Hook, location: write.Location})
		}
		all[at].writes = append(all[at].writes, write)
	}
	return all
}

// during reports whether a write came ahead of a step.
func (e *exam) during(write evidence.Write, step int64) bool {
	return step == anyStep || write.From <= step+e.Offset && step+e.Offset <= write.To
}

// wrote reports whether some writes are known to have set a field ahead of a step.
func (e *exam) wrote(writes []evidence.Write, step int64, field int) bool {
	return field != noField && slices.ContainsFunc(writes, func(w evidence.Write) bool { return w.Fields&(1<<field) != 0 && e.during(w, step) })
}

// accountsFor is wrote, but code that held the body itself also answers for whatever no other code is known to have set.
func (e *exam) accountsFor(w *writer, step int64, field int) bool {
	held := step != anyStep && slices.ContainsFunc(w.writes, func(w evidence.Write) bool { return w.Fields == 0 && e.during(w, step) })
	return e.wrote(w.writes, step, field) || held && !e.wrote(e.Truth.Writes, step, field)
}

// nameWriter finds the line without whose writes most of the error is back.
func (e *exam) nameWriter() {
	var found []*writer
	most := 0.0
	for _, w := range e.writers() {
		e.omits = func(step int64, field int) bool { return e.accountsFor(w, step, field) }
		result := e.restep(writes | e.always)
		if e.judge(writes, result, e.Case.Row) {
			continue
		}
		if _, excess := e.worstGap(e.gapsOf(result, e.Case.Row)); excess > most {
			found, most = []*writer{w}, excess
		} else if excess == most {
			found = append(found, w)
		}
	}
	e.omits = nil
	culprit := e.subjectsCulprit("")
	if e.writtenByUpdate() {
		e.Cause = cause.PerFrame
		e.nameUpdatedField()
		return
	}
	// Lines that wrote the same thing in the same step cannot be told apart.
	if len(found) > 0 && !slices.ContainsFunc(found, func(w *writer) bool { return w.hook != found[0].hook }) {
		culprit.Hook = found[0].hook
	}
	what := culprit.Body
	if len(found) == 1 {
		var fields uint64
		for _, write := range found[0].writes {
			fields |= write.Fields
		}
		if field := bits.TrailingZeros64(fields); bits.OnesCount64(fields) == 1 && field < len(e.tolerance.Fields) {
			culprit.Field = e.tolerance.Fields[field].Name
			what = culprit.Field + " of " + what
		}
		culprit.Location = found[0].location
	}
	e.blame(culprit, "%s writes %s, and no client runs it", cmp.Or(culprit.Hook, "room code"), what)
}

// spared is a write to a body, without what the focus omits.
func (e *exam) spared(b *evidence.Body, step int64, from, to layout.Vector) layout.Vector {
	if e.omits == nil || b != e.subject {
		return to
	}
	to = slices.Clone(to)
	for index := range to {
		if e.omits(step, e.fieldOf(index)) {
			to[index] = from[index]
		}
	}
	return to
}

func (e *exam) omitted(b *evidence.Body, step int64, field int) bool {
	return e.omits != nil && b == e.subject && e.omits(step, field)
}

func (e *exam) fieldOf(entry int) int {
	if binding := bindingOf(e.tolerance.Collection, entry); binding != nil {
		return binding.Field
	}
	return noField
}

// writtenByUpdate reports whether all that looks like room code's writing is the
// stepper's own update, which a server that runs room code cannot tell from it.
func (e *exam) writtenByUpdate() (found bool) {
	for step := e.From + 1; step <= e.Case.Step; step++ {
		from, to := e.written(e.subject, step)
		if from == nil {
			continue
		}
		for index := range from {
			if from[index] != to[index] && e.wrote(e.Truth.Writes, step, e.fieldOf(index)) {
				return false
			}
		}
		updated := e.updated(from)
		for index := range from {
			if from[index] != to[index] && from[index] == updated[index] {
				return false
			}
		}
		found = true
	}
	return found
}

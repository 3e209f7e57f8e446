package analyze

import (
	"math"
	"slices"
)

// There is no world to re-step here. So a cause is named only where the traces
// themselves hold the evidence, and anything else is unknown.

// roundedApart reports whether every wrong field is one and the same number in single precision.
func roundedApart(p *pair) bool {
	for field := range each(p.Fields) {
		predicted, actual := p.client.values[p.columns[field]], p.server.values[p.columns[field]]
		if math.Abs(actual) > math.MaxFloat32 || float32(predicted) != float32(actual) {
			return false
		}
	}
	return true
}

// inputEvidence follows whether a body's error began with the server applying
// an earlier input of the client's, and has had no other source since.
type inputEvidence struct {
	recent [32]uint64
	sent   int
	// suspected says that it has. lateAt is the last step with such an input,
	// and errorBefore the distance before the first.
	suspected   bool
	lateAt      int64
	errorBefore float64
}

func (e *inputEvidence) remember(client *line) {
	e.recent[e.sent%len(e.recent)] = client.input
	e.sent++
}

func (e *inputEvidence) observe(t *track, p *pair) {
	sent, applied := p.client.input, p.server.input
	switch {
	case t.last == nil || sent == 0 || applied == 0 || t.last.shape != p.shape || jolted(t, p):
		e.suspected = false
	case sent != applied:
		if !e.suspected {
			e.errorBefore = t.last.Distance
		}
		// An input that the client never had was not late: something overrode it.
		e.suspected, e.lateAt = slices.Contains(e.recent[:], applied), p.step()
	case e.suspected && e.lateAt != t.last.step():
		// The input has had a step to show. What it did may build up, but not arrive at once.
		e.suspected = !leapt(t.last, p) && (p.Distance > e.errorBefore || p.speedGap() > 0)
	}
}

// proves holds when at least nine tenths of the error came after the late input.
func (e *inputEvidence) proves(p *pair) bool {
	return e.suspected && e.errorBefore <= p.Distance/10
}

// jolted reports whether the server's body changed course with no change of input.
func jolted(t *track, p *pair) bool {
	if t.before == nil || t.before.server.input != p.server.input || t.last.server.input != p.server.input {
		return false
	}
	steps := float64(p.step()-t.last.step()) / float64(t.last.step()-t.before.step())
	expected := t.last.actual().minus(t.before.actual()).times(steps)
	return p.actual().minus(t.last.actual()).minus(expected).length() > max(p.slack(), p.Distance/10)
}

// leapt reports whether any field's gap changed by more than its tolerance between two pairs of one shape.
func leapt(from, to *pair) bool {
	for field, column := range to.columns {
		before := from.client.values[column] - from.server.values[column]
		if math.Abs(to.client.values[column]-to.server.values[column]-before) > to.Limits[field] {
			return true
		}
	}
	return false
}

// offsetEvidence follows whether every line of a body so far matches the other side's, one step away.
type offsetEvidence struct {
	// refuted is for a server that is a step ahead, and one that is a step behind.
	refuted [2]bool
	// varied says that the wrong lines have had different gaps. One constant
	// gap proves nothing: a shove along a straight path gives the same.
	varied   bool
	firstGap *vector
}

func (e *offsetEvidence) observe(j *judge, last, p *pair) {
	if last != nil && e.possible() {
		for i, lines := range [2][2]*line{{p.client, last.server}, {last.client, p.server}} {
			shifted := j.compare(lines[0], lines[1])
			if p.step() != last.step()+1 || shifted == nil || shifted.wrong() || shifted.Distance > max(last.Distance, p.Distance)/10 {
				e.refuted[i] = true
			}
		}
	}
	if !p.wrong() {
		return
	}
	if e.firstGap == nil {
		e.firstGap = new(p.gap())
	}
	e.varied = e.varied || p.gap().minus(*e.firstGap).length() > p.slack()
}

func (e *offsetEvidence) possible() bool { return !e.refuted[0] || !e.refuted[1] }
func (e *offsetEvidence) proves() bool   { return e.possible() && e.varied }

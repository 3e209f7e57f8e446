package predict

import (
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// ring holds one value for each of a run of steps, and grows with the run.
// Values keep their memory when reused, so a pending read into one stays valid.
type ring[T any] struct {
	values []T // a power of two long
}

func (r *ring[T]) at(step int64) *T { return &r.values[step&int64(len(r.values)-1)] }

// claim returns the place of a step without disturbing those from oldest up to it.
func (r *ring[T]) claim(step, oldest int64) *T {
	if needed := step - oldest + 1; needed > int64(len(r.values)) {
		size := int64(16)
		for size < needed {
			size *= 2
		}
		grown := ring[T]{make([]T, size)}
		for i := range int64(len(r.values)) {
			*grown.at(oldest + i) = *r.at(oldest + i)
		}
		*r = grown
	}
	return r.at(step)
}

// stepRecord is what went into one step.
type stepRecord struct {
	input    []float64
	sentLate bool
	// journalAt is the journal's position when the step was last run.
	journalAt int64
}

// moment is one predicted body as a step ended, and the row that steered it there.
type moment struct {
	vector layout.Vector
	row    []float64
}

// oldest is the first step that history must still hold.
func (p *Predictor) oldest() int64 {
	if p.config.Witness == nil || len(p.predicted) == 0 {
		return p.latest
	}
	return max(p.anchor, p.latest-evidence.MaxSpan)
}

// moment returns a body's place in history for a step.
func (p *Predictor) moment(b *body, step int64) *moment {
	m := b.history.claim(step, p.oldest())
	if m.vector == nil {
		width := b.collection.Width()
		values := make([]float64, width+len(b.row))
		m.vector, m.row = values[:width:width], values[width:]
	}
	return m
}

// adopt jumps to a snapshot that is ahead of the present. Bodies stay where they stood.
func (p *Predictor) adopt() {
	old := p.present
	p.present, p.anchor, p.bias.marked = p.latest, p.latest, false
	record := p.steps.claim(p.present, p.present)
	record.input, record.sentLate = append(record.input[:0], make([]float64, len(p.config.Schema.Input))...), false
	for _, b := range p.predicted {
		last := b.history.at(old).vector
		copy(p.moment(b, p.present).vector, last)
	}
	p.adoptSpawns()
}

// forget drops the evidence that no case can reach any more.
func (p *Predictor) forget() {
	needed := p.journal.End()
	if len(p.predicted) > 0 && p.oldest() < p.present {
		needed = p.steps.at(p.oldest() + 1).journalAt
	}
	p.journal.Forget(needed)
	p.forgetSpawns()
	stale := 0
	for stale < len(p.departed) && p.departed[stale].goneAt <= needed {
		p.spare.Put(p.departed[stale])
		stale++
	}
	p.departed = p.departed[:copy(p.departed, p.departed[stale:])]
}

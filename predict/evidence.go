package predict

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/base/pool"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// journal is an undo log of the proxies' pins. Walking it back gives the pins
// that any recent step ran with, for far less than a copy per step.
type journal struct{ pool.Log[change] }

var journalPages pool.Pages[change]

// change is the value that one number of a pin had before.
type change struct {
	serial uint32
	entry  int32
	old    float64
}

// mark returns a position that is later than that of every step run so far.
func (j *journal) mark() int64 {
	j.Append(change{entry: -1})
	return j.End()
}

// swapPinEntry sets one number of a pin: the vector's, then drift, From and Span.
func swapPinEntry(pin *layout.Pin, entry int, value float64) (old float64) {
	if entry < len(pin.Vector) {
		old, pin.Vector[entry] = pin.Vector[entry], value
		return old
	}
	switch entry - len(pin.Vector) {
	case 0:
		old, pin.Drift.X = pin.Drift.X, value
	case 1:
		old, pin.Drift.Y = pin.Drift.Y, value
	case 2:
		old, pin.Drift.Z = pin.Drift.Z, value
	case 3:
		old, pin.From = float64(pin.From), int64(value)
	default:
		old, pin.Span = float64(pin.Span), int64(value)
	}
	return old
}

// evidence copies out everything that went into the subject's misprediction.
func (p *Predictor) evidence() *evidence.Case {
	c := &evidence.Case{
		From: p.oldest(), Step: p.latest, Lead: p.present - p.latest, Whole: p.oldest() == p.anchor,
		Timestep: p.config.Tuning.Timestep, Row: slices.Clone(p.subject.row), Distance: p.subjectDistance,
	}
	for step := c.From; step <= min(c.Step+1, p.present); step++ {
		record := p.steps.at(step)
		c.Inputs, c.SentLate = append(c.Inputs, slices.Clone(record.input)), append(c.SentLate, record.sentLate)
	}
	first, last := p.steps.at(c.From+1).journalAt, p.steps.at(c.Step).journalAt
	bodies := slices.DeleteFunc(slices.Concat(p.inView, p.departed), func(b *body) bool {
		return b.slot < 0 || b.bornAt > last || b.goneAt <= first || b.removedBy(c.From)
	})
	slices.SortFunc(bodies, func(a, b *body) int { return cmp.Compare(a.bornAt, b.bornAt) })
	c.Subject, c.Past = slices.Index(bodies, p.subject), p.pastOfSubject(bodies)
	c.Bodies = make([]evidence.Body, len(bodies))
	var copies pool.Pool[layout.Pin]
	for i, b := range bodies {
		told := &c.Bodies[i]
		*told = evidence.Body{Serial: b.serial, Collection: b.collection.Index, ID: b.id, Own: b.own, RemovedAt: b.removedAt, Created: copies.Copy(nil, b.created)}
		for step := c.From; b.predicted && step <= c.Step; step++ {
			m := b.history.at(step)
			told.Vectors, told.Rows = append(told.Vectors, copies.Copy(nil, m.vector)), append(told.Rows, copies.Copy(nil, m.row))
		}
	}
	p.recallPins(c, bodies, &copies)
	p.tellSpawns(c, bodies)
	return c
}

// recallPins fills in each proxy's pin for each step, undoing from the newest back.
func (p *Predictor) recallPins(c *evidence.Case, bodies []*body, copies *pool.Pool[layout.Pin]) {
	pins := make([]*layout.Pin, len(bodies))
	private := make([]bool, len(bodies)) // pins[i] is a copy that no step holds yet
	width := c.Steps() + 1
	table := make([]*layout.Pin, len(bodies)*width)
	for i, b := range bodies {
		if !b.predicted {
			pins[i], private[i] = clonePin(&b.pin, copies), true
			c.Bodies[i].Pins = table[i*width:][:width:width]
		}
	}
	position, owner := p.journal.End(), -1
	for step := c.Step; step > c.From; step-- {
		ranAt := p.steps.at(step).journalAt
		for ; position > ranAt; position-- {
			undo := p.journal.At(position - 1)
			// A row that left and came back is two bodies with one serial.
			owns := func(b *body) bool {
				return b.serial == undo.serial && !b.predicted && b.bornAt < position && position < b.goneAt
			}
			if owner < 0 || !owns(bodies[owner]) {
				owner = slices.IndexFunc(bodies, owns)
			}
			if owner < 0 || undo.entry < 0 {
				continue
			}
			if !private[owner] {
				pins[owner], private[owner] = clonePin(pins[owner], copies), true
			}
			swapPinEntry(pins[owner], int(undo.entry), undo.old)
		}
		for i, b := range bodies {
			if !b.predicted && b.bornAt <= ranAt && ranAt < b.goneAt {
				c.Bodies[i].Pins[step-c.From], private[i] = pins[i], false
			}
		}
	}
}

func clonePin(pin *layout.Pin, copies *pool.Pool[layout.Pin]) *layout.Pin {
	clone := copies.Get()
	*clone = *pin
	clone.Vector = copies.Copy(nil, pin.Vector)
	return clone
}

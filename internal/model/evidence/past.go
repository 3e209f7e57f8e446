package evidence

import (
	"slices"

	"simulate.example/simulate/internal/model/layout"
)

// PastSpan is how many steps a Past reaches back.
const PastSpan = 600

// Past is what a client has seen of one body lately. It stands in for the truth
// of a server that gives none. Its lists only grow at the end and shrink at the
// start, so a copy stays as it was, and another goroutine may read it.
type Past struct {
	// Inputs are the client's own, for the step First and each after it.
	First     int64
	Inputs    [][]float64
	Sightings []Sighting
	// Moves, in a case, has an entry for each of its bodies.
	Moves []Move
}

// Sighting is a body in one snapshot, and what the client had predicted for it.
type Sighting struct {
	Step      int64
	Row       []float64
	Predicted layout.Vector
}

// Move is another body's rows in the last two snapshots. Both are nil if it has left the view.
type Move struct{ Before, After []float64 }

// End is the first step whose input is not held yet.
func (p *Past) End() int64 { return p.First + int64(len(p.Inputs)) }

// Input returns the input of a step, or nil.
func (p *Past) Input(step int64) []float64 {
	if step < p.First || step >= p.End() {
		return nil
	}
	return p.Inputs[step-p.First]
}

// AddInput copies the input of a step. One that does not follow the last starts the list again.
func (p *Past) AddInput(step int64, input []float64) {
	if step != p.End() {
		p.First, p.Inputs = step, nil
	}
	kept := p.Input(step - 1)
	if kept == nil || !slices.Equal(kept, input) {
		kept = append([]float64{}, input...)
	}
	if p.Inputs = append(p.Inputs, kept); len(p.Inputs) > PastSpan {
		p.First, p.Inputs = p.First+1, p.Inputs[1:]
	}
}

// AddSighting copies a row and the prediction for it.
func (p *Past) AddSighting(step int64, row []float64, predicted layout.Vector) {
	for len(p.Sightings) > 1 && p.Sightings[0].Step < step-PastSpan {
		p.Sightings = p.Sightings[1:]
	}
	p.Sightings = append(p.Sightings, Sighting{step, slices.Clone(row), slices.Clone(predicted)})
}

// Since returns a past with only the sightings from a step on. Of nil, it is an empty one.
func (p *Past) Since(step int64) *Past {
	since := &Past{}
	for i := 0; p != nil && i < len(p.Sightings); i++ {
		if p.Sightings[i].Step >= step {
			since.Sightings = append(since.Sightings, p.Sightings[i])
		}
	}
	return since
}

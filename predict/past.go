package predict

import (
	"slices"

	"simulate.example/simulate/internal/model/evidence"
)

// extendPasts adds the latest snapshot, and the inputs up to it, to the past of each predicted body.
func (p *Predictor) extendPasts(ahead bool) {
	if !p.config.KeepsPast || p.config.Witness == nil {
		return
	}
	for _, b := range p.predicted {
		past := &b.past
		if ahead {
			*past = evidence.Past{}
			continue
		}
		if len(past.Sightings) == 0 {
			// The body starts where the last rebase put it.
			start, row := b.history.at(p.oldest()).vector, slices.Clone(b.row)
			b.collection.Sync(start, row)
			past.AddSighting(p.oldest(), row, start)
			past.First = p.oldest() + 1
		}
		for step := past.End(); step <= min(p.latest+1, p.present); step++ {
			past.AddInput(step, p.steps.at(step).input)
		}
		if b.currentAt == p.latest {
			past.AddSighting(p.latest, b.row, b.history.at(p.latest).vector)
		}
	}
}

// pastOfSubject returns the subject's past, with the last move of each of its case's bodies.
func (p *Predictor) pastOfSubject(bodies []*body) *evidence.Past {
	past := p.subject.past
	if len(past.Sightings) < 2 {
		return nil
	}
	previous := past.Sightings[len(past.Sightings)-2].Step
	past.Moves = make([]evidence.Move, len(bodies))
	for i, b := range bodies {
		if b.left {
			continue
		}
		before := slices.Clone(b.row)
		if seen := b.past.Sightings; len(seen) > 1 {
			before = seen[len(seen)-2].Row
		} else if !b.predicted {
			// The pin is still the last snapshot's, but for the position of a proxy that is drawn on the move.
			vector := slices.Clone(b.pin.Vector)
			if p.config.Proxies != "latest" {
				at := b.trail.at(previous)
				copy(vector, []float64{at.X, at.Y, at.Z})
			}
			b.collection.Sync(vector, before)
		}
		past.Moves[i] = evidence.Move{Before: before, After: slices.Clone(b.row)}
	}
	return &past
}

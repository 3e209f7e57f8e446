package core

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/base/nearest"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// truthSteps covers the longest case and the time it takes a bot to ask about it.
const truthSteps = evidence.MaxSpan + 72

// truthRing keeps every body's last steps, unrounded. The oldest is overwritten.
type truthRing struct {
	steps [truthSteps]truthStep
	// born is the highest serial that has been kept.
	born uint32
}

type truthStep struct {
	step   int64
	bodies []truthBody // in creation order
	// serials and positions are by body. Searches read only these, and so few cache lines.
	serials   []uint32
	positions []world.Vec3
	values    []float64
}

// truthBody locates a body's After, Applied and perhaps Before in its step's values.
type truthBody struct {
	collection                  *layout.Collection
	id                          string
	offset                      uint32
	written, missed, overridden bool
}

func (s *Server) keepTruth(r *hostedRoom) error {
	if s.config.Game.Scenario.Diagnosis.Off {
		return nil
	}
	kept := &r.truth.steps[s.schedule.step%truthSteps]
	kept.step, kept.bodies, kept.values = s.schedule.step, kept.bodies[:0], kept.values[:0]
	kept.serials, kept.positions = kept.serials[:0], kept.positions[:0]
	for _, e := range r.Entities() {
		if e.Slot < 0 {
			continue
		}
		owner := s.clients[e.Player]
		body := truthBody{
			collection: e.Layout, id: e.Name, offset: uint32(len(kept.values)),
			written: e.Written || e.Serial > r.truth.born, missed: owner != nil && !owner.fed, overridden: e.Overridden,
		}
		r.truth.born = max(r.truth.born, e.Serial)
		kept.bodies = append(kept.bodies, body)
		kept.serials, kept.positions = append(kept.serials, e.Serial), append(kept.positions, e.After.Position())
		kept.values = append(append(kept.values, e.After...), e.Applied...)
		if body.written {
			kept.values = append(kept.values, e.Before...)
		}
	}
	return nil
}

// Truth returns a copy of what happened in the requested steps that are still kept.
func (s *Server) Truth(request evidence.Request) *evidence.Truth {
	truth := &evidence.Truth{From: request.From, Everyone: true}
	c := s.clients[request.Player]
	if c == nil || c.room == nil || len(request.Serials) == 0 {
		return truth
	}
	var steps []*truthStep
	for step := max(request.From, s.schedule.step-truthSteps+1, 1); step <= min(request.To, s.schedule.step); step++ {
		if kept := &c.room.truth.steps[step%truthSteps]; kept.step == step {
			steps = append(steps, kept)
		}
	}
	if len(steps) == 0 {
		return truth
	}
	serials := neighbours(steps, request)
	truth.From = steps[0].step
	for _, step := range steps {
		facts := step.facts(serials)
		truth.Steps = append(truth.Steps, facts)
		truth.Everyone = truth.Everyone && len(facts) == len(step.bodies)
	}
	return truth
}

// neighbours returns the serials that a request covers, in rising order.
func neighbours(steps []*truthStep, request evidence.Request) []uint32 {
	serials := slices.Compact(slices.Sorted(slices.Values(request.Serials)))
	var hits []nearest.Hit
	reach := math.Inf(1)
	for _, step := range steps {
		subject, found := slices.BinarySearch(step.serials, request.Serials[0])
		if !found || request.Nearest <= 0 || len(serials) > evidence.MaxNearest {
			continue
		}
		count := min(min(request.Nearest, evidence.MaxNearest)+1, len(step.bodies))
		// The nearest are seldom much farther than they were a step before.
		if hits = step.within(subject, 1.5*reach, hits); len(hits) < count {
			hits = step.within(subject, math.Inf(1), hits)
		}
		nearest.Select(hits, count-1)
		reach = hits[count-1].Squared
		for _, hit := range hits[:count] {
			serial := step.serials[hit.Index]
			if at, found := slices.BinarySearch(serials, serial); !found {
				serials = slices.Insert(serials, at, serial)
			}
		}
	}
	return serials
}

// within replaces hits with the bodies up to a squared distance from one of them.
func (t *truthStep) within(subject int, limit float64, hits []nearest.Hit) []nearest.Hit {
	hits = hits[:0]
	for i, position := range t.positions {
		if squared := layout.DistanceSquared(t.positions[subject], position); !(squared > limit) {
			hits = append(hits, nearest.Hit{Squared: squared, Index: i})
		}
	}
	return hits
}

func (t *truthStep) facts(serials []uint32) []evidence.Fact {
	facts := make([]evidence.Fact, 0, len(serials))
	copies := make([]float64, 0, min(len(t.values), len(serials)*(len(t.values)/max(1, len(t.bodies))+4)))
	for _, serial := range serials {
		at, found := slices.BinarySearch(t.serials, serial)
		if !found {
			continue
		}
		b := &t.bodies[at]
		width, fields := b.collection.Width(), len(b.collection.Fields)
		size := width + fields
		if b.written {
			size += width
		}
		copies = append(copies, t.values[b.offset:][:size]...)
		values := slices.Clip(copies[len(copies)-size:])
		fact := evidence.Fact{
			Serial: serial, Collection: b.collection.Index, ID: b.id, Missed: b.missed, Overridden: b.overridden,
			After: values[:width], Applied: values[width : width+fields],
		}
		if b.written {
			fact.Before = values[width+fields:]
		}
		facts = append(facts, fact)
	}
	return facts
}

package core

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/base/nearest"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// truthSteps covers the longest case and the time it takes a bot to ask about it.
const truthSteps = evidence.MaxSpan + 72

// truthLength leaves room for a queue's extra steps.
func truthLength(settings *scenarios.Server) int {
	if settings.Inputs == "queue" {
		return 3 * truthSteps
	}
	return truthSteps
}

// truthRing keeps every body's last steps, unrounded. The oldest is overwritten.
type truthRing struct {
	steps []truthStep
	// count is how many have been kept so far.
	count int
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
	collection                        *layout.Collection
	id                                string
	offset                            uint32
	written, missed, overridden, held bool
}

func (s *Server) keepStep(r *hostedRoom) {
	if s.config.Game.Scenario.Diagnosis.Off {
		return
	}
	at := r.truth.count % len(r.truth.steps)
	r.truth.count++
	for _, c := range r.clients {
		if c.queue != nil {
			c.applied[at] = c.header.Applied
		}
	}
	kept := &r.truth.steps[at]
	kept.step, kept.bodies, kept.values = s.schedule.step, kept.bodies[:0], kept.values[:0]
	kept.serials, kept.positions = kept.serials[:0], kept.positions[:0]
	for _, e := range r.Entities() {
		if e.Slot < 0 {
			continue
		}
		owner := s.clients[e.Player]
		body := truthBody{
			collection: e.Layout, id: e.Name, offset: uint32(len(kept.values)),
			written: e.Written || e.Serial > r.truth.born, missed: owner != nil && owner.missed, overridden: e.Overridden, held: e.Held,
		}
		r.truth.born = max(r.truth.born, e.Serial)
		kept.bodies = append(kept.bodies, body)
		kept.serials, kept.positions = append(kept.serials, e.Serial), append(kept.positions, e.After.Position())
		kept.values = append(append(kept.values, e.After...), e.Applied...)
		if body.written {
			kept.values = append(kept.values, e.Before...)
		}
	}
}

// Truth returns a copy of what happened in the requested steps that are still kept.
func (s *Server) Truth(request evidence.Request) *evidence.Truth {
	truth := &evidence.Truth{From: request.From, Everyone: true}
	c := s.clients[request.Player]
	if c == nil || c.room == nil || len(request.Serials) == 0 {
		return truth
	}
	var steps []*truthStep
	ring := &c.room.truth
	for n := max(0, ring.count-len(ring.steps)); n < ring.count; n++ {
		at := n % len(ring.steps)
		kept := &ring.steps[at]
		if kept.step < request.From || kept.step > request.To {
			continue
		}
		if steps = append(steps, kept); c.queue != nil {
			truth.Labels = append(truth.Labels, evidence.Label{Step: kept.step, Input: c.applied[at]})
		}
	}
	if len(steps) == 0 {
		return truth
	}
	if request.Writes {
		truth.Writes = c.room.Writes(request.Serials[0])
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
			Serial: serial, Collection: b.collection.Index, ID: b.id, Missed: b.missed, Overridden: b.overridden, Held: b.held,
			After: values[:width], Applied: values[width : width+fields],
		}
		if b.written {
			fact.Before = values[width+fields:]
		}
		facts = append(facts, fact)
	}
	return facts
}

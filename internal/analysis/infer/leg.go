package infer

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// leg is the steps between two sightings.
type leg struct {
	from, to *evidence.Sighting
	// start is the server's body at from. What a row does not hold is the client's.
	start  layout.Vector
	inputs [][]float64
	// plain is where the shared step takes it, once that has been run.
	plain layout.Vector
}

// leg returns nil if one of the inputs is not known.
func (q *inquiry) leg(from, to int) *leg {
	past := q.Past
	l := &leg{from: &past.Sightings[from], to: &past.Sightings[to]}
	if l.to.Step <= l.from.Step || past.Input(l.from.Step+1) == nil || past.Input(l.to.Step) == nil {
		return nil
	}
	l.inputs = past.Inputs[l.from.Step+1-past.First : l.to.Step+1-past.First]
	l.start = slices.Clone(l.from.Predicted)
	for _, b := range q.Bindings {
		if b.Gap(l.start, l.from.Row, 1) != 0 {
			l.start[b.Entry] = l.from.Row[b.Field]
		}
	}
	return l
}

// earlier returns the legs that end before one begins, newest first. Each has at least so many steps.
func (q *inquiry) earlier(before *leg, steps int64) (legs []*leg) {
	sightings := q.Past.Sightings
	to := slices.IndexFunc(sightings, func(s evidence.Sighting) bool { return s.Step == before.from.Step })
	for from := to - 1; from >= 0; from-- {
		if sightings[to].Step-sightings[from].Step < steps {
			continue
		}
		if l := q.leg(from, to); l != nil {
			legs = append(legs, l)
		}
		to = from
	}
	return legs
}

// moved reports whether the server's body differs between two rows.
func moved(c *layout.Collection, before, after []float64) bool {
	return slices.ContainsFunc(c.Bindings, func(b layout.Binding) bool { return before[b.Field] != after[b.Field] })
}

// gaps is, for each binding, what the server has at a leg's end beyond a vector.
func (q *inquiry) gaps(l *leg, end layout.Vector) []float64 {
	sign, gaps := q.RotationSign(end, l.to.Row), make([]float64, len(q.Bindings))
	for i, b := range q.Bindings {
		gaps[i] = -b.Gap(end, l.to.Row, sign)
	}
	return gaps
}

// lastBits is how far a value of a binding may be off from its type alone.
func lastBits(b layout.Binding, value float64) float64 {
	return max(b.LastBits(value), max(1, math.Abs(value))*1e-12)
}

// noise is how near a hypothesis must come in one binding: far nearer than epsilon, so that none fits by chance.
func (q *inquiry) noise(l *leg, binding int) float64 {
	b := q.Bindings[binding]
	return max(lastBits(b, l.to.Row[b.Field]), min(q.Limits[binding], q.defaultLimit(b))/100)
}

func (q *inquiry) defaultLimit(b layout.Binding) float64 {
	if b.Entry >= layout.VX && b.Entry < layout.PoseChannels {
		return layout.DefaultEpsilon / q.Timestep
	}
	return layout.DefaultEpsilon
}

// slack is noise, and what the server's rounding may hide at both ends of a leg.
func (q *inquiry) slack(l *leg, binding int) float64 {
	slack := q.noise(l, binding) + q.grids[binding]
	if velocity := q.velocityOf(binding); velocity >= 0 {
		slack += q.grids[velocity] / 2 * q.seconds(l)
	}
	return slack
}

// velocityOf returns the binding of a position's velocity, or -1.
func (q *inquiry) velocityOf(binding int) int {
	entry := q.Bindings[binding].Entry
	return slices.IndexFunc(q.Bindings, func(b layout.Binding) bool { return entry <= layout.Z && b.Entry == entry+layout.VX })
}

func (q *inquiry) seconds(l *leg) float64 { return float64(len(l.inputs)) * q.Timestep }

// miss is how far a vector is from the server's at a leg's end, in slacks of its worst binding.
func (q *inquiry) miss(l *leg, end layout.Vector) (worst float64) {
	for i, gap := range q.gaps(l, end) {
		worst = max(worst, math.Abs(gap)/q.slack(l, i))
	}
	return worst
}

func (q *inquiry) fits(l *leg, end layout.Vector) bool { return q.miss(l, end) <= 1 }

// support is what earlier legs say of a hypothesis that would hold on every leg.
type support struct {
	// Only the hypothesis reproduces a confirmed leg, only the shared step a refuted one, and neither a missed one.
	confirmed, refuted, missed int
}

// supportOf weighs trials whose legs have been run plain.
func (q *inquiry) supportOf(trials []*trial) (s support) {
	for _, t := range trials {
		switch hypothesis, plain := q.fits(t.leg, t.end), q.fits(t.leg, t.plain); {
		case hypothesis && !plain:
			s.confirmed++
		case !hypothesis && plain:
			s.refuted++
		case !hypothesis:
			s.missed++
		}
	}
	return s
}

// lasting leaves room for a few legs that another fault spoils.
func (s support) lasting() bool { return s.confirmed > 2*(s.refuted+s.missed) }

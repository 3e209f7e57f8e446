package layout

import (
	"math"
	"time"

	"simulate.example/simulate/world"
)

// These apply when neither the world nor the scenario gives a value.
const (
	DefaultEpsilon            = 0.01
	DefaultMaxPredictedBodies = 16
	DefaultSmoothingHalfLife  = 100 * time.Millisecond
	DefaultSmoothingSnapUnits = 4
)

// Tolerance judges one collection's bodies.
type Tolerance struct {
	*Collection
	// Limits has one entry for each of the collection's Bindings.
	Limits []float64
}

// Tolerance resolves an epsilon for the collection. A key may name a channel or its field.
func (c *Collection) Tolerance(epsilon world.Epsilon, timestep float64) Tolerance {
	base, ok := epsilon["default"]
	if !ok {
		base = DefaultEpsilon
	}
	limits := make([]float64, len(c.Bindings))
	for i, b := range c.Bindings {
		limit, keyed := epsilon[c.Fields[b.Field].Name]
		if !keyed && b.Entry < PoseChannels {
			limit, keyed = epsilon[ChannelNames[b.Entry]]
		}
		switch {
		case keyed:
			limits[i] = limit
		case b.Entry < VX || b.Turn != 0: // two ranges of an angle never match exactly
			limits[i] = base
		case b.Entry < PoseChannels:
			limits[i] = base / timestep
		}
	}
	return Tolerance{c, limits}
}

// Difference is how a predicted body stands against a row from the server.
type Difference struct {
	// Fields has a bit set for each field that is past its limit. NaN is past any.
	Fields uint64
	// Distance is between the two positions.
	Distance float64
	// Exact says that every field is equal once rounded.
	Exact bool
}

// Compare rounds a vector to the wire's types and holds it against a row.
func (t Tolerance) Compare(predicted Vector, row []float64) Difference {
	difference := Difference{Exact: true}
	sign := t.RotationSign(predicted, row)
	var squares float64
	for i := range t.Bindings {
		b := &t.Bindings[i]
		if sign > 0 && b.Round(predicted[b.Entry])-row[b.Field] == 0 {
			continue // as most are, and this spares them a call
		}
		gap := b.Gap(predicted, row, sign)
		if gap == 0 {
			continue
		}
		difference.Exact = false
		if math.Abs(gap) > t.Limits[i] || math.IsNaN(gap) {
			difference.Fields |= 1 << b.Field
		}
		if b.Entry <= Z {
			squares += float64(gap * gap)
		}
	}
	difference.Distance = math.Sqrt(squares)
	return difference
}

// Gap is the rounded predicted value less the row's, given the pair's RotationSign.
// An angle's goes the short way round.
func (b Binding) Gap(predicted Vector, row []float64, sign float64) float64 {
	value := predicted[b.Entry]
	if b.inQuaternion() {
		value *= sign
	}
	return b.Miss(value, row[b.Field])
}

func (b *Binding) inQuaternion() bool { return b.Entry >= QX && b.Entry <= QW && b.Turn == 0 }

// RotationSign is -1 when the row's quaternion is nearer to the negated
// prediction, since q and -q are one rotation, and otherwise 1.
func (c *Collection) RotationSign(predicted Vector, row []float64) float64 {
	var dot float64
	mapped := 0
	for i := range c.Bindings {
		if b := &c.Bindings[i]; b.inQuaternion() {
			dot += float64(predicted[b.Entry] * row[b.Field])
			mapped++
		}
	}
	// One channel alone is an angle or half a quaternion: its sign matters.
	if dot < 0 && mapped > 1 {
		return -1
	}
	return 1
}

package hunt

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/server/room"
)

// feature is one thing that a play can reach, and that is new the first time.
type feature struct {
	group
	at [4]int32
}

// group is the features of one sort. The search shares its time among groups, so that endless places do not crowd out a few values.
type group struct {
	sort              featureSort
	collection, field int16
}

type featureSort int16

const (
	place featureSort = iota
	value
	// placeWithValue is a player somewhere with a flag, as at a door with its key.
	placeWithValue
	rowCount
	branch
)

// featuresOf visits what a row shows now. The side of a place is placeSize, or 0 while that is not known.
func featuresOf(e *room.Entity, placeSize float64, visit func(feature)) {
	c := e.Layout
	cell := func(size float64) (at [4]int32) {
		for axis := range 3 {
			at[axis] = int32(min(max(math.Round(e.Now[axis]/size), -1e9), 1e9))
		}
		return at
	}
	placed := placeSize > 0 && c.Physical() && c.Bindings[0].Entry <= layout.Z
	if placed {
		visit(feature{group{place, int16(c.Index), 0}, cell(placeSize)})
	}
	var posed uint64
	for i := range c.Bindings {
		if b := &c.Bindings[i]; b.Entry < layout.PoseChannels {
			// The far end of a position is a frontier, so it is told apart more finely than a speed.
			if posed |= 1 << b.Field; b.Entry <= layout.Z {
				visit(feature{group{value, int16(c.Index), int16(b.Field)}, magnitude(e.Values[b.Field], 4)})
			} else if b.Entry >= layout.VX {
				visit(feature{group{value, int16(c.Index), int16(b.Field)}, magnitude(e.Values[b.Field], 1)})
			}
		}
	}
	for field, number := range e.Values {
		if posed&(1<<field) != 0 || c.Owned && slices.Contains(c.IntentFields, field) {
			continue
		}
		visit(feature{group{value, int16(c.Index), int16(field)}, count(number)})
		if placed && c.Owned && (number == 1 || number == 2 || number == 3) {
			at := cell(2 * placeSize)
			at[3] = int32(number)
			visit(feature{group{placeWithValue, int16(c.Index), int16(field)}, at})
		}
	}
}

// count tells small whole numbers apart, and others by their size.
func count(number float64) [4]int32 {
	if math.Abs(number) <= 32 && number == math.Trunc(number) {
		return [4]int32{3: int32(number)}
	}
	return magnitude(number, 4)
}

// magnitude cuts each doubling into so many parts. All that is under an eighth differs only by sign.
func magnitude(number float64, parts int) [4]int32 {
	if number == 0 {
		return [4]int32{}
	}
	fraction, exponent := math.Frexp(max(math.Abs(number), 0.125))
	return [4]int32{int32(math.Copysign(1, number)), int32(exponent), int32(fraction * float64(2*parts))}
}

// placeSizeFor is about how far a player goes in half a second, since a world's units are unknown.
func placeSizeFor(strides []float64, timestep float64) float64 {
	if len(strides) == 0 {
		return 1
	}
	slices.Sort(strides)
	_, exponent := math.Frexp(strides[len(strides)/2] / timestep / 2)
	return math.Ldexp(1, max(exponent-1, -10))
}

package space_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/space"
)

func TestShapecastFindsWhereEachSolidTouches(t *testing.T) {
	index := space.New[int](measure.Meter{}, 1)
	index.AddBox(1, at(20, 0, 0), at(2, 1, 1), 0)
	index.AddSphere(2, at(20, 100, 0), 5, 0)
	sphere, box, capsule := space.Solid{Radius: 5}, space.Solid{Half: at(1, 1, 1)}, space.Solid{Half: at(0, 10, 0), Radius: 5}
	touch := func(body int, point, normal world.Vec3, fraction float64) []space.Contact[int] {
		return []space.Contact[int]{{Body: body, Point: point, Normal: normal, Fraction: fraction}}
	}
	for name, test := range map[string]struct {
		solid          space.Solid
		origin, motion world.Vec3
		want           []space.Contact[int]
	}{
		"a box on a face":        {box, at(0, 0.5, 0), at(34, 0, 0), touch(1, at(18, 0.5, 0), at(-1, 0, 0), 0.5)},
		"a sphere on an edge":    {sphere, at(0, 4, 0), at(28, 0, 0), touch(1, at(18, 1, 0), at(-0.8, 0.6, 0), 0.5)},
		"a capsule's end":        {capsule, at(0, 14, 0), at(56, 0, 0), touch(1, at(18, 1, 0), at(-0.8, 0.6, 0), 0.25)},
		"a box's edge, a sphere": {box, at(0, 104, 0), at(15, 0, 0), touch(2, at(16, 103, 0), at(-0.8, 0.6, 0), 1)},
		"touching at the start":  {box, at(17, 0, 0), at(0, 9, 0), touch(1, at(18, 0, 0), at(0, -1, 0), 0)},
		"touching and still":     {box, at(17, 0, 0), at(0, 0, 0), touch(1, at(18, 0, 0), at(0, 0, 0), 0)},
		"stopping short":         {box, at(0, 0, 0), at(16.99, 0, 0), nil},
		"past the round corner":  {sphere, at(0, 5, 5), at(40, 0, 0), nil},
		"apart and still":        {box, at(0, 0, 0), at(0, 0, 0), nil},
		"a motion that is NaN":   {sphere, at(0, 0, 0), at(math.NaN(), 0, 0), nil},
	} {
		if got := index.Shapecast("", test.solid, test.origin, test.motion, filter{}); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestShapecastKeepsTheFirstTouchedUnderTheCap(t *testing.T) {
	for bodies, dropped := range map[int]int{64: 0, 100: 36} {
		var tally measure.Tally
		index := space.New[int](measure.Meter{Cap: 64, Tally: &tally}, 2)
		for i := bodies; i >= 0; i-- {
			index.AddSphere(i, at(float64(2*i), 0, 0), 0.5, 0)
		}
		hits := index.Shapecast("dash", space.Solid{Radius: 0.5}, at(0, 0, 0), at(300, 0, 0), filter{Ignore: []int{0}})
		if len(hits) != 64 || hits[0].Body != 1 || hits[63].Body != 64 || tally.Sites[0].DroppedHits != dropped || tally.Sites[0].MaxMatched != bodies {
			t.Errorf("of %d it kept %d, and counted %+v", bodies, len(hits), tally.Sites[0])
		}
	}
}

// A cast must agree with overlap queries made at many points along its way.
func TestShapecastAgreesWithOverlaps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	point := func(low, high float64) world.Vec3 {
		draw := func() float64 { return low + random.Float64()*(high-low) }
		return at(draw(), draw(), draw())
	}
	index := space.New[int](measure.Meter{}, 2)
	for i := range 100 {
		index.AddBox(2*i, point(-10, 10), point(0, 1), 0)
		index.AddSphere(2*i+1, point(-10, 10), random.Float64(), 0)
	}
	compared := 0
	for i := range 200 {
		origin, motion := point(-10, 10), point(-10, 10)
		solid := [2]space.Solid{{Radius: random.Float64() * 2}, {Half: point(0, 2)}}[i%2]
		overlap := func(part float64) []int {
			center := at(origin.X+motion.X*part, origin.Y+motion.Y*part, origin.Z+motion.Z*part)
			if solid.Radius > 0 {
				return index.OverlapSphere("", center, solid.Radius, filter{})
			}
			return index.OverlapBox("", center, solid.Half, filter{})
		}
		first := map[int]float64{}
		for _, hit := range index.Shapecast("", solid, origin, motion, filter{}) {
			first[hit.Body] = hit.Fraction
			if compared++; !slices.Contains(overlap(hit.Fraction+1e-7), hit.Body) {
				t.Fatalf("cast %d touched nothing at %+v", i, hit)
			}
		}
		for part := 0.0; part <= 1; part += 1.0 / 128 {
			for _, body := range overlap(part) {
				if fraction, hit := first[body]; !hit || fraction > part {
					t.Fatalf("cast %d met body %d at %v (%t), but it overlaps at %v", i, body, fraction, hit, part)
				}
			}
		}
	}
	if compared < 300 {
		t.Errorf("only %d contacts were compared", compared)
	}
}

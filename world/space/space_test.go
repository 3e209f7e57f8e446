package space_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/space"
)

type filter = space.Filter[int]

func at(x, y, z float64) world.Vec3 { return world.Vec3{X: x, Y: y, Z: z} }

func TestTheCapKeepsTheNearestAndCountsTheRest(t *testing.T) {
	for matched, dropped := range map[int]int{63: 0, 64: 0, 65: 1, 100: 36} {
		var tally measure.Tally
		index := space.New[int](measure.Meter{Cap: 64, Tally: &tally}, 4)
		for i := matched - 1; i >= 0; i-- {
			index.AddSphere(i, at(float64(i), 0, 0), 1, 0)
		}
		// These are nearer, and each is filtered out before the cap.
		index.AddSphere(-1, at(0, 0, 0), 1, 31)
		index.AddSphere(-2, at(0, 0, 0), 1, 0)
		index.AddSphere(-3, at(0, 0, 0), 1, 0)
		hits := index.OverlapSphere("crowd", at(-1, 0, 0), 200, filter{Skip: 1 << 31, Ignore: []int{-2}, Accept: func(i int) bool { return i != -3 }})

		want := measure.Site{Name: "crowd", Calls: 1, DroppedHits: dropped, MaxMatched: matched}
		if dropped > 0 {
			want.Truncated, want.At, want.Located = 1, at(-1, 0, 0), true
		}
		if tally.Sites[0] != want {
			t.Errorf("got %+v, want %+v", tally.Sites[0], want)
		}
		if kept := matched - dropped; len(hits) != kept || hits[0] != 0 || hits[kept-1] != kept-1 || !slices.IsSorted(hits) {
			t.Errorf("of %d it kept %v", matched, hits)
		}
	}
}

func TestShapesTouchExactly(t *testing.T) {
	index := space.New[int](measure.Meter{}, 1)
	index.AddSphere(1, at(0, 0, 0), 1, 0)
	index.AddBox(2, at(100, 0, 0), at(1, 2, 3), 0)
	index.AddSphere(3, at(math.NaN(), 0, 0), 1, 0)
	sphere := func(center world.Vec3, radius float64) int {
		return len(index.OverlapSphere("", center, radius, filter{}))
	}
	box := func(center, half world.Vec3) int { return len(index.OverlapBox("", center, half, filter{})) }
	for name, counts := range map[string][2]int{
		"two spheres":            {sphere(at(3, 4, 0), 4), sphere(at(3, 4, 0), 3.999)},
		"a sphere at a box edge": {sphere(at(104, 6, 0), 5), sphere(at(104, 6, 0), 4.999)},
		"a box corner, a sphere": {box(at(1.5, 1.5, 1.5), at(1, 1, 1)), box(at(1.6, 1.6, 1.6), at(1, 1, 1))},
		"two boxes":              {box(at(100, 0, 4), at(1, 1, 1)), box(at(100, 0, 4.001), at(1, 1, 1))},
	} {
		if counts != [2]int{1, 0} {
			t.Errorf("%s: %d hits when touching, %d when just apart", name, counts[0], counts[1])
		}
	}
}

func TestRaycast(t *testing.T) {
	index := space.New[int](measure.Meter{}, 1)
	index.AddBox(2, at(20, 0, 0), at(2, 5, 5), 1)
	index.AddSphere(1, at(10, 0, 0), 5, 0)
	east, endless := at(3, 0, 0), math.Inf(1)
	hit := func(body int, position, normal world.Vec3, distance float64) space.Hit[int] {
		return space.Hit[int]{Body: body, Position: position, Normal: normal, Distance: distance}
	}
	for name, test := range map[string]struct {
		origin, direction world.Vec3
		reach             float64
		filter            filter
		want              space.Hit[int]
	}{
		"the nearest":    {at(0, 3, 0), east, endless, filter{}, hit(1, at(6, 3, 0), at(-0.8, 0.6, 0), 6)},
		"just in reach":  {at(0, 0, 0), east, 5, filter{}, hit(1, at(5, 0, 0), at(-1, 0, 0), 5)},
		"ignoring":       {at(0, 3, 0), east, endless, filter{Ignore: []int{1}}, hit(2, at(18, 3, 0), at(-1, 0, 0), 18)},
		"from above":     {at(21, 9, 0), at(0, -1, 0), 9, filter{}, hit(2, at(21, 5, 0), at(0, 1, 0), 4)},
		"from inside":    {at(20, 0, 0), east, 1, filter{}, hit(2, at(20, 0, 0), at(-1, 0, 0), 0)},
		"out of reach":   {origin: at(0, 0, 0), direction: east, reach: 4.99},
		"behind":         {origin: at(23, 0, 0), direction: east, reach: endless},
		"beside":         {origin: at(0, 5.1, 0), direction: east, reach: endless},
		"skipped groups": {origin: at(0, 0, 0), direction: east, reach: endless, filter: filter{Skip: 3}},
		"no direction":   {origin: at(10, 0, 0), reach: endless},
	} {
		got, found := index.Raycast("", test.origin, test.direction, test.reach, test.filter)
		if got != test.want || found != (test.want.Body != 0) {
			t.Errorf("%s: got %+v, %t; want %+v", name, got, found, test.want)
		}
	}
}

// Cells too small for any body leave a plain scan, which the grid must agree
// with, whatever order it was filled in.
func TestNeitherCellsNorOrderChangeAResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	point := func(spread int) world.Vec3 { // on a lattice, for ties and exact touches
		draw := func() float64 { return float64(random.IntN(2*spread+1)-spread) / 2 }
		return at(draw(), draw()/4, draw())
	}
	var centers []world.Vec3
	for len(centers) < 500 {
		if center := point(40); !slices.Contains(centers, center) {
			centers = append(centers, center)
		}
	}
	centers = append(centers, at(1e30, 0, 0), at(0, math.NaN(), 0), at(0, 0, math.Inf(-1)))
	fill := func(cellSize float64) *space.Index[int] {
		index := space.New[int](measure.Meter{Cap: 16}, cellSize)
		for _, i := range random.Perm(len(centers)) {
			switch {
			case i%100 == 99:
				index.AddBox(i, centers[i], at(6, 0.5, 0.5), 0)
			case i%2 == 0:
				index.AddBox(i, centers[i], at(0.5, 0.25, 1), 0)
			default:
				index.AddSphere(i, centers[i], 0.5, 0)
			}
		}
		return index
	}
	scan, grids, hits := fill(1e-9), []*space.Index[int]{fill(1), fill(2.7), fill(1000)}, 0
	for i := range 500 {
		center, size, direction := point(50), float64(random.IntN(12))/2, point(4)
		if i < 3 {
			center = centers[500+i]
		}
		ask := func(index *space.Index[int]) string {
			hit, _ := index.Raycast("", center, direction, size*size*2, filter{})
			return fmt.Sprint(hit, slices.Clone(index.OverlapSphere("", center, size, filter{})), index.OverlapBox("", center, at(size, 1, 2), filter{}))
		}
		want := ask(scan)
		hits += len(scan.OverlapSphere("", center, size, filter{}))
		for _, grid := range grids {
			if got := ask(grid); got != want {
				t.Fatalf("at %v, size %v:\n got %s\nwant %s", center, size, got, want)
			}
		}
	}
	if hits < 1000 {
		t.Errorf("only %d hits were compared", hits)
	}
}

// crowd returns one step's work: a rebuild, and a query for each body.
func crowd(bodies int) func() {
	random, side := rand.New(rand.NewPCG(1, 2)), 4*math.Sqrt(float64(bodies))
	centers := make([]world.Vec3, bodies)
	for i := range centers {
		centers[i] = at(random.Float64()*side, 0, random.Float64()*side)
	}
	index := space.New[int](measure.Meter{Cap: 64}, 2)
	return func() {
		index.Reset()
		for i, center := range centers {
			index.AddSphere(i, center, 0.5, 0)
		}
		for i, center := range centers {
			index.OverlapSphere("contacts", center, 0.5, filter{Ignore: []int{i}})
		}
		index.Raycast("sight", centers[0], at(1, 0, 1), side, filter{Ignore: []int{0}})
	}
}

func TestAGrownIndexAllocatesNothing(t *testing.T) {
	for _, bodies := range []int{32, 2000} {
		if got := testing.AllocsPerRun(3, crowd(bodies)); got != 0 {
			t.Errorf("%d bodies: %v allocations", bodies, got)
		}
	}
}

func BenchmarkRebuildAndQueryAll(b *testing.B) {
	for _, bodies := range []int{32, 200, 2000} {
		b.Run(fmt.Sprint(bodies), func(b *testing.B) {
			for step := crowd(bodies); b.Loop(); {
				step()
			}
		})
	}
}

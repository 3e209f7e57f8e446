// Package space answers overlap queries, raycasts and shapecasts over spheres and
// boxes, under the scenario's query cap. Results have the same bits on every processor,
// and do not depend on the order in which bodies were added, except among bodies
// that share a centre.
//
// It knows nothing of motion: a world resets the index and adds its bodies again
// whenever they have moved, which allocates nothing once the index has grown.
package space

import (
	"cmp"
	"slices"

	"simulate.example/simulate/world"
)

// Index holds bodies of any type by their shapes. It serves one goroutine.
type Index[T comparable] struct {
	queries world.Queries
	bodies  []T
	shapes  []shape
	grid    grid
	matches []match
	hits    []T

	impacts  []impact
	contacts []Contact[T]
}

type match struct {
	index           int32
	distanceSquared float64
}

// Group is a collision group, from 0 to 31.
type Group uint8

// Filter narrows a query before the cap applies. The zero value passes every body.
type Filter[T comparable] struct {
	// Skip has bit g set to leave out group g, like an entry of [world.Settings].Ignores.
	Skip uint32
	// Ignore lists bodies to leave out, such as the one that asks.
	Ignore []T
	// Accept, if set, has the last word. It must not use the index.
	Accept func(body T) bool
}

// New returns an empty index that counts and caps its queries through queries,
// usually those of the [world.Context]. The cell size changes speed and never a
// result: about twice the width of a common body is good.
func New[T comparable](queries world.Queries, cellSize float64) *Index[T] {
	if !(cellSize > 0) {
		panic("space: the cell size must be above 0")
	}
	return &Index[T]{queries: queries, grid: grid{cellSize: cellSize}}
}

// Reset empties the index and keeps its memory.
func (x *Index[T]) Reset() {
	x.bodies, x.shapes, x.grid.built = x.bodies[:0], x.shapes[:0], false
}

// AddSphere adds a body. Add each body once.
func (x *Index[T]) AddSphere(body T, center world.Vec3, radius float64, group Group) {
	s := x.add(body, group)
	s.center, s.radius = axesOf(center), radius
}

// AddBox adds a body that reaches half from its centre along each axis.
func (x *Index[T]) AddBox(body T, center, half world.Vec3, group Group) {
	s := x.add(body, group)
	s.center, s.half = axesOf(center), axesOf(half)
}

func (x *Index[T]) add(body T, group Group) *shape {
	if group > 31 {
		panic("space: a collision group is from 0 to 31")
	}
	x.bodies, x.shapes, x.grid.built = append(x.bodies, body), append(x.shapes, shape{group: 1 << group}), false
	return &x.shapes[len(x.shapes)-1]
}

// OverlapSphere returns the bodies that touch a sphere, nearest centre first, up
// to the cap. The report counts the query, and what the cap dropped, under site.
// The slice is valid until the next overlap query.
func (x *Index[T]) OverlapSphere(site string, center world.Vec3, radius float64, filter Filter[T]) []T {
	return x.overlap(site, &shape{center: axesOf(center), radius: radius}, &filter)
}

// OverlapBox is OverlapSphere for a box that reaches half along each axis.
func (x *Index[T]) OverlapBox(site string, center, half world.Vec3, filter Filter[T]) []T {
	return x.overlap(site, &shape{center: axesOf(center), half: axesOf(half)}, &filter)
}

func (x *Index[T]) overlap(site string, region *shape, filter *Filter[T]) []T {
	x.matches = x.matches[:0]
	for _, i := range x.grid.near(x.shapes, region) {
		if s := &x.shapes[i]; s.touches(region) && x.passes(i, filter) {
			offset := s.center.minus(region.center)
			x.matches = append(x.matches, match{i, offset.dot(offset)})
		}
	}
	slices.SortFunc(x.matches, func(a, b match) int {
		if a.distanceSquared != b.distanceSquared {
			return cmp.Compare(a.distanceSquared, b.distanceSquared)
		}
		return x.breakTie(a.index, b.index)
	})
	x.hits = x.hits[:0]
	for _, m := range x.matches[:x.queries.KeepAt(site, len(x.matches), region.center.vec3())] {
		x.hits = append(x.hits, x.bodies[m.index])
	}
	return x.hits
}

func (x *Index[T]) passes(i int32, filter *Filter[T]) bool {
	return x.shapes[i].group&filter.Skip == 0 && !slices.Contains(filter.Ignore, x.bodies[i]) &&
		(filter.Accept == nil || filter.Accept(x.bodies[i]))
}

// breakTie orders by place first, since the two ends of a wire add bodies in different orders.
func (x *Index[T]) breakTie(a, b int32) int {
	return cmp.Or(slices.Compare(x.shapes[a].center[:], x.shapes[b].center[:]), cmp.Compare(a, b))
}

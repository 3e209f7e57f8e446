package space

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// fewShapes are quicker to test one by one than to sort into cells.
	fewShapes = 48
	// farCell bounds cell numbers, so that they fit an int32.
	farCell = 1 << 30
	// slack, in cells, widens a search past any rounding.
	slack = 1.0 / 1024
)

type cell [3]int32

// grid is a hash of cells. A shape is filed under the cell of its centre alone,
// so it is found once; a search reaches further to make up for that.
type grid struct {
	cellSize float64
	built    bool

	heads []int32 // by hash: 1 + a shape's index, or 0
	links []link  // by shape
	// oversize shapes are too large or far off for a cell, and are always tested.
	oversize []int32
	// reach is the furthest that a filed shape extends from its centre.
	reach     float64
	low, high cell

	found, all []int32
}

type link struct {
	cell cell
	next int32
}

// near returns the shapes that may touch a region, each once.
func (g *grid) near(shapes []shape, region *shape) []int32 {
	if len(shapes) <= fewShapes {
		return g.every(len(shapes))
	}
	if !g.built {
		g.build(shapes)
	}
	g.found = append(g.found[:0], g.oversize...)
	var low, high cell
	cells := 1.0
	for axis := range 3 {
		center := region.center[axis] / g.cellSize
		reach := (region.half[axis]+region.radius+g.reach)/g.cellSize + slack
		from := max(math.Floor(center-reach), float64(g.low[axis]))
		to := min(math.Floor(center+reach), float64(g.high[axis]))
		if from > to {
			return g.found
		}
		low[axis], high[axis] = int32(from), int32(to)
		cells *= to - from + 1
	}
	if !(cells < float64(len(shapes))) {
		return g.every(len(shapes))
	}
	for x := low[0]; x <= high[0]; x++ {
		for y := low[1]; y <= high[1]; y++ {
			for z := low[2]; z <= high[2]; z++ {
				g.gather(cell{x, y, z})
			}
		}
	}
	return g.found
}

func (g *grid) gather(c cell) {
	for at := *g.head(c); at != 0; at = g.links[at-1].next {
		if g.links[at-1].cell == c {
			g.found = append(g.found, at-1)
		}
	}
}

func (g *grid) every(count int) []int32 {
	for len(g.all) < count {
		g.all = append(g.all, int32(len(g.all)))
	}
	return g.all[:count]
}

func (g *grid) build(shapes []shape) {
	buckets := 2 << bits.Len(uint(len(shapes)))
	g.heads = slices.Grow(g.heads[:0], buckets)[:buckets]
	clear(g.heads)
	g.links = slices.Grow(g.links[:0], len(shapes))[:len(shapes)]
	g.built, g.oversize, g.reach = true, g.oversize[:0], 0
	g.low, g.high = cell{farCell, farCell, farCell}, cell{-farCell, -farCell, -farCell}
	for i := range shapes {
		s := &shapes[i]
		reach := max(s.half[0], s.half[1], s.half[2]) + s.radius
		c, inRange := g.cellOf(s)
		if !inRange || !(reach <= g.cellSize) {
			g.oversize = append(g.oversize, int32(i))
			continue
		}
		g.reach = max(g.reach, reach)
		for axis := range 3 {
			g.low[axis], g.high[axis] = min(g.low[axis], c[axis]), max(g.high[axis], c[axis])
		}
		head := g.head(c)
		g.links[i], *head = link{c, *head}, int32(i+1)
	}
}

func (g *grid) cellOf(s *shape) (c cell, inRange bool) {
	for axis := range 3 {
		at := math.Floor(s.center[axis] / g.cellSize)
		if !(math.Abs(at) < farCell) {
			return c, false
		}
		c[axis] = int32(at)
	}
	return c, true
}

func (g *grid) head(c cell) *int32 {
	hash := uint32(c[0])*0x9e3779b1 + uint32(c[1])*0x85ebca77 + uint32(c[2])*0xc2b2ae3d
	return &g.heads[(hash^hash>>15)&uint32(len(g.heads)-1)]
}

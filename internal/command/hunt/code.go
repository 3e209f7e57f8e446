package hunt

import (
	"slices"
	"sort"

	"simulate.example/simulate/internal/game/engine"
)

// code is a set of offsets in a game's code, as the edges at which it begins and ends in turn. It is never changed.
type code []int

// ranIn returns the code that ran. A later branch lies inside an earlier one, or apart from it.
func ranIn(branches []engine.Branch) (ran code) {
	for _, b := range branches {
		ran = ran.with(b.Start, b.End, b.Ran)
	}
	return ran
}

func (c code) has(offset int) bool { return sort.SearchInts(c, offset+1)%2 == 1 }

// with adds a stretch, or takes it out.
func (c code) with(start, end int, in bool) code {
	if start >= end {
		return c
	}
	before, through := sort.SearchInts(c, start), sort.SearchInts(c, end+1)
	var edges code
	if (before%2 == 1) != in {
		edges = append(edges, start)
	}
	if (through%2 == 1) != in {
		edges = append(edges, end)
	}
	return slices.Concat(c[:before], edges, c[through:])
}

func (c code) union(other code) code {
	for i := 0; i < len(other); i += 2 {
		if c.firstLacking(other[i], other[i+1]) >= 0 {
			c = c.with(other[i], other[i+1], true)
		}
	}
	return c
}

// firstLacking returns the first offset of a stretch that is not in the set, or -1.
func (c code) firstLacking(start, end int) int {
	switch next := sort.SearchInts(c, start+1); {
	case next%2 == 0:
		return start
	case c[next] < end:
		return c[next]
	}
	return -1
}

// firstBeyond returns the first offset that another set lacks, or -1.
func (c code) firstBeyond(known code) int {
	for i := 0; i < len(c); i += 2 {
		if offset := known.firstLacking(c[i], c[i+1]); offset >= 0 {
			return offset
		}
	}
	return -1
}

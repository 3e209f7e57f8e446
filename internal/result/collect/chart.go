package collect

import (
	"cmp"
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// mapPoints is the most points in each list of a report's map.
const mapPoints = 400

// chart is where things happened.
type chart struct{ corrections, truncations points }

func pointAt(position world.Vec3, offset time.Duration, bot int) report.Point {
	return report.Point{X: finite(position.X), Y: finite(position.Y), Z: finite(position.Z), Second: offset.Seconds(), Bot: bot}
}

func (c *chart) addCorrection(offset time.Duration, m *measure.Misprediction) {
	point := pointAt(m.Position, offset, m.Bot)
	point.Size = finite(m.Distance)
	c.corrections.add(point)
}

func (c *chart) addTruncations(offset time.Duration, tick *measure.Tick) {
	for _, site := range tick.Sites {
		if site.Located && site.Truncated > 0 {
			point := pointAt(site.At, max(offset, 0), -1)
			point.Name, point.Size = site.Name, float64(site.MaxMatched)
			if len(point.Name) > maxNameLength {
				point.Name = figure.Clip(point.Name, maxNameLength)
			}
			c.truncations.add(point)
		}
	}
}

// points keeps the latest points for a live view, and an even sample for the result.
type points struct {
	latest []report.Point
	seen   int
	sample sample
}

func (p *points) add(point report.Point) {
	if len(p.latest) < mapPoints {
		p.latest = append(p.latest, point)
	} else {
		p.latest[p.seen%mapPoints] = point
	}
	p.seen++
	p.sample.add(point, priorityOf(point))
}

func (p *points) list(final bool) []report.Point {
	if final {
		return p.sample.list()
	}
	return inOrder(append([]report.Point{}, p.latest...))
}

// sample keeps the points that drew the lowest priorities. A priority is a hash, so the
// sample is the same in any order, and samples merge exactly.
type sample []drawn

type drawn struct {
	priority uint64
	point    report.Point
}

func (s *sample) add(point report.Point, priority uint64) {
	if len(*s) == mapPoints {
		if priority >= (*s)[len(*s)-1].priority {
			return
		}
		*s = (*s)[:len(*s)-1]
	}
	at, _ := slices.BinarySearchFunc(*s, priority, func(d drawn, priority uint64) int { return cmp.Compare(d.priority, priority) })
	*s = slices.Insert(*s, at, drawn{priority, point})
}

func (s sample) list() []report.Point {
	list := make([]report.Point, len(s))
	for i, d := range s {
		list[i] = d.point
	}
	return inOrder(list)
}

func inOrder(list []report.Point) []report.Point {
	slices.SortFunc(list, func(a, b report.Point) int {
		return cmp.Or(cmp.Compare(a.Bot, b.Bot), cmp.Compare(a.Second, b.Second), cmp.Compare(a.Name, b.Name), cmp.Compare(priorityOf(a), priorityOf(b)))
	})
	return list
}

func priorityOf(p report.Point) uint64 {
	priority := botPriority(p.Bot)
	for _, part := range [...]float64{p.Second, p.X, p.Y, p.Z, p.Size} {
		priority = scramble(priority ^ math.Float64bits(part))
	}
	return priority
}

func botPriority(bot int) uint64 { return scramble(uint64(bot)) }

// scramble is SplitMix64's mixing function.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (c *chart) mapWith(bots sample, final bool) *report.Map {
	return &report.Map{Bots: bots.list(), Corrections: c.corrections.list(final), Truncations: c.truncations.list(final)}
}

package view

import (
	"math"
	"slices"

	"simulate.example/simulate/report"
)

// Plane is the part of the world that a map shows. X runs across it.
type Plane struct {
	// Axis names what runs up it: z, or y for a game that is flat in x and y.
	Axis                     string
	Left, Right, Bottom, Top float64
}

// Frame fits a plane of some width over height around a map's points, with
// both axes at one scale. It reports false if there are no points.
func Frame(m *report.Map, aspect float64) (Plane, bool) {
	if m == nil {
		return Plane{}, false
	}
	points := slices.DeleteFunc(slices.Concat(m.Bots, m.Corrections, m.Truncations), func(p report.Point) bool { return !placed(p) })
	if len(points) == 0 {
		return Plane{}, false
	}
	low, high := points[0], points[0]
	for _, p := range points {
		low.X, low.Y, low.Z = min(low.X, p.X), min(low.Y, p.Y), min(low.Z, p.Z)
		high.X, high.Y, high.Z = max(high.X, p.X), max(high.Y, p.Y), max(high.Z, p.Z)
	}
	plane := Plane{Axis: "z"}
	if high.Z == low.Z && high.Y > low.Y {
		plane.Axis, low.Z, high.Z = "y", low.Y, high.Y
	}
	x, up := (low.X+high.X)/2, (low.Z+high.Z)/2
	half := 0.54 * max(high.Z-low.Z, (high.X-low.X)/aspect, 1)
	plane.Left, plane.Right, plane.Bottom, plane.Top = x-half*aspect, x+half*aspect, up-half, up+half
	return plane, true
}

// Place returns where a point lies on the plane, and false for one that is nowhere.
func (p Plane) Place(point report.Point) (x, up float64, ok bool) {
	if p.Axis == "y" {
		return point.X, point.Y, placed(point)
	}
	return point.X, point.Z, placed(point)
}

// placed rules out NaN, and what is too far away for a unit to show in its coordinates.
func placed(p report.Point) bool { return math.Abs(p.X)+math.Abs(p.Y)+math.Abs(p.Z) < 1e12 }

package view

import (
	"math"
	"slices"

	"simulate.example/simulate/report"
)

// Plane is the part of the world that a map shows.
type Plane struct {
	// Across and Up are its axes: 0 is x, 1 is y and 2 is z.
	Across, Up               int
	Left, Right, Bottom, Top float64
}

// AxisNames are by the number of the axis.
var AxisNames = [3]string{"x", "y", "z"}

// Axes picks the two in which a game is played: x and z, unless it moves far more in y than in one of those.
func Axes(m *report.Map) (across, up int) {
	points := placedPoints(m)
	if len(points) == 0 {
		return 0, 2
	}
	var reach [3]float64
	for axis := range reach {
		values := make([]float64, len(points))
		for i, p := range points {
			values[i] = Coordinates(p)[axis]
		}
		slices.Sort(values)
		// The few bodies that fell out of the world say nothing of its shape.
		strays := len(values) / 10
		reach[axis] = values[len(values)-1-strays] - values[strays]
	}
	switch {
	case reach[1] <= 2*min(reach[0], reach[2]):
		return 0, 2
	case reach[2] > reach[0]:
		return 2, 1
	default:
		return 0, 1
	}
}

// Frame fits a plane of some width over height around a map's points, with
// both axes at one scale. It reports false if there are no points.
func Frame(m *report.Map, aspect float64) (Plane, bool) {
	points := placedPoints(m)
	if len(points) == 0 {
		return Plane{}, false
	}
	p := Plane{Left: math.Inf(1), Right: math.Inf(-1), Bottom: math.Inf(1), Top: math.Inf(-1)}
	p.Across, p.Up = Axes(m)
	for _, point := range points {
		x, up, _ := p.Place(point)
		p.Left, p.Right, p.Bottom, p.Top = min(p.Left, x), max(p.Right, x), min(p.Bottom, up), max(p.Top, up)
	}
	x, up := (p.Left+p.Right)/2, (p.Bottom+p.Top)/2
	half := 0.54 * max(p.Top-p.Bottom, (p.Right-p.Left)/aspect, 1)
	p.Left, p.Right, p.Bottom, p.Top = x-half*aspect, x+half*aspect, up-half, up+half
	return p, true
}

// Place returns where a point lies on the plane, and false for one that is nowhere.
func (p Plane) Place(point report.Point) (x, up float64, ok bool) {
	at := Coordinates(point)
	return at[p.Across], at[p.Up], Placed(point)
}

// Coordinates are a point's, by the number of the axis.
func Coordinates(p report.Point) [3]float64 { return [3]float64{p.X, p.Y, p.Z} }

func placedPoints(m *report.Map) []report.Point {
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(m.Bots, m.Corrections, m.Truncations), func(p report.Point) bool { return !Placed(p) })
}

// Placed rules out NaN, and what is too far away for a unit to show in its coordinates.
func Placed(p report.Point) bool { return math.Abs(p.X)+math.Abs(p.Y)+math.Abs(p.Z) < 1e12 }

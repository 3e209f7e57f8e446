package html

import (
	"math"

	"github.com/go-analyze/charts/chartdraw"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// The map's size, and about how much of it the axes leave.
const (
	mapHeight = 500
	mapAspect = (chartWidth - 50.0) / (mapHeight - 40.0)
)

// overhead draws the world from above. A correction's area grows with its distance.
func overhead(m *report.Map) (chart, error) {
	c := chart{Title: "From above"}
	plane, found := view.Frame(m, mapAspect)
	if !found {
		return c, nil
	}
	c.Note = "x across, " + plane.Axis + " up"
	var series []chartdraw.Series
	layer := func(class, name string, points []report.Point, radius func(report.Point) float64) {
		if len(points) > 0 {
			c.Legend = append(c.Legend, key{Class: class + " round", Name: name})
		}
		for _, point := range points {
			if x, up, ok := plane.Place(point); ok {
				series = append(series, chartdraw.ContinuousSeries{Style: dot("spot "+class, radius(point)), XValues: []float64{x}, YValues: []float64{up}})
			}
		}
	}
	longest := math.SmallestNonzeroFloat64
	for _, point := range m.Corrections {
		longest = max(longest, point.Size)
	}
	layer("bot", "bots", m.Bots, func(report.Point) float64 { return 2 })
	layer("correction", "corrections", m.Corrections, func(p report.Point) float64 { return 2 + 6*math.Sqrt(p.Size/longest) })
	layer("truncation", "truncated queries", m.Truncations, func(report.Point) float64 { return 3.5 })
	var err error
	c.SVG, _, err = render(chartWidth, mapHeight, ticksWithin(plane.Left, plane.Right, false, figure.Number), ticksWithin(plane.Bottom, plane.Top, false, figure.Number), series)
	return c, err
}

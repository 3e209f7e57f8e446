package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// A layer is points that are drawn alike: as its glyph, or without one as Braille dots.
type layer struct {
	points []report.Point
	mark
}

// aspect is the shape of some cells, each about twice as tall as it is wide.
func aspect(width, height int) float64 { return float64(width) / float64(2*height) }

func mapPage(m *report.Map, width, height int) block {
	height -= 2
	plane, found := view.Frame(m, aspect(width, height))
	if !found {
		return titled("Map", "", width, block{faint.Render("No body has a position yet.")})
	}
	extent := fmt.Sprintf("%s %s to %s across, %s %s to %s up", view.AxisNames[plane.Across],
		figure.Number(plane.Left), figure.Number(plane.Right), view.AxisNames[plane.Up], figure.Number(plane.Bottom), figure.Number(plane.Top))
	var now float64
	for _, bot := range m.Bots {
		now = max(now, bot.Second)
	}
	recent := func(points []report.Point) []report.Point {
		return slices.DeleteFunc(slices.Clone(points), func(p report.Point) bool { return p.Second < now-1 })
	}
	drawn := overhead(m, []layer{
		{m.Bots, mark{'•', charted}}, {recent(m.Corrections), mark{'×', view.Doubt}}, {recent(m.Truncations), mark{'▲', view.Bad}},
	}, width, height)
	legend := accent.Render("•") + " bots   " + doubt.Render("×") + " corrections   " + bad.Render("▲") + " truncated queries   " + faint.Render("in the last second")
	return titled("Map", extent, width, append(drawn, legend))
}

// layersOf picks one bot and its corrections out of the crowd.
func layersOf(m *report.Map, bot int) []layer {
	if m == nil {
		return nil
	}
	its := func(points []report.Point) []report.Point {
		return slices.DeleteFunc(slices.Clone(points), func(p report.Point) bool { return p.Bot != bot })
	}
	return []layer{{m.Bots, mark{tone: view.Faint}}, {its(m.Corrections), mark{'×', view.Doubt}}, {its(m.Bots), mark{'@', charted}}}
}

// overhead draws layers, the last on top, framed to the whole map.
func overhead(m *report.Map, layers []layer, width, height int) block {
	plane, found := view.Frame(m, aspect(width, height))
	if !found {
		return block{faint.Render(view.NotMeasured)}
	}
	marks := make([]mark, width*height)
	grid := graph.NewBrailleGrid(width, height, plane.Left, plane.Right, plane.Bottom, plane.Top)
	for _, l := range layers {
		grid.Clear()
		for _, point := range l.points {
			if x, up, ok := plane.Place(point); ok {
				grid.Set(grid.GridPoint(canvas.Float64Point{X: x, Y: up}))
			}
		}
		for y, row := range grid.BraillePatterns() {
			for x, dots := range row {
				if dots != runes.BrailleBlockOffset {
					marks[y*width+x] = mark{cmp.Or(l.glyph, dots), l.tone}
				}
			}
		}
	}
	var drawn block
	for row := range slices.Chunk(marks, width) {
		drawn = append(drawn, paintRow(row))
	}
	return drawn
}

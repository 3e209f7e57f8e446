package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"
	"github.com/charmbracelet/x/ansi"

	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// A mark is one cell of a chart.
type mark struct {
	glyph rune
	tone  view.Tone
}

// paintRow styles each run of one tone at once, which costs far less than each cell alone.
func paintRow(marks []mark) string {
	var row strings.Builder
	for start := 0; start < len(marks); {
		var run []rune
		tone := marks[start].tone
		for ; start < len(marks) && marks[start].tone == tone; start++ {
			run = append(run, max(marks[start].glyph, ' '))
		}
		row.WriteString(paint(tone, string(run)))
	}
	return row.String()
}

const labelWidth = 7

// bySecond is a track's values, each repeated as often as lets a short run fill a chart of some width.
func bySecond(r *report.Report, track view.Track, width int) []float64 {
	each := 1.0
	if r.Progress.DurationS >= 1 {
		each = max(min(float64(width-labelWidth-1)/r.Progress.DurationS, 4), 1)
	}
	timeline := r.Timeline
	if n := len(timeline); n > 0 && timeline[n-1].Seconds < 0.5 {
		timeline = timeline[:n-1] // A second that has only begun is mostly noise.
	}
	var values []float64
	for i, value := range track.Over(timeline) {
		values = append(values, slices.Repeat([]float64{value}, int(float64(i+1)*each)-len(values))...)
	}
	return values
}

// columns charts the latest values that fit. With a limit above zero, the limit is
// the top of the chart, and a value over it is red and tipped with an arrow.
func columns(values []float64, limit float64, format func(float64) string, width, height int) block {
	room := width - labelWidth - 1
	values = values[max(len(values)-room, 0):]
	top := limit
	for _, v := range values {
		if limit <= 0 && v > top {
			top = v
		}
	}
	sheet := canvas.New(len(values), height)
	for x, v := range values {
		if v > 0 {
			graph.DrawColumnBottomToTop(&sheet, canvas.Point{X: x, Y: height - 1}, max(min(v/top, 1)*float64(height), 0.125), plain)
		}
	}
	chart := make(block, height)
	for y := range chart {
		marks := make([]mark, room)
		for x := range marks {
			value := math.NaN()
			if x < len(values) {
				value = values[x]
			}
			switch glyph := sheet.Cell(canvas.Point{X: x, Y: y}).Rune; {
			case value > top && y == 0:
				marks[x] = mark{'▲', view.Bad}
			case value > top:
				marks[x] = mark{glyph, view.Bad}
			case glyph != runes.Null:
				marks[x] = mark{glyph, charted}
			case y == 0 && limit > 0:
				marks[x] = mark{'╌', view.Faint}
			case y == height-1 && value == 0:
				marks[x] = mark{'_', view.Faint}
			}
		}
		label, axis := "", "│"
		if y == 0 && top > 0 {
			label, axis = format(top), "┤"
		} else if y == height-1 {
			label, axis = "0", "┤"
		}
		chart[y] = faint.Render(spaces(labelWidth-ansi.StringWidth(label))+label+axis) + paintRow(marks)
	}
	return chart
}

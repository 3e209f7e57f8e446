package html

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"

	"simulate.example/simulate/internal/base/figure"
)

// A chart's size in SVG units, which are about a pixel each on a wide screen.
const chartWidth, chartHeight = 520, 200

// A plot is lines over a shared x axis.
type plot struct {
	title, note string
	// at holds ascending x values, and labels what each is called when pointed at.
	at     []float64
	labels []string
	xTicks []chartdraw.Tick
	lines  []line
	// format writes a y value with its unit.
	format func(float64) string
	// whole keeps the y ticks on whole numbers.
	whole bool
	// dots marks every point, for plots of a few separate measurements.
	dots  bool
	limit *limit
	// marks are x values that get a vertical rule.
	marks []float64
}

// A line has one value for each x of its plot. NaN was not measured, and leaves a gap.
type line struct {
	name   string
	values []float64
}

func (l line) measured() bool { return slices.ContainsFunc(l.values, drawable) }

// A limit is a level that a plot's lines should stay under.
type limit struct {
	name  string
	value float64
}

// A chart is a drawn plot. Users' names appear only in its strings, never in its SVG.
type chart struct {
	Title, Note string
	// SVG is empty when nothing was measured.
	SVG      template.HTML
	Legend   []key
	Readings []reading
}

// A key ties a colour to a name, and in a reading to a value.
type key struct{ Class, Name, Value string }

// A reading is what shows while the pointer is over one x. Left and Width are
// percentages of the chart's width.
type reading struct {
	Left, Width float64
	Label       string
	Values      []key
}

// The library skips what has no colour. The style sheet sets the real ones, by class.
var ink = drawing.ColorBlack

func stroke(class string) chartdraw.Style {
	return chartdraw.Style{ClassName: class, StrokeColor: ink, StrokeWidth: 1}
}

func dot(class string, radius float64) chartdraw.Style {
	return chartdraw.Style{ClassName: class, StrokeWidth: chartdraw.Disabled, DotColor: ink, DotWidth: radius}
}

func rule(class string, x0, y0, x1, y1 float64) chartdraw.Series {
	return chartdraw.ContinuousSeries{Style: stroke(class), XValues: []float64{x0, x1}, YValues: []float64{y0, y1}}
}

func lineClass(i int) string { return fmt.Sprintf("c%d", i) }

func (p plot) draw() (chart, error) {
	c := chart{Title: p.title, Note: p.note}
	if !slices.ContainsFunc(p.lines, line.measured) {
		return c, nil
	}
	yTicks := p.yTicks()
	left, right := p.xTicks[0].Value, p.xTicks[len(p.xTicks)-1].Value
	var series []chartdraw.Series
	for _, x := range p.marks {
		series = append(series, rule("mark", x, yTicks[0].Value, x, yTicks[len(yTicks)-1].Value))
	}
	for i, l := range p.lines {
		if len(p.lines) > 1 && l.measured() {
			c.Legend = append(c.Legend, key{Class: lineClass(i), Name: l.name})
		}
		// Earlier lines lie on top, so that a maximum never hides a percentile.
		series = append(p.segments(l, lineClass(i)), series...)
	}
	if p.limit != nil && p.limit.value <= yTicks[len(yTicks)-1].Value {
		c.Legend = append(c.Legend, key{Class: "limit", Name: p.limit.name})
		series = append(series, rule("limit", left, p.limit.value, right, p.limit.value))
	}
	svg, area, err := render(chartWidth, chartHeight, p.xTicks, yTicks, series)
	c.SVG, c.Readings = svg, p.readings(area)
	return c, err
}

// largest keeps an axis from overflowing.
const largest = 1e100

// drawable rules out what was not measured, and what no axis reaches.
func drawable(v float64) bool { return math.Abs(v) < largest }

func (p plot) yTicks() []chartdraw.Tick {
	var low, high float64
	for _, l := range p.lines {
		for _, v := range l.values {
			if drawable(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	// A limit far above the lines would flatten them, so it is then left out.
	if p.limit != nil && p.limit.value <= 5*high {
		high = max(high, p.limit.value)
	}
	return ticks(low, 1.02*high, p.whole, p.format)
}

// segments splits a line at its gaps.
func (p plot) segments(l line, class string) []chartdraw.Series {
	var series []chartdraw.Series
	for start := 0; start < len(l.values); start++ {
		end := start
		for end < len(l.values) && drawable(l.values[end]) {
			end++
		}
		xs, ys := p.at[start:end], l.values[start:end]
		if len(xs) > 1 {
			series = append(series, chartdraw.ContinuousSeries{Style: stroke("line " + class), XValues: xs, YValues: ys})
		}
		if len(xs) == 1 || p.dots && len(xs) > 1 {
			series = append(series, chartdraw.ContinuousSeries{Style: dot("dot "+class, 3), XValues: xs, YValues: ys})
		}
		start = end
	}
	return series
}

// readings divides the plot's area among its x values.
func (p plot) readings(area chartdraw.Box) []reading {
	left, right := p.xTicks[0].Value, p.xTicks[len(p.xTicks)-1].Value
	percent := func(x float64) float64 {
		x = min(max(x, left), right)
		return math.Round((float64(area.Left)+float64(area.Width())*(x-left)/(right-left))/chartWidth*1e4) / 100
	}
	readings := make([]reading, len(p.at))
	for i, x := range p.at {
		from, to := (p.at[max(i-1, 0)]+x)/2, (p.at[min(i+1, len(p.at)-1)]+x)/2
		if len(p.at) == 1 {
			from, to = left, right
		}
		readings[i] = reading{Left: percent(from), Width: percent(to) - percent(from), Label: p.labels[i]}
		for n, l := range p.lines {
			if !l.measured() {
				continue
			}
			value := figure.Missing
			if drawable(l.values[i]) {
				value = p.format(l.values[i])
			}
			readings[i].Values = append(readings[i].Values, key{lineClass(n), l.name, value})
		}
	}
	return readings
}

// ticks covers low to high with about four round steps.
func ticks(low, high float64, whole bool, format func(float64) string) []chartdraw.Tick {
	low, high = max(low, -largest), min(high, largest)
	if high-low <= max(1e-12, 1e-9*math.Abs(high)) {
		high = low + max(1, 1e-6*math.Abs(low))
	}
	rough := (high - low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	if whole {
		step = max(step, 1)
	}
	var result []chartdraw.Tick
	for n := math.Floor(low / step); ; n++ {
		result = append(result, chartdraw.Tick{Value: n * step, Label: format(n * step)})
		if n*step >= high-step*1e-9 {
			return result
		}
	}
}

// ticksWithin keeps an axis to exactly its ends, which have a label only if they are round.
func ticksWithin(low, high float64, whole bool, format func(float64) string) []chartdraw.Tick {
	all := ticks(low, high, whole, format)
	if first := &all[0]; first.Value < low {
		*first = chartdraw.Tick{Value: low}
	}
	if last := &all[len(all)-1]; last.Value > high && high > low {
		*last = chartdraw.Tick{Value: high}
	}
	return all
}

// render draws series over a grid, and also returns the area that they were drawn in.
func render(width, height int, xTicks, yTicks []chartdraw.Tick, series []chartdraw.Series) (template.HTML, chartdraw.Box, error) {
	var layers []chartdraw.Series
	for _, tick := range yTicks {
		layers = append(layers, rule("grid", xTicks[0].Value, tick.Value, xTicks[len(xTicks)-1].Value, tick.Value))
	}
	axis := func(class string) chartdraw.Style {
		return chartdraw.Style{ClassName: class, FontStyle: chartdraw.FontStyle{FontSize: 9}}
	}
	var area chartdraw.Box
	sheet := chartdraw.Chart{
		Width: width, Height: height,
		Background:     chartdraw.Style{ClassName: "paper", Padding: chartdraw.Box{Top: 6, Left: 6, Right: 8, Bottom: 6, IsSet: true}},
		Canvas:         chartdraw.Style{ClassName: "paper"},
		XAxis:          chartdraw.XAxis{Style: axis("axis"), Ticks: xTicks, GridMajorStyle: chartdraw.Hidden(), GridMinorStyle: chartdraw.Hidden()},
		YAxis:          chartdraw.YAxis{Style: axis("axis y"), Ticks: yTicks, GridMajorStyle: chartdraw.Hidden(), GridMinorStyle: chartdraw.Hidden(), Zero: chartdraw.GridLine{Style: chartdraw.Hidden()}},
		YAxisSecondary: chartdraw.HideYAxis(),
		Series:         append(layers, series...),
		Elements:       []chartdraw.Renderable{func(_ chartdraw.Renderer, box chartdraw.Box, _ chartdraw.Style) { area = box }},
	}
	var svg strings.Builder
	if err := sheet.Render(chartdraw.SVG, &svg); err != nil {
		return "", area, fmt.Errorf("draw a chart: %w", err)
	}
	return template.HTML(svg.String()), area, nil
}

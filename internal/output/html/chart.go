package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
)

// A plot is lines over a shared x axis.
type plot struct {
	title, note string
	// at holds ascending x values, and labels what each is called when it is read.
	at     []float64
	labels []string
	// remarks, links and tones say more of each x, in the plots that have them.
	remarks, links []string
	tones          []view.Tone
	xTicks         axis
	lines          []line
	// format writes a y value with its unit.
	format func(float64) string
	// whole keeps the y ticks on whole numbers.
	whole bool
	// dots marks every point, for plots of a few separate measurements. stacked draws the lines as parts of a bar.
	dots, stacked bool
	limit         *limit
	// marks are x values that get a vertical rule.
	marks []float64
}

// A line has one value for each x of its plot. NaN was not measured, and leaves a gap.
type line struct {
	name   string
	values []float64
	// class is its colour, if that is not to go by its place in the plot.
	class string
}

func (l line) measured() bool { return slices.ContainsFunc(l.values, drawable) }

// A limit is a level that a plot's lines should stay under.
type limit struct {
	name  string
	value float64
}

// A chart is a plot laid out in percentages of its area, so that its text keeps its size at any width.
type chart struct {
	Title, Note string
	// Drawn is false when nothing was measured.
	Drawn          bool
	Legend         []key
	XTicks, YTicks []tick
	// Gutter is the length of the longest y label.
	Gutter   int
	Shapes   []shape
	Dots     []dot
	Readings readings
}

// A key ties a colour to a name.
type key struct{ Class, Name string }

// A shape is an SVG path in a square of side 100.
type shape struct{ Class, Path string }

type dot struct {
	Class string
	X, Y  float64
}

// readings are what the script shows for each x. Its type of the same name must agree.
type readings struct {
	At      []float64 `json:"at"`
	Labels  []string  `json:"labels"`
	Remarks []string  `json:"remarks,omitempty"`
	Links   []string  `json:"links,omitempty"`
	Series  []series  `json:"series"`
}

type series struct {
	Class  string   `json:"class"`
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// seriesColours is how many the style sheet has.
const seriesColours = 6

func seriesColour(i int) string { return fmt.Sprintf("c%d", i%seriesColours) }

func (p plot) draw() chart {
	c := chart{Title: p.title, Note: p.note, Drawn: slices.ContainsFunc(p.lines, line.measured)}
	if !c.Drawn {
		return c
	}
	y := p.yTicks()
	c.layAxes(p.xTicks, y)
	c.Readings = readings{Labels: p.labels, Remarks: p.remarks, Links: p.links}
	for i, x := range p.at {
		c.Readings.At = append(c.Readings.At, p.xTicks.percent(x))
		if p.tones != nil && p.tones[i] != "" {
			c.Shapes = append(c.Shapes, shape{"band " + string(p.tones[i]), p.bar(i, 0, 100)})
		}
	}
	for _, x := range p.marks {
		c.Shapes = append(c.Shapes, shape{"mark", fmt.Sprintf("M%g 0V100", p.xTicks.percent(x))})
	}
	var shapes []shape
	stack := make([]float64, len(p.at))
	for i, l := range p.lines {
		if !l.measured() {
			continue
		}
		l.class, l.name = cmp.Or(l.class, seriesColour(i)), figure.Clean(l.name)
		if len(p.lines) > 1 || p.stacked {
			c.Legend = append(c.Legend, key{l.class, l.name})
		}
		c.Readings.Series = append(c.Readings.Series, p.series(l))
		if p.stacked {
			shapes = append(shapes, p.bars(l, y, stack))
		} else {
			path, dots := p.trace(l, y)
			shapes, c.Dots = append(shapes, path), append(c.Dots, dots...)
		}
	}
	// Earlier lines lie on top, so that a maximum never hides a percentile.
	slices.Reverse(shapes)
	c.Shapes = append(c.Shapes, shapes...)
	if p.limit != nil && p.limit.value <= y[len(y)-1].Value {
		c.Legend = append(c.Legend, key{"limit", p.limit.name})
		c.Shapes = append(c.Shapes, shape{"limit", fmt.Sprintf("M0 %.2fH100", 100-y.percent(p.limit.value))})
	}
	return c
}

func (c *chart) layAxes(x, y axis) {
	for _, t := range x {
		if t.Label != "" {
			c.XTicks = append(c.XTicks, tick{x.percent(t.Value), t.Label})
		}
	}
	for _, t := range y {
		c.YTicks, c.Gutter = append(c.YTicks, tick{100 - y.percent(t.Value), t.Label}), max(c.Gutter, len(t.Label))
	}
}

func (p plot) yTicks() axis {
	var low, high float64
	for i := range p.at {
		var sum float64
		for _, l := range p.lines {
			if v := l.values[i]; drawable(v) && p.stacked {
				sum += v
			} else if drawable(v) {
				low, high = min(low, v), max(high, v)
			}
		}
		high = max(high, sum)
	}
	// A limit far above the lines would flatten them, so it is then left out.
	if p.limit != nil && p.limit.value <= 5*high {
		high = max(high, p.limit.value)
	}
	return ticks(low, 1.02*high, p.whole, p.format)
}

func (p plot) series(l line) series {
	s := series{Class: l.class, Name: l.name, Values: make([]string, len(l.values))}
	for i, v := range l.values {
		if s.Values[i] = figure.Missing; drawable(v) {
			s.Values[i] = p.format(v)
		}
	}
	return s
}

// trace joins a line's points, except across its gaps. A point with no neighbour gets a dot.
func (p plot) trace(l line, y axis) (shape, []dot) {
	var path strings.Builder
	var dots []dot
	has := func(i int) bool { return i >= 0 && i < len(l.values) && drawable(l.values[i]) }
	for i, v := range l.values {
		if !has(i) {
			continue
		}
		point, command := dot{l.class, p.xTicks.percent(p.at[i]), 100 - y.percent(v)}, "M"
		if has(i - 1) {
			command = "L"
		}
		fmt.Fprintf(&path, "%s%g %.2f", command, point.X, point.Y)
		if p.dots || !has(i-1) && !has(i+1) {
			dots = append(dots, point)
		}
	}
	return shape{"line " + l.class, path.String()}, dots
}

// bars sets a line's values on top of a stack, which grows by them.
func (p plot) bars(l line, y axis, stack []float64) shape {
	var path strings.Builder
	for i, v := range l.values {
		if drawable(v) && v > 0 {
			path.WriteString(p.bar(i, y.percent(stack[i]), y.percent(stack[i]+v)))
			stack[i] += v
		}
	}
	return shape{"area " + l.class, path.String()}
}

// bar is a rectangle over one of some evenly spaced x values.
func (p plot) bar(i int, bottom, top float64) string {
	x, half := p.xTicks.percent(p.at[i]), 43/float64(len(p.at))
	return fmt.Sprintf("M%.2f %.2fH%.2fV%.2fH%.2fZ", max(x-half, 0), 100-bottom, min(x+half, 100), 100-top, max(x-half, 0))
}

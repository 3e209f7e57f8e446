package html

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// mostMoments keeps a long run's charts legible and its page small.
const mostMoments = 120

// spans divide a timeline among the points of a plot.
type spans [][]report.Interval

func spansOf(timeline []report.Interval) spans {
	return slices.Collect(slices.Chunk(timeline, max((len(timeline)+mostMoments-1)/mostMoments, 1)))
}

type namedTrack struct {
	name  string
	track view.Track
}

func (s spans) predictionPlots(r *report.Report) []plot {
	return []plot{s.over("Misprediction rate", figure.Percent, namedTrack{"rate", view.MispredictionRate}), s.causes(r),
		s.spread("Misprediction distance", figure.Number, view.Distance)}
}

func (s spans) serverPlots(r *report.Report) []plot {
	work := s.spread("Tick work", figure.Millis, view.Work)
	work.limit = budget(r)
	for _, span := range s {
		remark := ""
		if tick := peak(span, view.Work.Max()).Tick; tick != nil && tick.Slowest != nil {
			remark = "Slowest tick: " + view.Spent(tick.Slowest)
		}
		work.remarks = append(work.remarks, remark)
	}
	passes := s.over("Most passes in a tick", figure.Number, namedTrack{"most", view.MostPasses})
	passes.whole = true
	plots := []plot{work, s.costs("Time by stage", func(t *report.IntervalTick) *map[string]float64 { return t.StagesMs })}
	if r.Tick != nil && len(r.Tick.Systems) > 0 {
		plots = append(plots, s.costs("Time by system", func(t *report.IntervalTick) *map[string]float64 { return t.SystemsMs }))
	}
	return append(plots, s.spread("Tick lateness", figure.Millis, view.Lateness), passes)
}

func (s spans) queryPlots(r *report.Report) []plot {
	if r.Queries == nil || r.Queries.Truncated == 0 {
		return nil
	}
	truncated := s.over("Truncated queries a second", figure.Number, namedTrack{"truncated", view.TruncatedPerSecond})
	truncated.whole = true
	return []plot{truncated}
}

func (s spans) botPlots(r *report.Report) []plot {
	lag, bots := s.spread("Bot lag", figure.Millis, view.BotLag), s.over("Bots playing", figure.Number, namedTrack{"bots", view.Playing})
	lag.limit, bots.whole = budget(r), true
	return []plot{lag, bots}
}

func budget(r *report.Report) *limit {
	if r.World.PeriodMs <= 0 {
		return nil
	}
	return &limit{"one tick, " + figure.Millis(r.World.PeriodMs), r.World.PeriodMs}
}

// blank is a plot against the run's seconds, with no lines yet.
func (s spans) blank(title string, format func(float64) string) plot {
	p := plot{title: title, format: format}
	var to float64
	for _, span := range s {
		from, last := float64(span[0].Second), span[len(span)-1]
		to = float64(last.Second) + last.Seconds
		p.at = append(p.at, (from+to)/2)
		p.labels = append(p.labels, fmt.Sprintf("%s to %s", figure.Number(from), view.Seconds(to)))
	}
	if len(s) > 0 {
		p.xTicks = ticksWithin(float64(s[0][0].Second), to, true, view.Seconds)
	}
	return p
}

// over plots tracks. Where several intervals share a point it shows their highest, so that no spike is lost.
func (s spans) over(title string, format func(float64) string, tracks ...namedTrack) plot {
	p := s.blank(title, format)
	if len(s) > 0 && len(s[0]) > 1 {
		p.note = "each point is the highest of its span"
	}
	for _, t := range tracks {
		l := line{name: t.name}
		for _, span := range s {
			l.values = append(l.values, t.track(peak(span, t.track)))
		}
		p.lines = append(p.lines, l)
	}
	return p
}

func (s spans) spread(title string, format func(float64) string, of view.Spreading) plot {
	p := s.over(title, format, namedTrack{"p50", of.P50()}, namedTrack{"max", of.Max()}, namedTrack{"p99", of.P99()})
	// With under 100 samples a second, p99 is the maximum, and would hide its line.
	if slices.Compare(p.lines[1].values, p.lines[2].values) == 0 {
		p.lines = p.lines[:2]
		return p
	}
	// The maximum keeps the colour that it has in the plots with no p99.
	p.lines[1].class, p.lines[2].class = seriesColour(1), seriesColour(2)
	p.lines[1], p.lines[2] = p.lines[2], p.lines[1]
	return p
}

// peak is the interval in which a track is highest.
func peak(span []report.Interval, track view.Track) report.Interval {
	return slices.MaxFunc(span, func(a, b report.Interval) int { return cmp.Compare(track(a), track(b)) })
}

// causes stacks the mispredictions of each span.
func (s spans) causes(r *report.Report) plot {
	p := s.blank("Mispredictions by cause", figure.Number)
	own := view.Own(r.Mispredictions)
	if p.stacked, p.whole = true, true; len(view.Causes(r, own).Rows) == 0 {
		return p
	}
	for _, ranked := range view.Ranked(r, own) {
		l := line{name: string(ranked.Name), class: causeColour(string(ranked.Name)), values: make([]float64, len(s))}
		for n, span := range s {
			for _, i := range span {
				if i.Mispredictions != nil {
					l.values[n] += float64(i.Mispredictions.Causes[l.name])
				}
			}
		}
		p.lines = append(p.lines, l)
	}
	return p
}

// costs stacks the stages or systems of each span's busiest interval. Those that ever cost most have their own colours.
func (s spans) costs(title string, pick func(*report.IntervalTick) *map[string]float64) plot {
	p := s.blank(title, func(ms float64) string { return figure.Millis(math.Round(ms*1e4) / 1e4) })
	p.stacked, p.note = true, "mean for a tick"
	means, most := make([]map[string]float64, len(s)), map[string]float64{}
	for n, span := range s {
		if tick := peak(span, view.Work.Max()).Tick; tick != nil && tick.Count > 0 && pick(tick) != nil {
			means[n] = map[string]float64{}
			for name, ms := range *pick(tick) {
				means[n][name] = ms / float64(tick.Count)
				most[name] = max(most[name], means[n][name])
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(most), func(a, b string) int { return cmp.Or(cmp.Compare(most[b], most[a]), cmp.Compare(a, b)) })
	add := func(l line, names ...string) {
		for _, mean := range means {
			sum := 0.0
			for _, name := range names {
				sum += mean[name]
			}
			if mean == nil {
				sum = math.NaN()
			}
			l.values = append(l.values, sum)
		}
		p.lines = append(p.lines, l)
	}
	named := min(len(names), seriesColours-1)
	for _, name := range names[:named] {
		add(line{name: name}, name)
	}
	if len(names) > named {
		add(line{name: "the rest", class: "rest"}, names[named:]...)
	}
	return p
}

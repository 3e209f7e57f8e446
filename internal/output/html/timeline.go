package html

import (
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// mostMoments keeps a long run's charts legible and its page small.
const mostMoments = 120

type namedTrack struct {
	name  string
	track view.Track
}

func timelines(r *report.Report) []plot {
	if len(r.Timeline) == 0 {
		return nil
	}
	spread := func(s view.Spreading) []namedTrack {
		// With under 100 samples a second, p99 is the maximum, and would hide its line.
		if slices.Compare(s.P99().Over(r.Timeline), s.Max().Over(r.Timeline)) == 0 {
			return []namedTrack{{"p50", s.P50()}, {"max", s.Max()}}
		}
		return []namedTrack{{"p50", s.P50()}, {"p99", s.P99()}, {"max", s.Max()}}
	}
	over := func(title string, format func(float64) string, tracks ...namedTrack) plot {
		return overTime(r.Timeline, title, format, tracks)
	}
	work, lag := over("Tick work", figure.Millis, spread(view.Work)...), over("Bot lag", figure.Millis, spread(view.BotLag)...)
	work.limit, lag.limit = budget(r), budget(r)
	passes := over("Most passes in a tick", figure.Number, namedTrack{"most", view.MostPasses})
	bots := over("Bots playing", figure.Number, namedTrack{"bots", view.Playing})
	truncated := over("Truncated queries a second", figure.Number, namedTrack{"truncated", view.TruncatedPerSecond})
	passes.whole, bots.whole, truncated.whole = true, true, true
	plots := []plot{
		over("Misprediction rate", figure.Percent, namedTrack{"rate", view.MispredictionRate}),
		over("Misprediction distance", figure.Number, spread(view.Distance)...),
		work,
		over("Tick lateness", figure.Millis, spread(view.Lateness)...),
		passes,
		over("Snapshot age", figure.Millis, spread(view.SnapshotAge)...),
		lag,
		bots,
	}
	if r.Queries == nil || r.Queries.Truncated > 0 {
		plots = append(plots, truncated)
	}
	return plots
}

func budget(r *report.Report) *limit {
	if r.World.PeriodMs <= 0 {
		return nil
	}
	return &limit{"one tick, " + figure.Millis(r.World.PeriodMs), r.World.PeriodMs}
}

// overTime plots tracks against the run's seconds. Where several intervals share
// a point it shows their highest, so that no spike is lost.
func overTime(timeline []report.Interval, title string, format func(float64) string, tracks []namedTrack) plot {
	p := plot{title: title, format: format}
	each := (len(timeline) + mostMoments - 1) / mostMoments
	if each > 1 {
		p.note = "each point is the highest of its span"
	}
	end := func(i report.Interval) float64 { return float64(i.Second) + i.Seconds }
	for span := range slices.Chunk(timeline, each) {
		from, to := float64(span[0].Second), end(span[len(span)-1])
		p.at = append(p.at, (from+to)/2)
		p.labels = append(p.labels, fmt.Sprintf("%s to %s", figure.Number(from), view.Seconds(to)))
	}
	for _, t := range tracks {
		l := line{name: t.name}
		for span := range slices.Chunk(t.track.Over(timeline), each) {
			l.values = append(l.values, highest(span))
		}
		p.lines = append(p.lines, l)
	}
	p.xTicks = ticksWithin(float64(timeline[0].Second), end(timeline[len(timeline)-1]), true, view.Seconds)
	return p
}

// highest is NaN only if every value is.
func highest(values []float64) float64 {
	result := math.NaN()
	for _, v := range values {
		if v > result || math.IsNaN(result) {
			result = v
		}
	}
	return result
}

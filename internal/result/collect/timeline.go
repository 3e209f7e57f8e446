package collect

import (
	"strconv"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

const (
	maxIntervals = 600
	// openIntervals is how many of the latest are likely to get more samples. The rest are packed.
	openIntervals = 3
	// overhang is how far past its plan a live window may close without starting another interval.
	overhang = 250 * time.Millisecond
)

// timeline cuts a span into intervals of one width. The last takes whatever outlasts them.
type timeline struct {
	planned, width time.Duration
	intervals      []*interval
}

type interval struct {
	own           score
	distance, lag histogram
	network       network
	ticks         ticks
	spending      spending
	queries       report.Site
}

func newTimeline(planned time.Duration) timeline {
	width := time.Second
	for planned/maxIntervals > width {
		width *= 2
	}
	return timeline{planned: planned, width: width}
}

func (t *timeline) index(offset time.Duration) int {
	if offset >= t.planned && offset < t.planned+overhang {
		offset = t.planned - 1
	}
	return int(min(max(offset/t.width, 0), maxIntervals-1))
}

func (t *timeline) at(offset time.Duration) *interval {
	index := t.index(offset)
	for len(t.intervals) <= index {
		t.intervals = append(t.intervals, &interval{
			distance: histogram{geometry: distances.coarse()}, lag: histogram{geometry: durations.coarse()},
			network: newNetwork(durations.coarse()), ticks: newTicks(durations.coarse()),
		})
		if past := len(t.intervals) - 1 - openIntervals; past >= 0 {
			t.intervals[past].pack()
		}
	}
	return t.intervals[index]
}

func (i *interval) pack() {
	for _, h := range []*histogram{&i.distance, &i.lag, &i.network.rtt, &i.network.age, &i.ticks.work, &i.ticks.late} {
		h.pack()
	}
}

func (i *interval) addTick(tick *measure.Tick, period time.Duration) {
	i.ticks.add(tick, period)
	i.spending.add(tick)
	for s := range tick.Sites {
		addQueries(&i.queries, &tick.Sites[s])
	}
}

// writeTimeline covers the whole length, so that a second in which nothing happened shows.
func (r *Recorder) writeTimeline(out sheet, t *timeline, length time.Duration) {
	t.at(length - 1)
	for n, i := range t.intervals {
		start := time.Duration(n) * t.width
		figures := report.Interval{Second: int(start / time.Second), Seconds: t.width.Seconds()}
		if n == len(t.intervals)-1 {
			figures.Seconds = max(length-start, r.period).Seconds()
		}
		r.fillInterval(out.under(strconv.Itoa(n)), &figures, i)
		out.report.Timeline = append(out.report.Timeline, figures)
	}
}

func (r *Recorder) fillInterval(out sheet, figures *report.Interval, i *interval) {
	figures.Network = i.network.figures(out.under("network"))
	verdict.Derive(figures, out.report)
	if !r.options.Virtual {
		figures.BotLagMs = new(out.spread("bot_lag_ms", &i.lag))
	}
	if out.report.Mispredictions != nil {
		figures.Mispredictions = verdict.Derive(&report.IntervalMispredictions{
			Judged: i.own.judged, Count: i.own.count,
			Distance: out.spread("mispredictions.distance", &i.distance), Causes: i.own.occurred(),
		}, out.report)
	}
	if i.ticks.count == 0 {
		return
	}
	if !r.noQueries || i.queries.Calls > 0 {
		figures.Queries = new(i.queries)
	}
	figures.Tick = &report.IntervalTick{Count: i.ticks.count, PassesMax: i.ticks.passesMax, DroppedMs: millis(i.ticks.dropped)}
	if r.timed() {
		figures.Tick.Overruns, figures.Tick.WorkMs, figures.Tick.LateMs = new(i.ticks.overruns), new(i.ticks.work.spread()), new(i.ticks.late.spread())
		i.spending.write(figures.Tick, out.report.Tick != nil && out.report.Tick.Preempted != nil)
	}
}

package compare

import (
	"math"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// metric is one figure that is compared.
type metric struct {
	path   string
	format func(float64) string
	// read gives the figure and its noise. Without it, the figure is at path and only repeats show its noise.
	read func(*report.Report) (estimate, bool)
	// floor is a change too small to matter, however large beside the base.
	floor float64
	// gross is how many times its base is no pass, even where the noise is not known. Tails have none.
	gross float64
	// zero, if set, says that a base run without the figure had no occasion for it.
	zero func(*report.Report) bool
	// needed says that a comparison means little once the new side has lost the figure.
	needed bool
	// clocked says that a live run's figure depends on the machine.
	clocked        bool
	higherIsBetter bool
}

var metrics = []metric{
	{path: "capacity.bots", format: figure.Number, read: capacity, clocked: true, higherIsBetter: true},
	{path: "mispredictions.rate", format: figure.Percent, read: mispredictionRate, needed: true},
	{path: "mispredictions.distance.p50", format: figure.Number, read: distanceAt(50), floor: 1e-3, gross: 2},
	{path: "mispredictions.distance.p99", format: figure.Number, read: distanceAt(99), floor: 1e-3},
	{path: "mispredictions.others.rate", format: figure.Percent, floor: 0.01, gross: 3},
	{path: "queries.truncated / calls", format: figure.Percent, read: ratioBySecond(truncations), zero: madeNoQuery},
	{path: "network.late_input_rate", format: figure.Percent, read: ratioBySecond(lateInputs), floor: 0.001},
	// Bandwidth follows where the bots happen to stand, which changes too slowly for one run to show.
	{path: "network.bytes_down_per_bot_second + lost", format: figure.Number, read: bytesSent, gross: 1.5},
	{path: "network.snapshot_age_ms.p50", format: figure.Millis, read: medianBySecond("network.snapshot_age_ms.p50", age), floor: 5, clocked: true},
	{path: "tick.overrun_rate", format: figure.Percent, read: ratioBySecond(overruns), floor: 0.005, clocked: true},
	{path: "tick.work_ms.p50", format: figure.Millis, read: medianBySecond("tick.work_ms.p50", work), floor: 0.5, clocked: true},
	{path: "tick.work_ms.p99", format: figure.Millis, floor: 1, clocked: true},
	{path: "cost.server_cpu_s / measured_s", format: figure.Number, read: serverCores, floor: 0.01, gross: 2, clocked: true},
	{path: "cost.server_rss_mb", format: figure.Number, floor: 5, gross: 2, clocked: true},
}

// readAll returns nil unless every run has the figure.
func (m metric) readAll(runs []*report.Report) (estimates []estimate) {
	for _, run := range runs {
		// A search's other figures are those of its own boundary, which is another load on each side.
		if run.Capacity != nil && m.path != "capacity.bots" {
			return nil
		}
		e, measured := estimate{variance: unknown}, false
		if m.read != nil {
			e, measured = m.read(run)
		} else {
			e.value, measured = run.Figure(m.path)
		}
		if !measured {
			return nil
		}
		estimates = append(estimates, e)
	}
	return estimates
}

// capacity is known to within its bracket.
func capacity(run *report.Report) (estimate, bool) {
	c := run.Capacity
	if c == nil {
		return estimate{}, false
	}
	e := estimate{value: float64(c.Bots), freedom: manyDegrees, atLeast: c.AtLeast, fewerThan: c.FewerThan()}
	if c.FailsAt != nil && !c.AtLeast && e.fewerThan == 0 {
		e.variance = square(float64(*c.FailsAt-c.Bots)) / 12
	}
	return e, true
}

// bytesSent counts the packets that were lost too, or a better link would be a regression.
func bytesSent(run *report.Report) (estimate, bool) {
	arrived, measured := run.Figure("network.bytes_down_per_bot_second")
	loss, _ := run.Figure("network.loss_down")
	return estimate{value: arrived / (1 - loss), variance: unknown}, measured && loss < 1
}

// serverCores is a rate, so that a longer run does not look like a costlier server.
func serverCores(run *report.Report) (estimate, bool) {
	seconds, measured := run.Figure("cost.server_cpu_s")
	return estimate{value: seconds / run.Progress.MeasuredS, variance: unknown}, measured && run.Progress.MeasuredS > 0
}

// mispredictionRate allows for clustering both ways: a bot that mispredicts does so
// again, and one blast catches many bots in one second. Each way's variance
// includes that of independent events, which is therefore taken off once.
func mispredictionRate(run *report.Report) (estimate, bool) {
	m := run.Mispredictions
	if m == nil || m.Judged <= 0 {
		return estimate{}, false
	}
	var bots, seconds []cluster
	for _, group := range run.BotGroups {
		bots = append(bots, cluster{float64(group.Count), float64(group.Judged)})
	}
	for _, interval := range run.Timeline {
		if i := interval.Mispredictions; i != nil && i.Judged > 0 {
			seconds = append(seconds, cluster{float64(i.Count), float64(i.Judged)})
		}
	}
	e, independent := overTime(seconds), float64(max(m.Count, 1))/square(float64(m.Judged))
	e.value, e.variance = float64(m.Count)/float64(m.Judged), max(e.variance, independent)
	if byBot := ratioOf(bots); len(bots) > 1 && byBot.variance > independent {
		byBot.variance -= independent
		e.variance, e.freedom = sumOf(e, byBot)
	}
	return e, true
}

// distanceAt finds how far a percentile's rank could be off, among as many
// independent samples as the clustered ones are worth, and reads the distances there.
func distanceAt(percentile float64) func(*report.Report) (estimate, bool) {
	return func(run *report.Report) (estimate, bool) {
		rate, measured := mispredictionRate(run)
		curve := run.Curves["mispredictions.distance"]
		if !measured || run.Mispredictions.Count == 0 || len(curve) == 0 {
			return estimate{}, false
		}
		samples, reach := square(rate.value)/rate.variance, student(manyDegrees)
		off := reach * math.Sqrt(percentile*(100-percentile)/samples)
		low, value, high := math.NaN(), math.NaN(), math.NaN()
		for _, point := range curve {
			if point.Percentile <= percentile-off {
				low = point.Value
			}
			if point.Percentile == percentile {
				value = point.Value
			}
			if point.Percentile >= percentile+off && math.IsNaN(high) {
				high = point.Value
			}
		}
		e := estimate{value: value, variance: unknown, freedom: manyDegrees, greatest: curve[len(curve)-1].Value}
		if !math.IsNaN(high - low) {
			e.variance = square(max(high-value, value-low) / reach)
		}
		return e, !math.IsNaN(value)
	}
}

// ratioBySecond reads a ratio of two counts. Its noise is at least that of one event.
func ratioBySecond(counts func(report.Interval) cluster) func(*report.Report) (estimate, bool) {
	return func(run *report.Report) (estimate, bool) {
		var seconds []cluster
		var whole float64
		for _, interval := range run.Timeline {
			if c := counts(interval); c.whole > 0 {
				seconds, whole = append(seconds, c), whole+c.whole
			}
		}
		e := overTime(seconds)
		e.variance = max(e.variance, max(e.value*whole, 1)/square(whole))
		return e, whole > 0
	}
}

func madeNoQuery(run *report.Report) bool {
	return run.Capacity == nil && run.Queries != nil && run.Queries.Calls == 0
}

func truncations(i report.Interval) cluster {
	if i.Queries == nil {
		return cluster{}
	}
	return cluster{float64(i.Queries.Truncated), float64(i.Queries.Calls)}
}

func lateInputs(i report.Interval) cluster {
	if i.Network == nil || i.Network.LateInputs == nil {
		return cluster{}
	}
	return cluster{float64(*i.Network.LateInputs), float64(i.Network.Totals.InputsDue)}
}

func overruns(i report.Interval) cluster {
	if i.Tick == nil || i.Tick.Overruns == nil {
		return cluster{}
	}
	return cluster{float64(*i.Tick.Overruns), float64(i.Tick.Count)}
}

// medianBySecond takes a median's noise from that of each second's median.
func medianBySecond(path string, medianOf func(report.Interval) *float64) func(*report.Report) (estimate, bool) {
	return func(run *report.Report) (estimate, bool) {
		var seconds []cluster
		for _, interval := range run.Timeline {
			if median := medianOf(interval); median != nil {
				seconds = append(seconds, cluster{*median, 1})
			}
		}
		e := overTime(seconds)
		value, measured := run.Figure(path)
		// A median is noisier than a mean, by this much for normal samples.
		e.value, e.variance = value, e.variance*math.Pi/2
		return e, measured
	}
}

func age(i report.Interval) *float64 {
	if i.Network == nil {
		return nil
	}
	return i.Network.SnapshotAgeMs.P50
}

func work(i report.Interval) *float64 {
	if i.Tick == nil || i.Tick.WorkMs == nil {
		return nil
	}
	return i.Tick.WorkMs.P50
}

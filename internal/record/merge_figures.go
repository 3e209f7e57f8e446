package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/HdrHistogram/hdrhistogram-go"

	"simulate.example/simulate/report"
)

// merger adds up the bots' figures of several shards. It keeps the first error.
type merger struct {
	out sheet
	err error
}

// share is one shard's part of something.
type share[T any] struct {
	shard *report.Report
	part  *T
}

// within returns a smaller part of each share that has it.
func within[Whole, Part any](wholes []share[Whole], part func(*Whole) *Part) (parts []share[Part]) {
	for _, whole := range wholes {
		if found := part(whole.part); found != nil {
			parts = append(parts, share[Part]{whole.shard, found})
		}
	}
	return parts
}

func (m *merger) figures(witness *report.Report, shards []*report.Report) {
	merged, names := m.out.report, map[string]bool{}
	var all []share[report.Report]
	for _, shard := range shards {
		all = append(all, share[report.Report]{shard, shard})
		for name := range shard.Cohorts {
			names[name] = true
		}
	}
	merged.Mispredictions = m.mispredictions(m.out.under("mispredictions"), within(all, func(r *report.Report) *report.Mispredictions { return r.Mispredictions }))
	merged.Network = m.network(m.out.under("network"), within(all, func(r *report.Report) *report.Network { return r.Network }))
	merged.Validity.BotLagMs = m.spread(m.out, "validity.bot_lag_ms", within(all, func(r *report.Report) *report.Spread { return r.Validity.BotLagMs }))

	out := m.out.keeping(detail{})
	merged.Cohorts = map[string]*report.Cohort{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		merged.Cohorts[name] = m.cohort(out.under("cohorts").under(name), within(all, func(r *report.Report) *report.Cohort { return r.Cohorts[name] }))
	}
	for n := 0; ; n++ {
		shares := within(all, func(r *report.Report) *report.Interval {
			if n >= len(r.Timeline) {
				return nil
			}
			return &r.Timeline[n]
		})
		if len(shares) == 0 {
			return
		}
		merged.Timeline = append(merged.Timeline, m.interval(out.under("timeline").under(strconv.Itoa(n)), witness, shares))
	}
}

func (m *merger) cohort(out sheet, shares []share[report.Cohort]) *report.Cohort {
	sum := &report.Cohort{
		Predicts:       shares[0].part.Predicts,
		Mispredictions: m.mispredictions(out.under("mispredictions"), within(shares, func(c *report.Cohort) *report.Mispredictions { return c.Mispredictions })),
		Network:        m.network(out.under("network"), within(shares, func(c *report.Cohort) *report.Network { return c.Network })),
	}
	for _, s := range shares {
		sum.Bots += s.part.Bots
	}
	return sum
}

func (m *merger) interval(out sheet, witness *report.Report, shares []share[report.Interval]) report.Interval {
	sum := report.Interval{
		Second:   shares[0].part.Second,
		BotLagMs: m.spread(out, "bot_lag_ms", within(shares, func(i *report.Interval) *report.Spread { return i.BotLagMs })),
		Network:  m.network(out.under("network"), within(shares, func(i *report.Interval) *report.Network { return i.Network })),
	}
	for _, s := range shares {
		sum.Seconds = max(sum.Seconds, s.part.Seconds)
		if s.shard == witness {
			sum.Tick, sum.Queries = s.part.Tick, s.part.Queries
		}
	}
	if sum.Network != nil && sum.Seconds > 0 {
		sum.Bots = meanBots(out.report, sum.Network.Totals, sum.Seconds)
	}
	if parts := within(shares, func(i *report.Interval) *report.IntervalMispredictions { return i.Mispredictions }); parts != nil {
		own := &report.IntervalMispredictions{}
		own.Distance = *m.spread(out, "mispredictions.distance", within(parts, func(i *report.IntervalMispredictions) *report.Spread { return &i.Distance }))
		for _, s := range parts {
			own.Judged += s.part.Judged
			own.Count += s.part.Count
			addCounts(&own.Causes, s.part.Causes)
		}
		own.Rate, sum.Mispredictions = ratio(own.Count, own.Judged), own
	}
	return sum
}

func (m *merger) mispredictions(out sheet, shares []share[report.Mispredictions]) *report.Mispredictions {
	if len(shares) == 0 {
		return nil
	}
	sum := &report.Mispredictions{
		Corrections: m.corrections(out, within(shares, func(m *report.Mispredictions) *report.Corrections { return &m.Corrections })),
		Others:      m.corrections(out.under("others"), within(shares, func(m *report.Mispredictions) *report.Corrections { return &m.Others })),
	}
	var predicted, actual int64
	for _, s := range shares {
		addKnown(&sum.Steps, s.part.Steps)
		addKnown(&sum.Replayed, s.part.Replayed)
		predicted += parts(s.part.Bias.Predicted)
		actual += parts(s.part.Bias.Actual)
	}
	sum.Bias = bias(predicted, actual)
	return sum
}

func (m *merger) corrections(out sheet, shares []share[report.Corrections]) report.Corrections {
	sum := report.Corrections{
		Distance: *m.spread(out, "distance", within(shares, func(c *report.Corrections) *report.Spread { return &c.Distance })),
		Jump:     *m.spread(out, "jump", within(shares, func(c *report.Corrections) *report.Spread { return &c.Jump })),
	}
	for _, s := range shares {
		sum.Judged += s.part.Judged
		sum.Count += s.part.Count
		addKnown(&sum.Snaps, s.part.Snaps)
		addCounts(&sum.Fields, s.part.Fields)
		addCounts(&sum.Causes, s.part.Causes)
		addCounts(&sum.Mixed, s.part.Mixed)
	}
	sum.Rate = ratio(sum.Count, sum.Judged)
	return sum
}

func (m *merger) network(out sheet, shares []share[report.Network]) *report.Network {
	if len(shares) == 0 {
		return nil
	}
	sum := &report.Network{
		RTTMs:         *m.spread(out, "rtt_ms", within(shares, func(n *report.Network) *report.Spread { return &n.RTTMs })),
		SnapshotAgeMs: *m.spread(out, "snapshot_age_ms", within(shares, func(n *report.Network) *report.Spread { return &n.SnapshotAgeMs })),
	}
	for _, s := range shares {
		total, part := &sum.Totals, s.part.Totals
		addKnown(&sum.LateInputs, s.part.LateInputs)
		total.Turns += part.Turns
		total.Missed += part.Missed
		total.Lead += part.Lead
		total.Snapshots += part.Snapshots
		total.Bodies += part.Bodies
		total.BytesUp += part.BytesUp
		total.BytesDown += part.BytesDown
		total.UpSent += part.UpSent
		total.UpArrived += part.UpArrived
		total.DownSent += part.DownSent
		total.DownArrived += part.DownArrived
		total.InputsDue += part.InputsDue
	}
	deriveRates(sum, out.report.World.PeriodMs)
	return sum
}

// spread merges the histograms behind some spreads. If a live view is among
// them, which has none, it gives the highest percentiles instead.
func (m *merger) spread(out sheet, name string, shares []share[report.Spread]) *report.Spread {
	if len(shares) == 0 {
		return nil
	}
	var sum histogram
	var bound report.Spread
	exact := true
	for _, s := range shares {
		if s.part.Count == 0 {
			continue
		}
		bound = report.Spread{
			Count: bound.Count + s.part.Count, P50: higher(bound.P50, s.part.P50), P90: higher(bound.P90, s.part.P90),
			P99: higher(bound.P99, s.part.P99), Max: higher(bound.Max, s.part.Max),
		}
		stored, kept := s.shard.Histograms[out.path+name]
		if !kept && s.shard.Verdict == report.Running {
			exact = false
		} else if m.err == nil && !sum.absorb(stored, s.part) {
			m.err = fmt.Errorf("shard %d is damaged: its histogram of %q is missing or does not fit its figures", s.shard.Shard.Index, out.path+name)
		}
	}
	if !exact || m.err != nil {
		return &bound
	}
	return new(out.spread(name, &sum))
}

// addKnown leaves a sum null until some part of it is not.
func addKnown[N int | int64](sum **N, part *N) {
	if part != nil {
		*sum = new(*part + *cmp.Or(*sum, new(N)))
	}
}

func higher(a, b *float64) *float64 {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}

// absorb adds a stored histogram, and reports whether it was sound and of the same geometry.
func (h *histogram) absorb(stored report.Histogram, spread *report.Spread) bool {
	hdr, err := hdrhistogram.Decode([]byte(stored.HDR))
	if err != nil || hdr.TotalCount() != spread.Count || spread.Max == nil {
		return false
	}
	g := geometry{scale: stored.Scale, top: hdr.HighestTrackableValue(), digits: int(hdr.SignificantFigures())}
	h.max = max(h.max, *spread.Max)
	if h.hdr == nil {
		h.geometry, h.hdr = g, hdr
		return g.scale > 0
	}
	return g == h.geometry && h.hdr.Merge(hdr) == 0
}

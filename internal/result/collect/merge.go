package collect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/report"
)

// combine adds up shards, which it leaves as they were. The result is not yet judged.
func combine(shards []*report.Report) (*report.Report, error) {
	first := shards[0]
	merged := &report.Report{
		Format: report.Format, Verdict: report.Running, Mode: first.Mode, Scenario: first.Scenario, Overrides: first.Overrides, Started: first.Started,
		World: first.World, Settings: first.Settings, Thresholds: slices.Clone(first.Thresholds), Machine: first.Machine, ServerLacks: first.ServerLacks, Progress: first.Progress,
		Curves: map[string][]report.CurvePoint{}, Histograms: map[string]report.Histogram{},
	}
	groups := grouping{}
	for _, shard := range shards {
		merged.Notes = union(merged.Notes, shard.Notes)
		merged.ChangedByHand = merged.ChangedByHand || shard.ChangedByHand
		if shard.Progress.MeasuredS > merged.Progress.MeasuredS {
			merged.Progress = shard.Progress
		}
		addCheck(merged, shard.Check)
		merged.WorstBots = keepWorst(append(merged.WorstBots, shard.WorstBots...))
		for _, group := range shard.BotGroups {
			groups.add(group.Group, group.Judged, group.Count)
		}
	}
	merged.BotGroups = groups.sorted()
	merged.Notes = append(merged.Notes, fmt.Sprintf("merged from %d of %d shards; the machine is that of shard %d", len(shards), first.Shard.Count, first.Shard.Index))

	// Every shard is told of the same ticks. The one that heard the most speaks for all.
	witness := slices.MaxFunc(shards, func(a, b *report.Report) int { return cmp.Compare(ticksHeard(a), ticksHeard(b)) })
	takeServer(merged, witness, shards)
	merged.Cost, merged.Map = mergeCost(witness, shards), mergeMap(witness, shards)
	m := merger{out: sheet{report: merged, detail: detail{curve: true, samples: true}}}
	m.figures(witness, shards)
	for _, shard := range shards {
		// The others' figures would hide a shard that measured nothing.
		if shard.Progress.Phase == report.Done && shard.Bots.Joined > 0 && (shard.Network == nil || shard.Network.Totals.Snapshots == 0) {
			merged.Validity.Doubts = append(merged.Validity.Doubts, fmt.Sprintf("shard %d measured no snapshot", shard.Shard.Index))
		}
	}
	return merged, m.err
}

// overlap reports whether the shards were all running at one moment.
func overlap(shards []*report.Report) bool {
	last := slices.MaxFunc(shards, func(a, b *report.Report) int { return a.Started.Compare(b.Started) })
	return !slices.ContainsFunc(shards, func(shard *report.Report) bool {
		return shard.Started.Add(time.Duration(shard.Progress.ElapsedS * float64(time.Second))).Before(last.Started)
	})
}

func ticksHeard(shard *report.Report) int64 {
	if shard.Tick == nil {
		return -1
	}
	return shard.Tick.Count
}

func addCheck(merged *report.Report, check *report.Check) {
	if check == nil {
		return
	}
	if merged.Check == nil {
		merged.Check = &report.Check{Hash: check.Hash}
	}
	merged.Check.Notes = union(merged.Check.Notes, check.Notes)
	for _, finding := range check.Findings {
		if !slices.ContainsFunc(merged.Check.Findings, func(f report.Finding) bool { return f.Kind == finding.Kind && f.Message == finding.Message }) {
			merged.Check.Findings = append(merged.Check.Findings, finding)
		}
	}
}

func takeServer(merged, witness *report.Report, shards []*report.Report) {
	if witness.Tick == nil {
		return
	}
	tick := *witness.Tick
	tick.Failures = map[string]report.Failure{}
	for _, heard := range partsOf(shards, func(r *report.Report) *report.Tick { return r.Tick }) {
		tick.Spiral = tick.Spiral || heard.Spiral
		for name, failure := range heard.Failures {
			if known := tick.Failures[name]; !known.Disabled && (failure.Disabled || failure.Count > known.Count) {
				tick.Failures[name] = failure
			}
		}
	}
	merged.Tick, merged.Queries, merged.Counters, merged.Gauges = &tick, witness.Queries, witness.Counters, witness.Gauges
	maps.Copy(merged.Curves, witness.Curves)
	maps.Copy(merged.Histograms, witness.Histograms)
	maps.DeleteFunc(merged.Curves, func(path string, _ []report.CurvePoint) bool { return !strings.HasPrefix(path, "tick.") })
	maps.DeleteFunc(merged.Histograms, func(path string, _ report.Histogram) bool { return !strings.HasPrefix(path, "tick.") })
}

// partsOf returns one part of each whole that has it.
func partsOf[Whole, Part any](wholes []*Whole, part func(*Whole) *Part) (parts []*Part) {
	for _, whole := range wholes {
		if found := part(whole); found != nil {
			parts = append(parts, found)
		}
	}
	return parts
}

func mergeCost(witness *report.Report, shards []*report.Report) *report.Cost {
	costs := partsOf(shards, func(r *report.Report) *report.Cost { return r.Cost })
	if len(costs) == 0 {
		return nil
	}
	total := func(part func(*report.Cost) *float64) *float64 {
		values, sum := partsOf(costs, part), 0.0
		if len(values) < len(shards) {
			return nil
		}
		for _, value := range values {
			sum += *value
		}
		return new(finite(sum))
	}
	cost := &report.Cost{
		BotsCPUS:  total(func(c *report.Cost) *float64 { return c.BotsCPUS }),
		BotsRSSMB: total(func(c *report.Cost) *float64 { return c.BotsRSSMB }),
	}
	if witness.Cost != nil {
		cost.ServerCPUS, cost.ServerRSSMB = witness.Cost.ServerCPUS, witness.Cost.ServerRSSMB
	}
	return cost
}

func mergeMap(witness *report.Report, shards []*report.Report) *report.Map {
	charts := partsOf(shards, func(r *report.Report) *report.Map { return r.Map })
	if len(charts) == 0 {
		return nil
	}
	var bots, corrections sample
	for _, chart := range charts {
		for _, point := range chart.Bots {
			bots.add(point, botPriority(point.Bot))
		}
		for _, point := range chart.Corrections {
			corrections.add(point, priorityOf(point))
		}
	}
	return &report.Map{Bots: bots.list(), Corrections: corrections.list(), Truncations: cmp.Or(witness.Map, charts[0]).Truncations}
}

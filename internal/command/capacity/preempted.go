package capacity

import (
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// excusePreemption leaves undecided each threshold that failed only because the tick's
// thread was off its core. It reports whether that leaves the trial with no failure.
func excusePreemption(rep *report.Report) bool {
	if rep.Verdict != report.Fail || rep.Tick == nil || rep.Tick.Preempted == nil || rep.Tick.Preempted.Overruns == 0 || rep.Tick.Overruns == nil {
		return false
	}
	spared := withoutPreemption(rep)
	fails := func(t report.Threshold) bool { return spared.Evaluate(t).Outcome != report.Held }
	// A server that overruns by its own work is late by its own work too.
	if slices.ContainsFunc(rep.Thresholds, func(t report.Threshold) bool { return strings.HasPrefix(t.Path, "tick.overrun") && fails(t) }) {
		return false
	}
	verdict.Undecide(rep, func(t report.Threshold) string {
		if t.Outcome != report.Failed || fails(t) {
			return ""
		}
		return fmt.Sprintf("in %s of %s the server was pre-empted or waiting, for up to %s, which could change this",
			figure.Count(rep.Tick.Preempted.Overruns), figure.Plural(*rep.Tick.Overruns, "overrun"), figure.Millis(rep.Tick.Preempted.MaxMs))
	})
	return rep.Verdict == report.Inconclusive
}

// withoutPreemption is the best that a run could have been, had its tick never lost its core.
func withoutPreemption(rep *report.Report) *report.Report {
	spared, tick, away := *rep, *rep.Tick, rep.Tick.Preempted
	spared.Tick = &tick
	tick.Overruns = new(*tick.Overruns - away.Overruns)
	tick.OverrunRate, tick.WorkMs = verdict.Ratio(*tick.Overruns, tick.Count), tick.CPUMs
	if tick.LateMs != nil {
		tick.LateMs = new(tailLess(*tick.LateMs, away.MaxMs))
	}
	if rep.Network != nil {
		spared.Network = new(*rep.Network)
		spared.Network.SnapshotAgeMs = tailLess(rep.Network.SnapshotAgeMs, away.MaxMs)
	}
	return &spared
}

// tailLess takes a pause out of a spread's worst samples.
func tailLess(s report.Spread, pauseMs float64) report.Spread {
	if s.P99 != nil && s.Max != nil {
		s.P99, s.Max = new(max(0, *s.P99-pauseMs)), new(max(0, *s.Max-pauseMs))
	}
	return s
}

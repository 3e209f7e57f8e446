package collect

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// leastPreemption is above the error between a thread's clock and the wall's.
const leastPreemption = time.Millisecond

// profile is where the ticks' time went.
type profile struct {
	work                 time.Duration
	stages, systems      map[string]*stage
	collector, preempted report.Pauses
}

type stage struct {
	order           int
	in              string
	calls, overruns int64
	total, max      time.Duration
}

func (p *profile) add(tick *measure.Tick, period time.Duration) {
	p.work += tick.Work
	addCosts(&p.stages, tick.Stages)
	addCosts(&p.systems, tick.Systems)
	if away := preemption(tick); away > 0 {
		addPause(&p.preempted, away, tick.Work, period)
	}
	byCollector := tick.Paused > 0 && addPause(&p.collector, tick.Paused, tick.Work, period)
	if tick.Work > period && !byCollector {
		p.charge(tick)
	}
}

// preemption is how long a tick's thread was off its core, or 0 where that is unknown.
func preemption(tick *measure.Tick) time.Duration {
	if away := tick.Work - tick.CPU - tick.Paused; tick.CPU > 0 && away >= leastPreemption {
		return away
	}
	return 0
}

func addCosts(table *map[string]*stage, costs []measure.Cost) {
	for _, cost := range costs {
		s, first := entry(table, cost.Name)
		if first {
			s.order, s.in = len(*table)-1, cost.Stage
		}
		s.calls += int64(cost.Calls)
		s.total += cost.Spent
		s.max = max(s.max, cost.Spent)
	}
}

// addPause reports whether the pause turned the tick into an overrun.
func addPause(pauses *report.Pauses, pause, work, period time.Duration) bool {
	pauses.Ticks++
	pauses.TotalMs += millis(pause)
	pauses.MaxMs = max(pauses.MaxMs, millis(pause))
	overran := work > period && work-pause <= period
	if overran {
		pauses.Overruns++
	}
	return overran
}

// charge blames an overrun on the stage that took longest, and on that stage's
// longest system too, if it took more than the stage spent outside systems.
func (p *profile) charge(tick *measure.Tick) {
	var longest, system measure.Cost
	for _, cost := range tick.Stages {
		if cost.Spent > longest.Spent {
			longest = cost
		}
	}
	outside := tick.Work
	if longest.Spent > 0 {
		s, _ := entry(&p.stages, longest.Name)
		s.overruns++
		outside = longest.Spent
	}
	for _, cost := range tick.Systems {
		if cost.Stage != longest.Name && longest.Spent > 0 {
			continue
		}
		outside -= cost.Spent
		if cost.Spent > system.Spent {
			system = cost
		}
	}
	if system.Spent > max(outside, 0) {
		s, _ := entry(&p.systems, system.Name)
		s.overruns++
	}
}

func (p *profile) figures(table map[string]*stage, ticks int64, timed bool) map[string]report.Stage {
	figures := make(map[string]report.Stage, len(table))
	for name, s := range table {
		stage := report.Stage{Order: s.order, In: s.in, Calls: s.calls}
		if timed {
			stage.TotalMs, stage.MeanMs, stage.MaxMs = new(millis(s.total)), verdict.Ratio(millis(s.total), ticks), new(millis(s.max))
			stage.Share, stage.Overruns = verdict.Ratio(int64(s.total), int64(p.work)), new(s.overruns)
		}
		figures[name] = stage
	}
	return figures
}

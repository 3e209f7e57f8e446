package collect

import (
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// spending is where the time of one interval's ticks went.
type spending struct {
	stages, systems map[string]*time.Duration
	longest         time.Duration
	slowest         report.SlowestTick
}

func (s *spending) add(tick *measure.Tick) {
	addSpent(&s.stages, tick.Stages)
	addSpent(&s.systems, tick.Systems)
	if tick.Work <= s.longest {
		return
	}
	stage := costliest(tick.Stages, "")
	system := costliest(tick.Systems, stage.Name)
	s.longest, s.slowest = tick.Work, report.SlowestTick{
		Stage: figure.Clip(stage.Name, maxNameLength), StageMs: millis(stage.Spent),
		System: figure.Clip(system.Name, maxNameLength), SystemMs: millis(system.Spent),
		CollectorMs: millis(tick.Paused), PreemptedMs: millis(preemption(tick)),
	}
}

func addSpent(table *map[string]*time.Duration, costs []measure.Cost) {
	for _, cost := range costs {
		if cost.Spent > 0 {
			total, _ := entry(table, cost.Name)
			*total += cost.Spent
		}
	}
}

// costliest looks only in one stage, if that is named.
func costliest(costs []measure.Cost, stage string) (most measure.Cost) {
	for _, cost := range costs {
		if cost.Spent > most.Spent && (stage == "" || cost.Stage == stage) {
			most = cost
		}
	}
	return most
}

// write leaves out time off the core unless the run counts that as pre-emption.
func (s *spending) write(tick *report.IntervalTick, preemptible bool) {
	tick.StagesMs, tick.SystemsMs = inMillis(s.stages), inMillis(s.systems)
	slowest := s.slowest
	if !preemptible {
		slowest.PreemptedMs = 0
	}
	if slowest != (report.SlowestTick{}) {
		tick.Slowest = &slowest
	}
}

func inMillis(table map[string]*time.Duration) *map[string]float64 {
	if table == nil {
		return nil
	}
	figures := make(map[string]float64, len(table))
	for name, spent := range table {
		figures[name] = millis(*spent)
	}
	return &figures
}

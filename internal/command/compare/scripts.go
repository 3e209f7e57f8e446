package compare

import (
	"maps"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// fewInstructions is a change of a line or two.
const fewInstructions = 20

// scriptMetrics are the instructions of the mean tick, and of the mean call of each system and hook.
func scriptMetrics(runs []*report.Report) []metric {
	// Virtual runs of one seed repeat exactly, so whatever differs between them is no noise.
	exact := !slices.ContainsFunc(runs, func(run *report.Report) bool {
		return run.Mode != report.Virtual || run.Settings["seed"] != runs[0].Settings["seed"]
	})
	counted := func(path string, read func(*report.Report) (float64, bool)) metric {
		return metric{path: path, format: figure.Number, floor: fewInstructions, gross: 2, read: func(run *report.Report) (estimate, bool) {
			value, measured := read(run)
			if exact {
				return estimate{value: value, freedom: manyDegrees}, measured
			}
			return estimate{value: value, variance: unknown}, measured
		}}
	}
	found := []metric{counted("tick.profiler.instructions_total / ticks", func(run *report.Report) (float64, bool) {
		total, measured := run.Figure("tick.profiler.instructions_total")
		ticks, _ := run.Figure("tick.profiler.instructions.count")
		return total / ticks, measured && ticks > 0
	})}
	if slices.ContainsFunc(runs, func(run *report.Report) bool { return run.Tick == nil || run.Tick.Profiler == nil }) || len(runs) == 0 {
		return found
	}
	for _, name := range slices.Sorted(maps.Keys(runs[0].Tick.Profiler.Scripts)) {
		found = append(found, counted("tick.profiler.scripts."+figure.Clean(name)+".instructions", func(run *report.Report) (float64, bool) {
			cost, measured := run.Tick.Profiler.Scripts[name]
			return cost.Instructions, measured
		}))
	}
	return found
}

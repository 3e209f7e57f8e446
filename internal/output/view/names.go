package view

import (
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// figureNames are what people call the figures that limits are commonly set on.
var figureNames = map[string]string{
	"mispredictions.rate":        "the misprediction rate",
	"mispredictions.count":       "the number of mispredictions",
	"mispredictions.distance":    "misprediction distance",
	"mispredictions.jump":        "the jump on screen",
	"mispredictions.snaps":       "the number of jumps too far to smooth",
	"mispredictions.bias.ratio":  "predicted over true travel",
	"mispredictions.others.rate": "the misprediction rate of other bodies",
	"tick.overrun_rate":          "the share of ticks over budget",
	"tick.overruns":              "the number of ticks over budget",
	"tick.work_ms":               "tick work",
	"tick.late_ms":               "tick lateness",
	"tick.passes_max":            "the most passes in a tick",
	"tick.dropped_ms":            "the game time dropped",
	"tick.profiler.instructions": "the number of script instructions in a tick",
	"queries.truncated":          "the number of truncated queries",
	"queries.dropped_hits":       "the number of hits that queries dropped",
	"network.snapshot_age_ms":    "snapshot age",
	"network.rtt_ms":             "the round trip",
	"network.loss":               "packet loss",
	"network.late_inputs":        "the number of late inputs",
	"network.late_input_rate":    "the share of late inputs",
	"network.inputs.delay_ms":    "the delay from input to effect",
}

// InWords names the figure at a path. One with no name of its own is given as code.
func InWords(path string) string {
	cohort, rest := cutCohort(path)
	spread, part := rest, ""
	if at := strings.LastIndex(rest, "."); at >= 0 {
		spread, part = rest[:at], rest[at+1:]
	}
	name := figureNames[rest]
	switch {
	case name != "":
	case spread == "mispredictions.causes":
		name = "the number of " + part + " mispredictions"
	case figureNames[spread] != "" && part == "max":
		name = figureNames[spread] + " at its worst"
	case figureNames[spread] != "" && strings.HasPrefix(part, "p"):
		name = figureNames[spread] + " at " + part
	default:
		return "`" + figure.Clean(path) + "`"
	}
	if cohort != "" {
		name += " in cohort " + cohort
	}
	return figure.Clean(name)
}

func cutCohort(path string) (cohort, rest string) {
	if inner, within := strings.CutPrefix(path, "cohorts."); within {
		cohort, rest, _ = strings.Cut(inner, ".")
		return cohort, rest
	}
	return "", path
}

var demands = map[string]string{"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least ", "!=": "other than "}

// Demand is what a threshold asks of its figure, as "under 1%".
func Demand(t report.Threshold) string {
	limit := t
	limit.Value = &t.Limit
	// The limit takes as many digits as tell it from the value.
	if t.Value != nil {
		limit.Limit = *t.Value
	}
	return demands[t.Op] + limit.ValueText()
}

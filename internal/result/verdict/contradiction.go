package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/report"
)

// Contradiction names a figure of a stored report that does not follow from its others, or is empty.
// It holds a report only to rules that every release has kept.
func Contradiction(rep *report.Report) string {
	problem := cmp.Or(inPlay("", rep.Mispredictions, rep.Network, rep), inTick(rep.Tick),
		inRatio("validity.judged_share", rep.Validity.JudgedShare, rep.Validity.Judged, rep.Validity.Judgeable))
	var inCohorts int64
	for _, name := range slices.Sorted(maps.Keys(rep.Cohorts)) {
		c := rep.Cohorts[name]
		if problem = cmp.Or(problem, inPlay(fmt.Sprintf("cohorts.%.40s.", name), c.Mispredictions, c.Network, rep)); c.Mispredictions != nil {
			inCohorts += c.Mispredictions.Count
		}
	}
	if m := rep.Mispredictions; m != nil {
		problem = cmp.Or(problem, exceeds("the sum of the cohorts' mispredictions", inCohorts, "mispredictions.count", m.Count))
	}
	if q := rep.Queries; q != nil {
		problem = cmp.Or(problem, exceeds("queries.truncated", q.Truncated, "queries.calls", q.Calls))
	}
	return cmp.Or(problem, inThresholds(rep))
}

func inPlay(path string, m *report.Mispredictions, n *report.Network, of *report.Report) (problem string) {
	if m != nil {
		problem = cmp.Or(inCorrections(path+"mispredictions.", &m.Corrections), inCorrections(path+"mispredictions.others.", &m.Others))
	}
	if n == nil {
		return problem
	}
	path += "network."
	derived := Derive(new(*n), of)
	return cmp.Or(problem, inSpread(path+"rtt_ms", &n.RTTMs), inSpread(path+"snapshot_age_ms", &n.SnapshotAgeMs),
		differs(path+"loss", n.Loss, "its totals give", derived.Loss), differs(path+"late_input_rate", n.LateInputRate, "its totals give", derived.LateInputRate))
}

func inCorrections(path string, c *report.Corrections) string {
	var caused int64
	for _, count := range c.Causes {
		caused += count
	}
	return cmp.Or(inRatio(path+"rate", c.Rate, c.Count, c.Judged), exceeds("the sum of "+path+"causes", caused, path+"count", c.Count),
		inSpread(path+"distance", &c.Distance), inSpread(path+"jump", &c.Jump))
}

func inTick(t *report.Tick) (problem string) {
	if t == nil {
		return ""
	}
	if t.Overruns != nil {
		problem = cmp.Or(exceeds("tick.overruns", *t.Overruns, "tick.count", t.Count), inRatio("tick.overrun_rate", t.OverrunRate, *t.Overruns, t.Count))
	}
	return cmp.Or(problem, inSpread("tick.work_ms", t.WorkMs), inSpread("tick.late_ms", t.LateMs))
}

func inThresholds(rep *report.Report) string {
	for _, t := range rep.Thresholds {
		now := rep.Evaluate(t)
		name := fmt.Sprintf("the threshold %.100q", t.Text)
		switch problem := differs("the value of "+name, t.Value, "its figure is", now.Value); {
		case problem != "":
			return problem
		case t.Outcome == report.Held && now.Outcome == report.Failed, t.Outcome == report.Failed && now.Outcome == report.Held:
			return fmt.Sprintf("%s has the outcome %s, but it was %s", name, t.Outcome, now.ValueText())
		case rep.Verdict == report.Pass && (t.Outcome == report.Failed || t.Outcome == report.Undecided):
			return fmt.Sprintf("its verdict is pass, but %s has the outcome %s", name, t.Outcome)
		}
	}
	if rep.Verdict == report.Pass && len(rep.Validity.Reasons) > 0 {
		return "its verdict is pass, but the run is not valid"
	}
	return ""
}

func inSpread(path string, s *report.Spread) string {
	if s == nil || s.P50 == nil || s.P90 == nil || s.P99 == nil || s.Max == nil || slices.IsSorted([]float64{*s.P50, *s.P90, *s.P99, *s.Max}) {
		return ""
	}
	return "the percentiles of " + path + " are out of order"
}

func inRatio(path string, stored *float64, part, whole int64) string {
	return differs(path, stored, fmt.Sprintf("%d of %d is", part, whole), Ratio(part, whole))
}

// differs allows for a tool that wrote the file again with fewer digits.
func differs(name string, stored *float64, source string, derived *float64) string {
	if stored == nil || derived == nil || math.Abs(*stored-*derived) <= 1e-6*max(1, math.Abs(*derived)) {
		return ""
	}
	return fmt.Sprintf("%s is %.6g, but %s %.6g", name, *stored, source, *derived)
}

func exceeds(partName string, part int64, wholeName string, whole int64) string {
	if part <= whole {
		return ""
	}
	return fmt.Sprintf("%s is %d, but %s is only %d", partName, part, wholeName, whole)
}

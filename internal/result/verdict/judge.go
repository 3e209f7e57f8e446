// Package verdict works out what follows from a report's own figures: its rates, its
// validity, its thresholds and its verdict. It does not know how the figures were measured.
package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/report"
)

// Outcome is how a run ended, if not by reaching its end.
type Outcome struct {
	Interrupted bool
	Fault       *fault.Fault
	Unreachable error
}

// Judge makes a report final: it evaluates the thresholds, of which only Text
// need be set, and decides validity and the verdict. A report with no mode
// is a check's, which any finding that is not allowed fails.
func Judge(rep *report.Report, outcome Outcome) {
	if WarmingUp(rep) {
		ForgetWarmup(rep)
	}
	rep.Format, rep.Mode, rep.Progress.Phase = report.Format, cmp.Or(rep.Mode, report.Checked), report.Done
	if outcome.Fault != nil {
		addFault(rep, outcome.Fault)
	}
	Assess(rep)
	if decide(rep, outcome); outcome.Fault != nil || outcome.Unreachable != nil {
		rep.Validity.HoldsBots = 0 // bots that waited on what broke show nothing of the machine
	}
	fillLists(rep)
}

func decide(rep *report.Report, outcome Outcome) {
	failed, undecided := thresholdReasons(rep)
	var starved []string
	doubts := rep.Validity.Reasons
	if rep.Validity.Starved {
		starved, doubts = doubts[:1], doubts[1:]
	}

	rep.Verdict, rep.Reasons = report.Pass, []string{}
	for _, ground := range []struct {
		verdict report.Verdict
		reasons []string
	}{
		{report.Interrupted, interruption(rep, outcome)},
		{report.WorldFault, worldFaults(rep)},
		{report.Unreachable, unreachable(rep, outcome)},
		{report.Inconclusive, starved},
		{report.Fail, slices.Concat(serverFailures(rep.Tick), paceFailures(rep), failed)},
		{report.Inconclusive, slices.Concat(doubts, undecided)},
	} {
		if rep.Verdict == report.Pass && len(ground.reasons) > 0 {
			rep.Verdict = ground.verdict
		}
		// What follows from a run being cut short, or from starved bots, is not a reason of its own.
		if ground.verdict == rep.Verdict || rep.Verdict == report.Fail {
			rep.Reasons = append(rep.Reasons, ground.reasons...)
		}
	}
}

// Assess is the part of judging that a live view shows too.
func Assess(rep *report.Report) {
	validate(rep)
	evaluate(rep)
	spareThePhysics(rep)
	if doubts := weighUnsent(rep); doubts != nil {
		rep.Validity.OK, rep.Validity.Reasons = false, append(rep.Validity.Reasons, doubts...)
	}
}

func evaluate(rep *report.Report) {
	for i, t := range rep.Thresholds {
		if parsed, err := report.ParseThreshold(t.Text); err != nil {
			rep.Thresholds[i] = report.Threshold{Text: t.Text, Outcome: report.Undecided, Reason: err.Error()}
		} else {
			rep.Thresholds[i] = rep.Evaluate(parsed)
		}
	}
}

// WarmingUp says whether a live view is from before measuring began.
func WarmingUp(rep *report.Report) bool {
	return rep.Progress.Phase == report.Joining || rep.Progress.Phase == report.WarmingUp
}

// ForgetWarmup removes what a live view shows before measuring begins.
func ForgetWarmup(rep *report.Report) {
	tick := rep.Tick
	rep.Tick, rep.Mispredictions, rep.Queries, rep.Network, rep.Cost, rep.Map = nil, nil, nil, nil, nil, nil
	rep.Counters, rep.Gauges, rep.Cohorts, rep.WorstBots, rep.Timeline, rep.BotGroups, rep.Curves = nil, nil, nil, nil, nil, nil, nil
	rep.Validity, rep.Pace = report.Validity{Doubts: rep.Validity.Doubts}, nil
	if tick != nil && (tick.Spiral || len(tick.Failures) > 0) {
		rep.Tick = &report.Tick{Spiral: tick.Spiral, Failures: tick.Failures}
	}
}

func addFault(rep *report.Report, fault *fault.Fault) {
	finding := check.FromFault(fault)
	// The check's result may be shared with other runs.
	var checked report.Check
	if rep.Check != nil {
		checked = *rep.Check
	}
	if !slices.ContainsFunc(checked.Findings, func(f report.Finding) bool { return f.Stops && f.Kind == fault.Kind && f.Message == fault.Message }) {
		checked.Findings = append([]report.Finding{finding}, checked.Findings...)
	}
	rep.Check = &checked
}

func interruption(rep *report.Report, outcome Outcome) []string {
	switch {
	case !outcome.Interrupted:
		return nil
	case rep.Progress.MeasuredS == 0:
		return []string{"stopped before measuring began"}
	default:
		return []string{fmt.Sprintf("stopped after %s of %s measured seconds", figure.Number(rep.Progress.MeasuredS), figure.Number(rep.Progress.DurationS))}
	}
}

func worldFaults(rep *report.Report) (reasons []string) {
	if rep.Check == nil {
		return nil
	}
	for _, finding := range rep.Check.Findings {
		if finding.Stops || rep.Mode == report.Checked && !finding.Allowed {
			reasons = append(reasons, finding.Kind+": "+finding.Message)
		}
	}
	return reasons
}

func unreachable(rep *report.Report, outcome Outcome) []string {
	switch {
	case outcome.Unreachable != nil:
		return strings.Split(outcome.Unreachable.Error(), "\n") // a server's last output follows, line by line
	case rep.Bots.Requested > 0 && rep.Bots.Joined == 0:
		return []string{fmt.Sprintf("none of %s joined%s", figure.Plural(rep.Bots.Requested, "bot"), commonest(rep.Bots.Errors))}
	default:
		return nil
	}
}

func serverFailures(tick *report.Tick) (reasons []string) {
	if tick == nil {
		return nil
	}
	if tick.Spiral {
		reasons = append(reasons, "the server spiralled: its backlog of steps did not shrink for a second")
	}
	for _, name := range slices.Sorted(maps.Keys(tick.Failures)) {
		if failure := tick.Failures[name]; failure.Disabled {
			reason := fmt.Sprintf("the callback %s was disabled: %s", name, failure.Message)
			if failure.Location != "" {
				reason += ", at " + failure.Location
			}
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

func thresholdReasons(rep *report.Report) (failed, undecided []string) {
	for _, t := range rep.Thresholds {
		switch t.Outcome {
		case report.Failed:
			failed = append(failed, fmt.Sprintf("%s failed: it was %s", t.Text, t.ValueText()))
		case report.Undecided:
			undecided = append(undecided, fmt.Sprintf("%s is undecided: %s", t.Text, t.Reason))
		}
	}
	return failed, undecided
}

// fillLists lets a script range over any list without testing for null.
func fillLists(rep *report.Report) {
	fill(&rep.Notes)
	fill(&rep.Thresholds)
	fill(&rep.Timeline)
	fill(&rep.WorstBots)
	fill(&rep.BotGroups)
	if rep.Check != nil {
		check := *rep.Check
		fill(&check.Findings)
		fill(&check.Notes)
		rep.Check = &check
	}
}

func fill[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}

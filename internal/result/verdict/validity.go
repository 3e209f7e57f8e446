package verdict

import (
	"fmt"
	"maps"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

const leastJudgedShare = 0.9

// validate decides from a report's own figures whether it can be trusted, so a merged report is held to the same rules.
func validate(rep *report.Report) {
	v := &rep.Validity
	v.Reasons, v.JudgedShare = []string{}, Ratio(v.Judged, v.Judgeable)
	doubt := func(format string, values ...any) { v.Reasons = append(v.Reasons, fmt.Sprintf(format, values...)) }

	if Lagged(rep) {
		v.Starved = true
		doubt("the generator was starved: bots ran %s behind their schedule at p99, and a tick is %s",
			figure.Millis(*v.BotLagMs.P99), figure.Millis(rep.World.PeriodMs))
	} else if v.Starved {
		doubt("the generator was starved: some bots ran more than a tick behind their schedule")
	}

	bots, done := rep.Bots, rep.Progress.Phase == report.Done
	if bots.Failed > 0 || done && bots.Joined < bots.Requested {
		doubt("only %s of %s joined%s", figure.Count(bots.Joined), figure.Plural(bots.Requested, "bot"), commonest(bots.Errors))
	}
	if bots.Dropped > 0 {
		doubt("%s of %s dropped%s", figure.Count(bots.Dropped), figure.Plural(bots.Joined, "bot"), commonest(bots.Errors))
	}
	if v.JudgedShare != nil && *v.JudgedShare < leastJudgedShare && rep.Mode != report.Traced {
		doubt("bots judged only %s of the snapshots they received, and need %s: the rest came for steps they had no prediction of",
			figure.Percent(*v.JudgedShare), figure.Percent(leastJudgedShare))
	}
	const unexplained = "with no blackout, stall or lossy link to account for it"
	if v.SilentBots > 0 {
		doubt("snapshots stopped for a second for %s, %s", figure.Plural(v.SilentBots, "bot"), unexplained)
	}
	if v.StaleBots > 0 {
		doubt("snapshots went stale for a second for %s, %s", figure.Plural(v.StaleBots, "bot"), unexplained)
	}
	if v.UnrecoveredBots != nil && *v.UnrecoveredBots > 0 {
		doubt("%s did not recover from a stall or blackout in the run's last %ss, so what it cost was never judged; lengthen the run",
			figure.Plural(*v.UnrecoveredBots, "bot"), figure.Number(v.UnrecoveredS))
	}
	if done && bots.Joined > 0 {
		switch {
		case rep.Progress.MeasuredS == 0:
			doubt("the run ended before measuring began")
		case rep.Network == nil || rep.Network.Totals.Snapshots == 0:
			doubt("no snapshot arrived in the measured window")
		case rep.Pace != nil && rep.Pace.Steps == 0 && rep.Settings["server.inputs"] != "":
			doubt("snapshots came, but none acknowledged a new input: each one's ack must be the seq of the last input applied")
		case bots.Predicting > 0 && v.Judgeable == 0:
			doubt("no bot began to predict, so nothing was judged")
		default:
			// A link can be so bad that it accounts for any silence, and the other cohorts would pass for this one.
			for _, name := range slices.Sorted(maps.Keys(rep.Cohorts)) {
				if c := rep.Cohorts[name]; c.Bots > 0 && (c.Network == nil || c.Network.Totals.Snapshots == 0) {
					doubt("no snapshot reached cohort %q in the measured window", name)
				}
			}
		}
	}
	v.Reasons = append(v.Reasons, v.Doubts...)
	// Traces have no bots. A run whose bots own no body has no field to judge.
	if m := rep.Mispredictions; done && len(v.Reasons) == 0 && m != nil && m.Judged == 0 && (bots.Requested == 0 || bots.Predicting > 0 && len(m.Fields) > 0) {
		doubt("no body was judged")
	}
	v.OK = len(v.Reasons) == 0
}

// commonest returns the most frequent error, to end a sentence with.
func commonest(errors map[string]int) string {
	if len(errors) == 0 {
		return ""
	}
	return ": " + slices.MaxFunc(slices.Sorted(maps.Keys(errors)), func(a, b string) int { return errors[a] - errors[b] })
}

// Lagged says whether the bots were more than a tick behind their schedule at p99.
func Lagged(rep *report.Report) bool {
	lag := rep.Validity.BotLagMs
	return lag != nil && lag.P99 != nil && *lag.P99 > rep.World.PeriodMs
}

package verdict

import "simulate.example/simulate/report"

// Undecide leaves undecided each threshold of a judged report that why gives a reason
// for, and decides the verdict again. A run that was cut short keeps its verdict.
func Undecide(rep *report.Report, why func(report.Threshold) string) {
	if rep.Verdict != report.Pass && rep.Verdict != report.Fail && rep.Verdict != report.Inconclusive {
		return
	}
	for i, t := range rep.Thresholds {
		if reason := why(t); reason != "" {
			rep.Thresholds[i].Outcome, rep.Thresholds[i].Reason = report.Undecided, reason
		}
	}
	decide(rep, Outcome{})
}

// Strict lets no skipped threshold pass.
func Strict(rep *report.Report) {
	Undecide(rep, func(t report.Threshold) string {
		if t.Outcome != report.Skipped {
			return ""
		}
		return t.Reason + ", and --strict skips nothing"
	})
}

package view

import (
	"fmt"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
)

func judged(t *testing.T, r *report.Report, text string) {
	t.Helper()
	threshold, err := report.ParseThreshold(text)
	if err != nil {
		t.Fatal(err)
	}
	r.Thresholds = []report.Threshold{r.Evaluate(threshold)}
}

func TestTheFirstFindingIsWhatDecidedTheVerdict(t *testing.T) {
	for want, change := range map[string]func(*report.Report){
		"Tick work at its worst was 105 ms, and must be under 20 ms | pickups The slowest tick took 105 ms, at 11 s: stage step 101 ms": func(r *report.Report) {
			judged(t, r, "tick.work_ms.max < 20ms")
		},
		"on a quiet machine": func(r *report.Report) {
			r.Timeline[11].Tick.Slowest.PreemptedMs = 90
			judged(t, r, "tick.overruns == 0")
		},
		"The number of late-input mispredictions in cohort mobile was 500, and must be at most 3 | late-input": func(r *report.Report) {
			judged(t, r, "cohorts.mobile.mispredictions.causes.late-input <= 3")
		},
		"`counters.goals` was 7, and must be over 9": func(r *report.Report) { judged(t, r, "counters.goals > 9") },
		"was 0.3720001, and must be under 0.372": func(r *report.Report) {
			r.Mispredictions.Distance.P99 = new(0.3720001)
			judged(t, r, "mispredictions.distance.p99 < 0.372")
		},
		"The server spiralled": func(r *report.Report) { r.Tick.Spiral = true },
		"`pickups`, which was switched off | room.ts:4 threw": func(r *report.Report) {
			r.Tick.Failures["pickups"] = report.Failure{Disabled: true, Message: "threw", Location: "room.ts:4"}
		},
		"The world has a fault: hidden-state | world.ts:12 a timer": func(r *report.Report) { r.Verdict, r.Check.Findings[0].Stops = report.WorldFault, true },
		"Nothing listens | No bot could play.":                      func(r *report.Report) { r.Verdict, r.Reasons = report.Unreachable, []string{"nothing listens"} },
		"3 bots did not recover | Lengthen the run.": func(r *report.Report) {
			r.Verdict, r.Validity = report.Inconclusive, report.Validity{Reasons: []string{"3 bots did not recover; lengthen the run"}}
		},
		"could not be decided | 200 unexamined mispredictions could change this. Raise diagnosis.per_second": func(r *report.Report) {
			r.Verdict = report.Inconclusive
			judged(t, r, "mispredictions.causes.timestep == 0")
		},
	} {
		r := viewtest.Run("", 20)
		change(r)
		first := Findings(r)[0]
		told := first.Title + " |"
		for _, clue := range first.Clues {
			told += fmt.Sprintf(" %s %s %s %s", clue.Cause, clue.Where, clue.Text, clue.Fix)
		}
		if told = strings.Join(strings.Fields(told), " "); !strings.Contains(told, want) || first.Ungated {
			t.Errorf("no %q in: %s", want, told)
		}
	}
}

func TestACleanPassHasNoFinding(t *testing.T) {
	r := viewtest.Run("", 20)
	r.Verdict, r.Reasons, r.Thresholds, r.Check, r.Queries, r.Tick.Failures = report.Pass, nil, r.Thresholds[:1], nil, &report.Queries{}, nil
	if found := Findings(r); found != nil || StandingOf(r, found).Tone != Good {
		t.Errorf("%+v", found)
	}
}

package kube

import (
	"cmp"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// Report returns the shards' latest views as one, with what ails any pod.
func (w *Watch) Report() *report.Report {
	views, troubles := w.gather()
	view, err := collect.MergeViews(views)
	if err != nil {
		if len(troubles) == 0 {
			return nil
		}
		view = &report.Report{Format: report.Format, Verdict: report.Running, Mode: report.Live, Progress: report.Progress{Phase: report.Joining}}
	}
	view.Scenario = cmp.Or(w.Scenario, view.Scenario)
	view.Validity.Reasons, view.Validity.Doubts = slices.Concat(troubles, view.Validity.Reasons), slices.Concat(troubles, view.Validity.Doubts)
	view.Validity.OK = len(view.Validity.Reasons) == 0
	return view
}

// gather returns the latest reports, and each trouble once, however many shards have it.
func (w *Watch) gather() (reports []*report.Report, troubles []string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	troubled := map[string][]int{}
	for _, s := range w.shards {
		if s.latest != nil {
			reports = append(reports, s.latest)
		}
		if trouble := cmp.Or(s.failure, s.obstacle); trouble != "" {
			if troubled[trouble] = append(troubled[trouble], s.index); len(troubled[trouble]) == 1 {
				troubles = append(troubles, trouble)
			}
		}
	}
	for i, trouble := range troubles {
		who := fmt.Sprint("shard ", troubled[trouble][0])
		if others := len(troubled[trouble]) - 1; others > 0 {
			who += " and " + figure.Plural(others, "other")
		}
		troubles[i] = who + ": " + trouble
	}
	return reports, troubles
}

func (w *Watch) result(interrupted bool) (*report.Report, error) {
	reports, troubles := w.gather()
	merged, err := collect.Merge(reports)
	// A shard that the cluster stopped says that it was interrupted, but the run was not.
	if err != nil || len(troubles) > 0 || merged.Verdict == report.Interrupted && !interrupted {
		reports, misfits := agreeing(reports)
		if merged, err = collect.MergePartial(reports, len(w.shards), append(troubles, misfits...)...); err != nil {
			return nil, err
		}
		if interrupted {
			verdict.Judge(merged, verdict.Outcome{Interrupted: true})
		}
	}
	merged.Scenario = cmp.Or(w.Scenario, merged.Scenario)
	if w.leftBehind != "" {
		merged.Notes = append(merged.Notes, w.leftBehind)
	}
	return merged, nil
}

// agreeing returns the reports that can be merged with the fullest one, and why the others cannot.
func agreeing(reports []*report.Report) (kept []*report.Report, misfits []string) {
	slices.SortStableFunc(reports, func(a, b *report.Report) int { return b.Bots.Joined - a.Bots.Joined })
	for _, rep := range reports {
		pair := append(slices.Clone(kept[:min(1, len(kept))]), rep)
		if _, err := collect.MergePartial(pair, rep.Shard.Count); err != nil {
			misfits = append(misfits, fmt.Sprintf("shard %d is left out: %v", rep.Shard.Index, err))
		} else {
			kept = append(kept, rep)
		}
	}
	return kept, misfits
}

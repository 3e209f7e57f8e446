package tui

import (
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

func serverPage(r *report.Report, width int) block {
	ifAny := func(t view.Table) block {
		if len(t.Rows) == 0 {
			return nil
		}
		return table(t, width)
	}
	return stack(ifAny(view.Failures(r.Tick)), table(view.Sites(r.Queries), width), table(view.Stages(r.Tick), width),
		ifAny(view.Scripts(r.Tick)), ifAny(view.HotLines(r.Tick)), ifAny(view.Metrics(r)))
}

package tui

import (
	"math"

	"github.com/charmbracelet/x/ansi"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// overview is three bands. At 80x24 they fill the screen, and more height goes first to the lists.
func overview(r *report.Report, width, height int) block {
	const fixedRows, leastChart, leastList = 7, 4, 4
	causes, thresholds := view.Causes(r, view.Own(r.Mispredictions)), view.Thresholds(r)
	thresholds.Columns = thresholds.Columns[:3] // There is no room for reasons.
	spare := max(height-fixedRows-leastChart-2*leastList-1, 0)
	moreLimits := clamp(len(thresholds.Rows)-leastList-1, spare/2)
	moreCauses := clamp(max(len(causes.Rows)-leastList, 1), (spare-moreLimits)/2)
	chartHeight := min(leastChart+spare-moreLimits-moreCauses, 14)
	listRows, limitRows := leastList+moreCauses, leastList+1+moreLimits
	return stack(
		beside(width, 0.5,
			func(width int) block { return tickWork(r, width, chartHeight) },
			func(width int) block { return mispredictions(r, width, chartHeight) }),
		beside(width, 0.5,
			func(width int) block { return brief(view.Passes(r.Tick, listRows), width, listRows) },
			func(width int) block { return brief(causes, width, listRows) }).pad(1+listRows),
		beside(width, 0.62,
			func(width int) block { return brief(thresholds, width, limitRows) },
			func(width int) block { return health(r, width) }),
	)
}

// percentiles is a spread on one line. Where that is too long, the median gives way.
func percentiles(r *report.Report, path, label string, width int) string {
	p50, p99, most := view.Figure(r, path+".p50"), view.Figure(r, path+".p99"), view.Figure(r, path+".max")
	if all := labelled(math.MaxInt, pair{label + "p50", p50}, pair{"p99", p99}, pair{"max", most}); ansi.StringWidth(all) <= width {
		return all
	}
	return labelled(width, pair{label + "p99", p99}, pair{"max", most})
}

func tickWork(r *report.Report, width, chartHeight int) block {
	title := "Tick work"
	if r.Tick != nil && r.Tick.Modelled {
		title += " (modelled)"
	}
	if r.Mode == report.Virtual && (r.Tick == nil || r.Tick.WorkMs == nil) {
		return titled(title, "", width, block{faint.Render("Not measured in virtual time.")})
	}
	body := block{percentiles(r, "tick.work_ms", "", width)}
	body = append(body, columns(bySecond(r, view.Work.Max(), width), r.World.PeriodMs, figure.Millis, width, chartHeight)...)
	return titled(title, "slowest vs budget", width, append(body, labelled(width,
		pair{"overruns", view.Alarm(r, "tick.overruns", view.Bad)},
		pair{"late p99", view.Figure(r, "tick.late_ms.p99")},
		pair{"dropped", view.Alarm(r, "tick.dropped_ms", view.Bad)})))
}

func mispredictions(r *report.Report, width, chartHeight int) block {
	body := block{labelled(width,
		pair{"rate", view.Figure(r, "mispredictions.rate")},
		pair{"count", view.Figure(r, "mispredictions.count")},
		pair{"of", view.Figure(r, "mispredictions.judged")})}
	body = append(body, columns(bySecond(r, view.MispredictionRate, width), 0, figure.Percent, width, chartHeight)...)
	return titled("Mispredictions", "rate by second", width, append(body, percentiles(r, "mispredictions.distance", "dist ", width)))
}

func health(r *report.Report, width int) block {
	row := func(name string, cell view.Cell) string {
		return spreadOut(faint.Render(name), paint(cell.Tone, cell.Text), width)
	}
	return titled("Queries and links", "", width, block{
		row("truncated queries", view.Alarm(r, "queries.truncated", view.Bad)),
		row("snapshot age p99", view.Figure(r, "network.snapshot_age_ms.p99")),
		row("round trip p50", view.Figure(r, "network.rtt_ms.p50")),
		row("packets lost", view.Figure(r, "network.loss")),
		row("bot lag p99", view.Figure(r, "validity.bot_lag_ms.p99")),
	})
}

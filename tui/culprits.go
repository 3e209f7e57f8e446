package tui

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

func isBug(c report.Culprit) bool { return cause.For(cause.Kind(c.Cause)).Owner == cause.Game }

func culpritName(c report.Culprit) string {
	name := figure.Clean(c.Cause)
	if isBug(c) {
		name = bad.Render(name)
	}
	return name + faint.Render(" ("+figure.Count(c.Count)+")")
}

func told(c report.Culprit) string { return figure.Clean(cause.Told(c.Location, c.Message)) }

// leadingCulprit is the commonest that is a fault of the game, or else the commonest of all.
func leadingCulprit(r *report.Report, width int) string {
	culprits := view.Culprits(r)
	if len(culprits) == 0 {
		return ""
	}
	c := culprits[max(slices.IndexFunc(culprits, isBug), 0)]
	return clip(culpritName(c)+" "+told(c), width)
}

func culpritsPage(r *report.Report, width int) block {
	var page block
	for _, c := range view.Culprits(r) {
		entry := block{culpritName(c) + "  " + faint.Render(cause.SettingOf(false, r.Settings).For(cause.Kind(c.Cause)).Given(c.Variable).String())}
		for _, line := range wrap(told(c), width-2) {
			entry = append(entry, "  "+line)
		}
		page = stack(page, entry)
	}
	if causes := view.Causes(r, view.Own(r.Mispredictions)); page == nil && len(causes.Rows) == 0 {
		return titled("Culprits", "", width, block{faint.Render(cmp.Or(causes.Empty, view.NotMeasured))})
	}
	note := wrap("The variable behind hidden-state or per-frame is slow to find, so it is named when the run ends.", width)
	for i, line := range note {
		note[i] = faint.Render(line)
	}
	return titled("Culprits", "commonest first", width, stack(page, note))
}

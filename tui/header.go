package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// header is three rows: the run and its progress, the tabs and validity, and what needs saying now.
func (d dashboard) header(width int) block {
	title, progress, standing := accent.Bold(true).Render("simulate"), "", ""
	if r := d.report; r != nil {
		title += "  " + bold.Render(figure.Clip(r.Scenario, max(width/5, 8))) + faint.Render(" · "+figure.Clean(string(r.Mode))+" · ") + playing(r.Bots)
		progress, standing = progressBar(r.Progress, width/7), validity(r)
	}
	return block{spreadOut(title, progress, width), spreadOut(d.tabs(width-ansi.StringWidth(standing)-1), standing, width), d.alert(width)}
}

func playing(bots report.Bots) string {
	now, wanted := bots.Joined-bots.Dropped-bots.Left, bots.Requested-bots.Left
	if now == wanted {
		return figure.Plural(now, "bot")
	}
	return figure.Count(now) + "/" + figure.Plural(wanted, "bot")
}

func progressBar(p report.Progress, width int) string {
	if p.Phase != report.Measuring && p.Phase != report.Done || p.DurationS <= 0 {
		return doubt.Render(figure.Clean(string(p.Phase))) + faint.Render(", not yet measured")
	}
	done := clamp(int(float64(width)*p.MeasuredS/p.DurationS), width)
	return accent.Render(strings.Repeat("━", done)) + faint.Render(strings.Repeat("─", width-done)) +
		fmt.Sprintf(" %d/%s", int(p.MeasuredS), view.Seconds(p.DurationS))
}

// tabs marks the current one with brackets too, which show without colour. With little room, only that one has its name.
func (d dashboard) tabs(width int) string {
	var named, numbered strings.Builder
	for i, name := range tabNames {
		if i == d.tab && !d.helping {
			current := accent.Bold(true).Render(fmt.Sprintf("[%d %s]", i+1, name))
			named.WriteString(current)
			numbered.WriteString(current)
		} else {
			number := faint.Render(fmt.Sprintf(" %d ", i+1))
			named.WriteString(number + name + " ")
			numbered.WriteString(number)
		}
	}
	if ansi.StringWidth(named.String()) > width {
		return numbered.String()
	}
	return named.String()
}

func validity(r *report.Report) string {
	var standing string
	if r.ChangedByHand {
		standing = doubt.Render("changed by hand") + "  "
	}
	switch {
	case r.Progress.Phase != report.Measuring && r.Progress.Phase != report.Done:
		return standing
	case r.Validity.OK:
		return standing + good.Render("✓ valid so far")
	default:
		return standing + doubt.Bold(true).Render("? inconclusive")
	}
}

func (d dashboard) alert(width int) string {
	switch r := d.report; {
	case d.noticeLeft > 0:
		return accent.Render(d.notice)
	case r == nil:
		return ""
	case !r.Validity.OK && len(r.Validity.Reasons) > 0 && (r.Progress.Phase == report.Measuring || len(r.Validity.Doubts) > 0):
		return doubt.Render(figure.Clean(r.Validity.Reasons[0]))
	case r.Tick != nil && r.Tick.Spiral:
		return bad.Render("The server spiralled: it stopped catching up with its backlog.")
	case r.Capacity != nil && len(r.Capacity.Trials) > 0:
		return trials(r.Capacity.Trials)
	default:
		return leadingCulprit(r, width)
	}
}

// trials shows how a search has gone so far.
func trials(all []report.Trial) string {
	row := faint.Render("Trials so far")
	for _, trial := range all[max(len(all)-8, 0):] {
		mark := map[view.Tone]string{view.Good: "✓", view.Bad: "✗", view.Doubt: "?"}[view.VerdictTone(trial.Verdict)]
		row += "  " + paint(view.VerdictTone(trial.Verdict), mark+figure.Count(trial.Bots))
	}
	return row
}

package tui

import (
	"fmt"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// A subject is a cohort, or else a bot. It is known by name or number, because its row moves as the run goes on.
type subject struct {
	cohort string
	bot    *report.Bot
	// stale says that the bot is no longer among the worst, so that its figures have stopped.
	stale bool
}

// subjects counts the rows of the bots tab: the cohorts, then the worst bots.
func subjects(r *report.Report) int { return len(view.CohortNames(r)) + len(r.WorstBots) }

func subjectAt(r *report.Report, row int) *subject {
	if subjects(r) == 0 {
		return nil
	}
	row = clamp(row, subjects(r)-1)
	cohorts := view.CohortNames(r)
	if row < len(cohorts) {
		return &subject{cohort: cohorts[row]}
	}
	return &subject{bot: &r.WorstBots[row-len(cohorts)]}
}

// refreshed is the subject as a newer report has it.
func (s *subject) refreshed(r *report.Report) *subject {
	if s == nil || r == nil || s.bot == nil && r.Cohorts[s.cohort] == nil {
		return nil
	}
	if s.bot == nil {
		return s
	}
	if i := slices.IndexFunc(r.WorstBots, func(b report.Bot) bool { return b.Bot == s.bot.Bot }); i >= 0 {
		return &subject{bot: &r.WorstBots[i]}
	}
	return &subject{bot: s.bot, stale: true}
}

// botsPage scrolls by itself, to keep the chosen row in sight.
func botsPage(r *report.Report, chosen, width, height int) block {
	var page block
	row, chosenLine := 0, 0
	for _, t := range []view.Table{view.Cohorts(r), view.WorstBots(r)} {
		if len(page) > 0 {
			page = append(page, "")
		}
		page = append(page, titled(t.Title, "", width, nil)...)
		for i, line := range rows(t, width-2, true) {
			pointer := "  "
			if i > 0 {
				if row == clamp(chosen, subjects(r)-1) {
					pointer, chosenLine = accent.Bold(true).Render("▸ "), len(page)
				}
				row++
			}
			page = append(page, pointer+line)
		}
	}
	return page[max(chosenLine+1-height, 0):].crop(height)
}

func (s *subject) page(r *report.Report, width, height int) block {
	if s.bot != nil {
		return s.botPage(r, width, height)
	}
	// The cohort stands in for a whole run, so that its figures have the same paths.
	cohort := r.Cohorts[s.cohort]
	alone := &report.Report{Mispredictions: cohort.Mispredictions, Network: cohort.Network}
	own := view.Own(cohort.Mispredictions)
	spreads := slices.DeleteFunc(slices.Clone(view.Spreads), func(spread view.Named) bool {
		_, measured := alone.Figure(spread.Path + ".count")
		return !measured
	})
	return stack(
		titled("Cohort "+figure.Clip(s.cohort, width/2), figure.Plural(cohort.Bots, "bot"), width, block{labelled(width,
			pair{"mispredicted", view.Figure(alone, "mispredictions.rate")}, pair{"count", view.Figure(alone, "mispredictions.count")},
			pair{"packets lost", view.Figure(alone, "network.loss")}, pair{"late inputs", view.Figure(alone, "network.late_inputs")})}),
		table(view.Percentiles(alone, spreads...), width),
		beside(width, 0.5,
			func(width int) block { return brief(view.Causes(r, own), width, 13) },
			func(width int) block { return brief(view.Fields(own), width, 13) }),
	)
}

func (s *subject) botPage(r *report.Report, width, height int) block {
	bot, remark := s.bot, figure.Clean(s.bot.Cohort)
	if s.stale {
		remark = "as it was when last among the worst"
	}
	cell := func(text string) view.Cell { return view.Cell{Text: text} }
	summary := titled(fmt.Sprintf("Bot %d", bot.Bot), remark, width, block{
		labelled(width, pair{"mispredicted", cell(figure.Or(bot.Rate, figure.Percent))}, pair{"count", cell(figure.Count(bot.Count))},
			pair{"late inputs", cell(figure.Or(bot.LateInputs, figure.Count[int64]))}, pair{"mean round trip", cell(figure.Or(bot.RTTMs, figure.Millis))}),
		labelled(width, pair{"max distance", cell(figure.Number(bot.MaxDistance))}, pair{"at step", cell(fmt.Sprint(bot.WorstStep))}),
		faint.Render("After a run kept with --out: ") + fmt.Sprintf("simulate explain RUN --bot %d --step %d", bot.Bot, bot.WorstStep),
	})
	return stack(summary, beside(width, 0.5,
		func(width int) block {
			return brief(view.Causes(r, &report.Corrections{Count: bot.Count, Causes: bot.Causes}), width, 13)
		},
		func(width int) block {
			return titled("Where", "@ it  × its corrections", width, overhead(r.Map, layersOf(r.Map, bot.Bot), width, max(height-len(summary)-2, 4)))
		}))
}

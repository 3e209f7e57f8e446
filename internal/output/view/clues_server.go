package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// serverFailures are what fails a run with no threshold.
func serverFailures(r *report.Report) (all []Finding) {
	if r.Tick != nil && r.Tick.Spiral {
		all = append(all, Finding{Title: "The server spiralled: it stopped catching up with its backlog", Tone: Bad, Topic: OfServer,
			Clues: append(tickClues(r), Clue{
				Text: "One tick ran " + figure.Count(r.Tick.PassesMax) + " passes.",
				Fix:  "Set `server.max_passes`, so that a slow server drops time and recovers.",
			})})
	}
	if r.FellBehind() {
		all = append(all, Finding{Title: "The server fell behind", Tone: Bad, Topic: OfServer, Clues: []Clue{{
			Text: fmt.Sprintf("Bots saw it run at %s of its speed, with %s snapshots a second.", Figure(r, "pace.speed").Text, Figure(r, "pace.snapshot_rate").Text),
			Fix:  "Lighten the server's load. If that pace is its design, set `server.tick_rate` or `server.snapshot_every`.",
		}}})
	}
	return append(all, failedCallbacks(r, true)...)
}

// failedCallbacks are those that failed a run by being switched off, or else the rest.
func failedCallbacks(r *report.Report, deciding bool) (all []Finding) {
	if r.Tick == nil {
		return nil
	}
	for _, name := range sorted(r.Tick.Failures) {
		failure := r.Tick.Failures[name]
		if (failure.Disabled && r.Verdict == report.Fail) != deciding {
			continue
		}
		title := "Room code failed in `" + figure.Clean(name) + "`"
		if failure.Disabled {
			title += ", which was switched off"
		}
		all = append(all, Finding{Title: title, Tone: Bad, Topic: OfServer, Clues: []Clue{{
			Where: figure.Clean(failure.Location), Text: figure.Clean(failure.Message), Count: figure.Plural(failure.Count, "time"),
			Fix: "Mend the callback. The figures are those of a game in which it did not finish.",
		}}})
	}
	return all
}

// tickClues say where the slowest tick's time went, and where most time goes.
func tickClues(r *report.Report) (clues []Clue) {
	if spikes := slowestFirst(r.Timeline); len(spikes) > 0 && *spikes[0].Tick.WorkMs.Max > r.World.PeriodMs {
		slowest := spikes[0].Tick.Slowest
		clue := Clue{
			Where: figure.Clean(cmp.Or(blamedSystem(slowest), slowest.Stage)),
			Text:  fmt.Sprintf("The slowest tick took %s, at %s: %s.", figure.Millis(*spikes[0].Tick.WorkMs.Max), Seconds(float64(spikes[0].Second)), Spent(slowest)),
			Fix:   "Spread that work over several ticks, or make it cheaper.",
		}
		switch half := *spikes[0].Tick.WorkMs.Max / 2; {
		case slowest.Stage == "stall":
			clue.Fix = "That stall was injected. Allow for it in the limit, or remove it from `events`."
		case slowest.PreemptedMs > half:
			clue.Fix = "The server was pre-empted or waiting. Repeat the run on a quiet machine."
		case slowest.CollectorMs > half:
			clue.Fix = "Allocate less in each tick."
		}
		clues = append(clues, clue)
	}
	if r.Tick == nil {
		return clues
	}
	stage := costliest(r.Tick.Stages, "")
	if stage == "" {
		return append(clues, Clue{Text: "The server does not say where its ticks' time goes.", Fix: "Have its probe report stages."})
	}
	text := fmt.Sprintf("This stage takes %s of all tick work", figure.Or(r.Tick.Stages[stage].Share, figure.Percent))
	if system := costliest(r.Tick.Systems, stage); system != "" {
		text += fmt.Sprintf(", and its system `%s` %s", figure.Clean(system), figure.Or(r.Tick.Systems[system].Share, figure.Percent))
	}
	return append(clues, Clue{Where: figure.Clean(stage), Text: text + ".", Fix: stageAdvice(stage)})
}

func stageAdvice(stage string) string {
	if stage == "snapshot" {
		return "Lower `server.visible_bodies`, or raise `server.snapshot_every`."
	}
	return "Make `" + figure.Clean(stage) + "` cheaper, or put fewer players on a server."
}

// costliest names the stage with the largest share, or the system with the largest in some stage.
func costliest(stages map[string]report.Stage, in string) (name string) {
	var most float64
	for _, candidate := range sorted(stages) {
		if stage := stages[candidate]; stage.In == in && Value(stage.Share) > most {
			name, most = candidate, *stage.Share
		}
	}
	return name
}

// blamedSystem is the system that took most of its stage, if one did.
func blamedSystem(tick *report.SlowestTick) string {
	if tick.SystemMs > tick.StageMs/2 {
		return tick.System
	}
	return ""
}

// Spent says where a tick's time went.
func Spent(tick *report.SlowestTick) string {
	var parts []string
	add := func(name string, ms float64) {
		if ms > 0 {
			parts = append(parts, figure.Clean(name)+" "+toThousandths(figure.Millis)(ms))
		}
	}
	add("stage "+tick.Stage, tick.StageMs)
	add("system "+tick.System, tick.SystemMs)
	add("paused by the collector for", tick.CollectorMs)
	add("pre-empted for", tick.PreemptedMs)
	return strings.Join(parts, ", ")
}

// slowestFirst ranks the intervals that say where their longest tick's time went.
func slowestFirst(timeline []report.Interval) []report.Interval {
	longest := Work.Max()
	known := slices.DeleteFunc(slices.Clone(timeline), func(i report.Interval) bool { return !(longest(i) > 0) || i.Tick.Slowest == nil })
	slices.SortStableFunc(known, func(a, b report.Interval) int { return cmp.Compare(longest(b), longest(a)) })
	return known
}

// Spikes lists the slowest ticks, one for each second at most.
func Spikes(r *report.Report) Table {
	table := Table{Title: "Slowest ticks", Columns: []Column{words("at"), {"work", Numbers}, words("where its time went")}}
	spikes := slowestFirst(r.Timeline)
	for _, i := range spikes[:min(len(spikes), 5)] {
		work := text(figure.Millis(*i.Tick.WorkMs.Max))
		if *i.Tick.WorkMs.Max > r.World.PeriodMs {
			work.Tone = Bad
		}
		table.Rows = append(table.Rows, []Cell{text(Seconds(float64(i.Second))), work, text(Spent(i.Tick.Slowest))})
	}
	return table
}

// siteClues are the call sites that lost hits.
func siteClues(queries *report.Queries) (clues []Clue) {
	if queries == nil {
		return nil
	}
	for _, name := range mostTruncated(queries) {
		if site := queries.Sites[name]; site.Truncated > 0 && len(clues) < mostClues {
			clues = append(clues, Clue{
				Where: figure.Clean(name), Count: figure.Count(site.Truncated) + " of " + figure.Plural(site.Calls, "call"),
				Text: fmt.Sprintf("This query matched up to %s bodies and kept %s, so %s hits were dropped.", figure.Count(site.MaxMatched), figure.Count(queries.Cap), figure.Count(site.DroppedHits)),
				Fix:  fmt.Sprintf("Narrow the query, sort its hits before the cap, or raise `server.query_cap` to %d.", site.MaxMatched),
			})
		}
	}
	return clues
}

// truncation is a finding for queries that lost hits with no threshold to notice.
func truncation(r *report.Report, earlier []Finding) []Finding {
	clues := siteClues(r.Queries)
	if clues == nil || slices.ContainsFunc(earlier, func(f Finding) bool { return f.Topic == OfQueries }) {
		return nil
	}
	return []Finding{{Title: "Some queries were truncated", Tone: Doubt, Topic: OfQueries, Clues: clues}}
}

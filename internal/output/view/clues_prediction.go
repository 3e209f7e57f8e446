package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
)

// A finding has at most so many clues, so that it fits a screen.
const mostClues = 3

// predictionClues are the causes behind the figure at a path: the game's own faults first, then the commonest.
func predictionClues(r *report.Report, path string) []Clue {
	m := r.Mispredictions
	cohort, path := cutCohort(path)
	if group := r.Cohorts[cohort]; cohort != "" && group != nil {
		m = group.Mispredictions
	}
	c := Own(m)
	if of, ok := strings.CutPrefix(path, "mispredictions.spawns."); ok && m != nil && m.Spawns != nil {
		c = &report.Corrections{Judged: m.Spawns.Judged, Count: m.Spawns.Count, Causes: m.Spawns.Causes, Culprits: m.Spawns.Culprits}
		if cause.Examined(c.Causes) > 0 && !slices.Contains([]string{"made", "removed", "withdrawn", "unjudged"}, strings.Split(of, ".")[0]) {
			return causeClues(r, c, path)
		}
		made := m.Spawns.Made
		return []Clue{{
			Text: fmt.Sprintf("Of the rows that a step made, %s were made on both sides, %s only by the bot and %s only by the server.",
				figure.Count(made.Both), figure.Count(made.ClientOnly), figure.Count(made.ServerOnly)),
			Fix: "Make and move them only from state that a rebase restores.",
		}}
	}
	if m != nil && strings.HasPrefix(path, "mispredictions.others.") {
		c = &m.Others
	}
	return causeClues(r, c, path)
}

func causeClues(r *report.Report, c *report.Corrections, path string) (clues []Clue) {
	if causes := Causes(r, c); len(causes.Rows) == 0 {
		return []Clue{{Text: "Causes: " + causes.Empty}}
	}
	ranked := Ranked(r, c)
	if _, named, one := strings.Cut(path, ".causes."); one {
		ranked = slices.DeleteFunc(ranked, func(found cause.Ranked) bool { return string(found.Name) != named })
	}
	faults := slices.DeleteFunc(slices.Clone(ranked), func(found cause.Ranked) bool { return found.Owner != cause.Game })
	// The commonest stays first, since a rare bug is not what broke the limit.
	for _, found := range slices.Concat(ranked[:min(len(ranked), 1)], faults, ranked) {
		listed := slices.ContainsFunc(clues, func(clue Clue) bool { return clue.Cause == string(found.Name) })
		if !listed && len(clues) < mostClues && (found.Owner != "" || clues == nil) {
			clues = append(clues, causeClue(c, found))
		}
	}
	return clues
}

// causeClue tells a cause by its commonest culprit.
func causeClue(c *report.Corrections, found cause.Ranked) Clue {
	clue := Clue{Cause: figure.Clean(found.Name), Count: figure.Plural(found.Count, "misprediction"), Fix: Sentence(found.Advice)}
	if examined := cause.Examined(c.Causes); found.Name != cause.Unexamined {
		clue.Count = figure.Count(found.Count) + " of " + figure.Count(examined) + " examined"
	}
	if culprit := commonestCulprit(c, found.Name); culprit != nil {
		clue.Culprit, clue.Where, clue.Text = culprit, figure.Clean(culprit.Location), figure.Clean(culprit.Message)
		if culprit.Count < found.Count {
			clue.Text += " (in " + figure.Count(culprit.Count) + " of these)"
		}
	}
	return clue
}

func commonestCulprit(c *report.Corrections, kind cause.Kind) *report.Culprit {
	if at := slices.IndexFunc(c.Culprits, func(culprit report.Culprit) bool { return culprit.Cause == string(kind) }); at >= 0 {
		return &c.Culprits[at]
	}
	return nil
}

// provedBugs are the causes that are faults of the game, unless an earlier finding tells of them.
func provedBugs(r *report.Report, earlier []Finding) (all []Finding) {
	if r.Mispredictions == nil {
		return nil
	}
	for _, c := range []*report.Corrections{Own(r.Mispredictions), &r.Mispredictions.Others} {
		if len(Causes(r, c).Rows) == 0 {
			continue
		}
		for _, found := range Ranked(r, c) {
			told := slices.ContainsFunc(slices.Concat(earlier, all), func(f Finding) bool {
				return slices.ContainsFunc(f.Clues, func(clue Clue) bool { return clue.Cause == string(found.Name) })
			})
			if found.Owner == cause.Game && !told {
				title := "A bug in the game: " + cmp.Or(symptoms[found.Name], string(found.Name))
				all = append(all, Finding{Title: title, Tone: Bad, Topic: OfPrediction, Clues: []Clue{causeClue(c, found)}})
			}
		}
	}
	return all
}

var symptoms = map[cause.Kind]string{
	cause.ServerOnly:  "the server moves bodies in a way that the client does not",
	cause.Timestep:    "the client and the server step by different times",
	cause.TickOffset:  "the two sides apply an input at different steps",
	cause.Precision:   "rounding in snapshots grows into corrections",
	cause.QueryCap:    "a capped query keeps different hits on each side",
	cause.HiddenState: "it remembers state that a rebase does not restore",
	cause.Overflow:    "a value does not fit its field",
	cause.PerFrame:    "work that runs once a frame is never replayed",
}

// linkClues are for a limit on the network.
func linkClues(r *report.Report, path string) []Clue {
	if strings.Contains(path, "late_input") {
		return []Clue{{Text: "Inputs reached the server after the step that they were for.", Fix: Sentence(cause.For(cause.LateInput).Advice)}}
	}
	var clues []Clue
	if rtt, measured := r.Figure("network.rtt_ms.p99"); measured {
		clues = append(clues, Clue{
			Text: "The round trip was " + figure.Millis(rtt) + " at p99, and packet loss " + Figure(r, "network.loss").Text + ".",
			Fix:  "Check that the limit allows for the scenario's `network`.",
		})
	}
	if full, _ := r.Figure("tick.snapshots.full"); full > 0 {
		clues = append(clues, Clue{
			Text: figure.Number(full) + " snapshots had no room for every body.",
			Fix:  "Raise `server.snapshot_bytes`, lower `server.visible_bodies` or use smaller fields.",
		})
	}
	if overruns, _ := r.Figure("tick.overruns"); overruns > 0 {
		clues = append(clues, tickClues(r)...)
	}
	return clues[:min(len(clues), mostClues)]
}

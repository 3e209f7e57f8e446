package view

import (
	"cmp"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Holds says how many players a search found room for.
func Holds(c *report.Capacity) string {
	switch {
	case c.Bots == 0 && c.AtLeast:
		return "an unknown number of players"
	case c.Bots == 1:
		return c.Held() + " player"
	default:
		return c.Held() + " players"
	}
}

// limitWords are what gave way in a trial, by its LimitedBy.
var limitWords = map[report.Text]string{
	"generator":                   "the bots gave out before the server did",
	"machine":                     "other work on the machine held the server up",
	"max":                         "the search went no higher",
	"pace.behind":                 "the server fell behind",
	"tick.spiral":                 "the server stopped catching up",
	"tick.overrun_rate":           "too many ticks ran over their budget",
	"tick.late_ms.p99":            "ticks started too late",
	"network.snapshot_age_ms.p99": "snapshots arrived too old",
	"network.inputs.delay_ms.p50": "inputs took too long to have an effect",
}

// Limit says in words what gave way.
func Limit(limitedBy report.Text) string {
	if limitedBy == "" {
		return ""
	}
	return cmp.Or(limitWords[limitedBy], InWords(string(limitedBy))+" broke its limit")
}

// capacityLimit is why a search that found an answer did not find a higher one.
func capacityLimit(r *report.Report) *Finding {
	c := r.Capacity
	if c == nil || c.LimitedBy == "" {
		return nil
	}
	f := &Finding{Title: capital(Limit(c.LimitedBy)), Tone: Doubt}
	if c.AtLeast || c.FailsAt == nil {
		fix := map[report.Text]string{"max": "Raise `--max`.", "machine": "Repeat the search on a quiet machine."}[c.LimitedBy]
		f.Clues = []Clue{{Text: "The server's own limit was not reached.", Fix: cmp.Or(fix, "Put the server on a machine of its own, with `--server`.")}}
		return f
	}
	f.Title = fmt.Sprintf("With %s, %s", figure.Plural(*c.FailsAt, "player"), Limit(c.LimitedBy))
	switch topic := topicOf(string(c.LimitedBy)); {
	case topic == OfPrediction || topic == OfQueries:
		f.Clues = append(f.Clues, cluesFor(r, string(c.LimitedBy))...)
	case c.Stage != "":
		f.Clues = append(f.Clues, Clue{Where: figure.Clean(c.Stage), Text: "This took the most of the tick at the limit.", Fix: stageAdvice(string(c.Stage))})
	}
	if at := slices.IndexFunc(r.Thresholds, func(t report.Threshold) bool { return t.Path == string(c.LimitedBy) }); at >= 0 {
		t := r.Thresholds[at]
		f.Clues = append(f.Clues, Clue{
			Text: Sentence(fmt.Sprintf("%s must be %s. With %s it was %s", InWords(t.Path), Demand(t), figure.Plural(c.Bots, "player"), t.ValueText())),
			Fix:  "If you can accept more, set a limit of your own in place of `" + figure.Clean(t.Text) + "`.",
		})
	}
	return f
}

// Trials lists the runs of a capacity search, in the order in which they ran.
func Trials(c *report.Capacity) Table {
	table := Table{Title: "Trials", Empty: "None ran.", Columns: slices.Concat(
		[]Column{words("players"), words("verdict"), words("what gave way"), words("why it was run")},
		numbers("work p50", "work p99", "late p99", "overruns", "age p99", "bot lag p99", "mispredicted"))}
	for n, t := range c.Trials {
		table.Rows = append(table.Rows, []Cell{
			count(t.Bots), {Text: figure.Clean(string(t.Verdict)), Tone: VerdictTone(t.Verdict)}, text(Limit(t.LimitedBy)), text(purpose(c.Trials[:n], t.Bots)),
			optional(t.WorkP50Ms, figure.Millis), optional(t.WorkP99Ms, figure.Millis), optional(t.LateP99Ms, figure.Millis),
			optional(t.OverrunRate, figure.Percent), optional(t.SnapshotAgeP99Ms, figure.Millis),
			optional(t.BotLagP99Ms, figure.Millis), optional(t.MispredictionRate, figure.Percent),
		})
	}
	return table
}

// purpose says why a search tried some bots after some trials.
func purpose(before []report.Trial, bots int) string {
	var held, failed, below, above int
	var last report.Trial
	for _, t := range before {
		switch {
		case t.Bots < bots:
			below++
		case t.Bots > bots:
			above++
		case t.Verdict == report.Pass:
			held, last = held+1, t
		default:
			failed, last = failed+1, t
		}
	}
	switch {
	case last.LimitedBy == "machine":
		return "again, as the machine was busy"
	case held > 0 && failed > 0:
		return "again, as two trials disagreed"
	case held > 0:
		return "again, to confirm that it holds"
	case failed > 0:
		return "again, to confirm that it fails"
	case below > 0 && above > 0:
		return "to narrow the gap"
	case below > 0:
		return "to try more"
	case above > 0:
		return "to try fewer"
	default:
		return "to start"
	}
}

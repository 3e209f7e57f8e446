package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

// A summary is the report in words, which the text and the Markdown both lay out.
type summary []section

// section is a labelled line, with more lines and then a table below it.
type section struct {
	label  string
	lines  []string
	header []string
	rows   [][]string
}

func (s *section) say(format string, values ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, values...))
}

// limit keeps a table short enough for one screen.
func (s *section) limit(rows int) {
	if hidden := len(s.rows) - rows; hidden > 1 {
		s.rows = append(s.rows[:rows], []string{fmt.Sprintf("and %d more", hidden)})
	}
}

func (r *Report) summary() summary {
	sections := summary{
		r.starvedSection(), r.failureSection(), r.culpritSection(), r.capacitySection(), r.worldSection(), r.checkSection(), r.botsSection(), r.mispredictionSection(), r.causeSection(),
		r.othersSection(), r.spawnSection(), r.rollbackSection(), r.cohortSection(), r.tickSection(), r.scriptSection(), r.querySection(), r.networkSection(), r.inputSection(), r.gameSection(),
		r.costSection(), r.thresholdSection(), r.noteSection(),
	}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.lines)+len(s.rows) == 0 })
}

// subject says what was run, in a few words.
func (r *Report) subject() string {
	var parts []string
	if r.Scenario != "" {
		parts = append(parts, r.Scenario)
	}
	if r.Bots.Requested > 0 {
		parts = append(parts, figure.Plural(r.Bots.Requested, "bot"), figure.Number(r.Progress.MeasuredS)+" s "+string(r.Mode))
	}
	if r.Shard != nil {
		parts = append(parts, fmt.Sprintf("shard %d/%d", r.Shard.Index, r.Shard.Count))
	}
	// Until a callback is disabled the run can pass, and a reader may stop at that word.
	if r.Tick != nil && len(r.Tick.Failures) > 0 {
		var count int64
		for _, failure := range r.Tick.Failures {
			count += failure.Count
		}
		parts = append(parts, "WITH "+figure.Plural(count, "failure")+" in room code")
	}
	// A cap on catching up turns a server that is too slow into a game in slow motion.
	if r.Tick != nil && r.Progress.MeasuredS > 0 {
		if share := r.Tick.DroppedMs / 1000 / r.Progress.MeasuredS; share >= noticeableDrop {
			parts = append(parts, "WITH "+figure.Percent(share)+" of game time dropped")
		} else if share > 0 {
			parts = append(parts, "WITH "+figure.Millis(r.Tick.DroppedMs)+" of game time dropped")
		}
	}
	if ungated := r.Ungated(); ungated != "" && len(parts) > 0 {
		return strings.Join(parts, ", ") + "; " + ungated
	}
	return cmp.Or(strings.Join(parts, ", "), r.Ungated())
}

const noticeableDrop = 0.01

// played reports whether there was a run to have figures of.
func (r *Report) played() bool { return r.Bots.Joined > 0 }

func spreadText(s Spread, format func(float64) string) string {
	if s.Count == 0 {
		return "not measured"
	}
	return fmt.Sprintf("p50 %s  p99 %s  max %s", figure.Or(s.P50, format), figure.Or(s.P99, format), figure.Or(s.Max, format))
}

// ranking returns a table's names, heaviest first.
func ranking[T any](table map[string]T, weight func(T) float64) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(cmp.Compare(weight(table[b]), weight(table[a])), cmp.Compare(a, b))
	})
}

func (r *Report) costSection() section {
	s := section{label: "Cost"}
	side := func(cpu, rss *float64) string {
		if cpu == nil {
			return "not measured"
		}
		return figure.Number(*cpu) + " CPU s, " + figure.Or(rss, figure.Number) + " MB"
	}
	if c := r.Cost; c != nil {
		s.say("server %s; bots %s", side(c.ServerCPUS, c.ServerRSSMB), side(c.BotsCPUS, c.BotsRSSMB))
	}
	return s
}

func (r *Report) thresholdSection() section {
	s := section{label: "Thresholds", header: []string{"Outcome", "Threshold", "Value"}}
	if !r.played() && r.Mispredictions == nil {
		return s
	}
	for _, t := range r.Thresholds {
		outcome := string(t.Outcome)
		if t.Outcome == Failed {
			outcome = "FAIL"
		}
		s.rows = append(s.rows, []string{outcome, t.Text, t.finding()})
	}
	return s
}

// finding is the value, and whatever more there is to say of it.
func (t Threshold) finding() string {
	switch {
	case t.Reason == "":
		return t.ValueText()
	case t.Value == nil:
		return t.Reason
	default:
		return t.ValueText() + "; " + t.Reason
	}
}

func (r *Report) noteSection() section {
	s := section{label: "Notes", lines: slices.Clone(r.Notes)}
	if r.Check != nil {
		s.lines = append(s.lines, r.Check.Notes...)
	}
	if r.ChangedByHand {
		s.say("this run was changed by hand, so it is not the scenario as written")
	}
	return s
}

func (r *Report) capacitySection() section {
	s, c := section{label: "Capacity", header: []string{"Bots", "Verdict", "Tick work", "Limited by"}}, r.Capacity
	if c == nil {
		return s
	}
	held := figure.Plural(c.Bots, "bot")
	if c.Rooms != nil {
		held += " in " + figure.Plural(*c.Rooms, "room")
	}
	floor := "at least " + held
	if c.Bots == 0 {
		floor = c.Held()
	}
	switch {
	case c.LimitedBy == "generator":
		s.say("%s: the generator gave out before the server did", floor)
	case c.LimitedBy == "machine":
		s.say("%s: the next trial failed only while the server was pre-empted or waiting; use a quieter machine", floor)
	case c.LimitedBy == "":
		s.say("%s: the search was cut short", floor)
	case c.AtLeast || c.FailsAt == nil:
		s.say("%s: the search went no higher", floor)
	case c.FewerThan() > 0:
		s.say("%s bots: %s fail on %s, and the search went no lower", floor, figure.Count(*c.FailsAt), c.LimitedBy)
	default:
		s.say("%s; %s fail on %s", held, figure.Count(*c.FailsAt), c.LimitedBy)
	}
	if c.Stage != "" {
		s.say("most of the tick goes to %s", c.Stage)
	}
	if p := c.PerPlayer; p != nil {
		s.say("per player: %s a tick, %s cores, %s MB, %s B/s down", figure.Or(p.TickMs, figure.Millis),
			figure.Or(p.Cores, figure.Number), figure.Or(p.RSSMB, figure.Number), figure.Or(p.BytesDownPerSecond, figure.Number))
	}
	if stall := c.Stall; stall != nil && stall.Recovered {
		s.say("recovers from a stall of %s in %s", figure.Millis(stall.StallMs), figure.Or(stall.RecoveryMs, figure.Millis))
	} else if stall != nil {
		s.say("does not recover from a stall of %s", figure.Millis(stall.StallMs))
	}
	for _, t := range c.Trials {
		s.rows = append(s.rows, []string{figure.Plural(t.Bots, "bot"), string(t.Verdict), "work p99 " + figure.Or(t.WorkP99Ms, figure.Millis), string(t.LimitedBy)})
	}
	return s
}

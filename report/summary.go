package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/figure"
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
		r.capacitySection(), r.worldSection(), r.checkSection(), r.botsSection(), r.mispredictionSection(), r.causeSection(),
		r.cohortSection(), r.tickSection(), r.failureSection(), r.querySection(), r.networkSection(), r.gameSection(),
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
	return strings.Join(parts, ", ")
}

// played reports whether there was a run to have figures of.
func (r *Report) played() bool { return r.Bots.Joined > 0 }

func spreadText(s Spread, format func(float64) string) string {
	if s.Count == 0 {
		return "not measured"
	}
	return fmt.Sprintf("p50 %s  p99 %s  max %s", figure.Or(s.P50, format), figure.Or(s.P99, format), figure.Or(s.Max, format))
}

func (r *Report) worldSection() section {
	s, name := section{label: "World"}, r.World.Name
	if r.World.Runtime != "" {
		name += " (" + r.World.Runtime + ")"
	}
	switch {
	case r.World.Name == "":
	case !r.played():
		s.say("%s", name)
	case !r.World.Predicted:
		s.say("%s has no factory, so bots only interpolate", name)
	case r.Bots.Predicting == 0:
		s.say("%s, which no bot predicted with", name)
	default:
		s.say("predicted with %s", name)
	}
	return s
}

const stackLines = 8

func (r *Report) checkSection() section {
	s := section{label: "Check"}
	if r.Check == nil {
		return s
	}
	for _, f := range r.Check.Findings {
		kind := f.Kind
		if f.Allowed {
			kind += " (allowed)"
		} else if !f.Stops && r.Bots.Requested > 0 {
			kind += " (warning)"
		}
		s.say("%s: %s", kind, f.Message)
		if place := f.place(); place != "" && (!f.Allowed || !r.played()) {
			s.say("  at %s", place)
		}
		if f.Fix != "" && !f.Allowed {
			s.say("  fix: %s", f.Fix)
		}
		if stack := strings.Split(strings.TrimSpace(f.Stack), "\n"); f.Stack != "" && f.Stops {
			for _, frame := range stack[:min(len(stack), stackLines)] {
				s.say("    %s", strings.TrimSpace(frame))
			}
		}
	}
	if !r.played() {
		if len(r.Check.Findings) == 0 {
			s.say("no findings")
		}
		if r.Check.Hash != "" {
			s.say("state hash %s", r.Check.Hash)
		}
	}
	return s
}

func (f Finding) place() string {
	var parts []string
	if f.Location != nil {
		parts = append(parts, *f.Location)
	}
	if f.Step != nil {
		parts = append(parts, fmt.Sprint("step ", *f.Step))
	}
	if f.Body != "" {
		parts = append(parts, "body "+f.Body)
	}
	if f.Field != "" {
		parts = append(parts, "field "+f.Field)
	}
	return strings.Join(parts, ", ")
}

func (r *Report) botsSection() section {
	s, b, v := section{label: "Bots"}, r.Bots, r.Validity
	if !r.played() {
		return s
	}
	s.say("%s of %s joined, %s finished; %s predicting, %s interpolating", figure.Count(b.Joined), figure.Count(b.Requested),
		figure.Count(b.Finished), figure.Count(b.Predicting), figure.Count(b.Interpolating))
	parts := []string{"valid"}
	if !v.OK {
		parts[0] = "NOT VALID"
	}
	if v.JudgedShare != nil {
		parts = append(parts, figure.Percent(*v.JudgedShare)+" of snapshots judged")
	}
	if v.BotLagMs != nil {
		parts = append(parts, "bot lag p99 "+figure.Or(v.BotLagMs.P99, figure.Millis))
	}
	s.say("%s", strings.Join(parts, ", "))
	for _, reason := range v.Reasons {
		if !slices.Contains(r.Reasons, reason) {
			s.say("%s", reason)
		}
	}
	return s
}

// biased reports whether the bias is above what rounding adds up to, or with
// mispredictions, above what a few collisions do.
func (m *Mispredictions) biased() bool {
	least := 0.001
	if m.Count > 0 {
		least = 0.01
	}
	return m.Bias.Ratio != nil && math.Abs(*m.Bias.Ratio-1) > least
}

func (r *Report) mispredictionSection() section {
	s, m := section{label: "Mispredicted"}, r.Mispredictions
	if m == nil || m.Judged == 0 {
		if r.played() {
			s.say("not measured")
		}
		return s
	}
	s.say("%s of %s judged (%s)", figure.Count(m.Count), figure.Count(m.Judged), figure.Or(m.Rate, figure.Percent))
	if m.Others.Judged > 0 {
		s.lines[0] += fmt.Sprintf("; other bodies %s (%s)", figure.Count(m.Others.Count), figure.Or(m.Others.Rate, figure.Percent))
	}
	if m.Count > 0 {
		s.say("distance %s", spreadText(m.Distance, figure.Number))
	}
	if m.Jump.Count > 0 {
		s.say("jump     %s; %s", spreadText(m.Jump, figure.Number), figure.Plural(m.Snaps, "snap"))
	}
	if ratio := m.Bias.Ratio; m.biased() {
		s.say("bias: bots move %.3f times as far as the server does (%+.1f%%)", *ratio, (*ratio-1)*100)
	}
	return s
}

func (r *Report) causeSection() section {
	s := section{label: "Causes", header: []string{"Cause", "Count", "Share", "Whose, and what to do"}}
	if r.Mispredictions == nil {
		return s
	}
	if r.Validity.Starved && r.Mispredictions.Count > 0 {
		s.say("not ranked: starved bots mispredict whatever the game does")
		return s
	}
	for _, cause := range r.Mispredictions.RankedCauses() {
		advice := cause.Advice
		if r.Mode == Traced && cause.Name == "unknown" {
			advice = "the traces prove no cause; a run of the world itself can"
		} else if cause.Owner == "game" {
			advice = "FIX: " + advice
		} else if cause.Owner != "" {
			advice = cause.Owner + ": " + advice
		}
		s.rows = append(s.rows, []string{cause.Name, figure.Count(cause.Count), figure.Percent(cause.Share), advice})
	}
	return s
}

func (r *Report) cohortSection() section {
	s := section{label: "Cohorts", header: []string{"Cohort", "Bots", "Mispredictions", "Round trip"}}
	if len(r.Cohorts) < 2 {
		return s
	}
	for _, name := range ranking(r.Cohorts, func(c *Cohort) float64 { return float64(c.Bots) }) {
		c, mispredicted, rtt := r.Cohorts[name], "interpolating", figure.Missing
		if m := c.Mispredictions; m != nil {
			mispredicted = figure.Or(m.Rate, figure.Percent) + " mispredicted"
			if m.Count > 0 {
				mispredicted += ", p99 " + figure.Or(m.Distance.P99, figure.Number)
			}
		}
		if c.Network != nil {
			rtt = figure.Or(c.Network.RTTMs.P50, figure.Millis)
		}
		s.rows = append(s.rows, []string{name, figure.Plural(c.Bots, "bot"), mispredicted, "rtt " + rtt})
	}
	s.limit(4)
	return s
}

func (r *Report) networkSection() section {
	s, n := section{label: "Network"}, r.Network
	if n == nil {
		return s
	}
	s.say("rtt p50 %s, snapshot age p99 %s, loss %s, %s", figure.Or(n.RTTMs.P50, figure.Millis),
		figure.Or(n.SnapshotAgeMs.P99, figure.Millis), figure.Or(n.Loss, figure.Percent), figure.Plural(n.LateInputs, "late input"))
	s.say("per bot-second: %s B down, %s B up, %s bodies", figure.Or(n.BytesDownPerBotSecond, figure.Number),
		figure.Or(n.BytesUpPerBotSecond, figure.Number), figure.Or(n.BodiesPerBotSecond, figure.Number))
	return s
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

// finding is the value, or why there is none.
func (t Threshold) finding() string {
	if t.Value == nil && t.Reason != "" {
		return t.Reason
	}
	return t.ValueText()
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
	switch {
	case c.LimitedBy == "generator":
		s.say("at least %s: the generator gave out before the server did", held)
	case c.AtLeast || c.FailsAt == nil:
		s.say("at least %s: the search went no higher", held)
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
		s.rows = append(s.rows, []string{strconv.Itoa(t.Bots), string(t.Verdict), "p99 " + figure.Or(t.WorkP99Ms, figure.Millis), t.LimitedBy})
	}
	return s
}

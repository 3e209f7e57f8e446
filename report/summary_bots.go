package report

import (
	"math"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
)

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
	if m.Count > 0 {
		s.say("distance %s", spreadText(m.Distance, figure.Number))
	}
	if m.Jump.Count > 0 && m.Snaps != nil {
		s.say("jump     %s; %s", spreadText(m.Jump, figure.Number), figure.Plural(*m.Snaps, "snap"))
	}
	if fields := commonest(m.Fields); fields != "" {
		s.say("fields   %s", fields)
	}
	if ratio := m.Bias.Ratio; m.biased() && !r.FellBehind() {
		s.say("bias: bots move %.3f times as far as the server does (%+.1f%%)", *ratio, (*ratio-1)*100)
	}
	return s
}

// commonest lists the three highest of some counts.
func commonest(counts map[string]int64) string {
	return firstFew(counts, func(n int64) float64 { return float64(n) }, func(name string, n int64) string { return name + " " + figure.Count(n) })
}

// othersSection is for the predicted bodies that a bot does not own, such as a shared ball.
func (r *Report) othersSection() section {
	s := section{label: "Other bodies"}
	if r.Mispredictions == nil || r.Mispredictions.Others.Judged == 0 {
		return s
	}
	m := r.Mispredictions.Others
	s.say("%s of %s judged (%s)", figure.Count(m.Count), figure.Count(m.Judged), figure.Or(m.Rate, figure.Percent))
	if m.Count > 0 {
		s.lines[0] += "; distance " + spreadText(m.Distance, figure.Number)
	}
	if causes := commonest(m.Causes); causes != "" && !r.Validity.Starved && !r.FellBehind() {
		s.say("causes   %s", causes)
	}
	return s
}

func (r *Report) causeSection() section {
	s := section{label: "Causes", header: []string{"Cause", "Count", "Share", "Whose, and what to do"}}
	if r.Mispredictions == nil {
		return s
	}
	if r.FellBehind() && r.Mispredictions.Count > 0 {
		s.say("not ranked: a server that falls behind is mispredicted whatever the game does")
		return s
	}
	if slices.Contains(r.ServerLacks, "truth") && !cause.Inferred(r.Mispredictions.Causes) {
		s.say("not measured")
		return s
	}
	if r.Validity.Starved && r.Mispredictions.Count > 0 {
		s.say("not ranked: starved bots mispredict whatever the game does")
		return s
	}
	examined := cause.Examined(r.Mispredictions.Causes)
	if examined > 0 && examined < r.Mispredictions.Count {
		s.say("shares are of the %s that were examined", figure.Count(examined))
	}
	setting := cause.SettingOf(r.Mode == Traced, r.Settings)
	for _, c := range slices.Backward(r.Mispredictions.Culprits) {
		setting.Variables[cause.Kind(c.Cause)] = c.Variable
	}
	for _, ranked := range cause.Rank(r.Mispredictions.Causes, setting) {
		s.rows = append(s.rows, []string{string(ranked.Name), figure.Count(ranked.Count), figure.Or(ranked.Share, figure.Percent), ranked.String()})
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
	loss, late := "not measured", "late inputs not measured"
	if n.Loss != nil {
		loss = figure.Percent(*n.Loss)
	}
	if n.LateInputs != nil {
		late = figure.Plural(*n.LateInputs, "late input")
	}
	rtt := figure.Or(n.RTTMs.P50, figure.Millis)
	if n.OwnDelayMs != nil {
		rtt += " (" + figure.Millis(*n.OwnDelayMs) + " of it waiting on this machine)"
	}
	s.say("rtt p50 %s, snapshot age p99 %s, loss %s, %s", rtt, figure.Or(n.SnapshotAgeMs.P99, figure.Millis), loss, late)
	if n.RTTMs.Count == 0 && r.Settings["server.inputs"] == "" && r.Pace != nil && r.Mispredictions != nil && r.Mispredictions.Count > 0 {
		s.say("the server gives no clock, so if it is far away, raise prediction.input_margin by the round trip")
	}
	s.say("per bot-second: %s B down, %s B up, %s bodies", figure.Or(n.BytesDownPerBotSecond, figure.Number),
		figure.Or(n.BytesUpPerBotSecond, figure.Number), figure.Or(n.BodiesPerBotSecond, figure.Number))
	if r.Tick != nil && r.Tick.Snapshots != nil && r.Tick.Snapshots.StaleMs.Count > 0 {
		t := r.Tick.Snapshots
		s.say("%s of %s snapshots were full; the bodies left out were stale by %s", figure.Count(t.Full), figure.Count(t.Packed), spreadText(t.StaleMs, figure.Millis))
		s.say("to fit them, raise server.snapshot_bytes, lower server.visible_bodies (0 is all) or use smaller fields")
	}
	if queues := r.Validity.SendQueues; queues != nil {
		queues.Inputs.describe(&s, "input")
		noun := "snapshot"
		if r.Tick != nil && r.Tick.Snapshots != nil && r.Tick.Snapshots.Datagrams > r.Tick.Snapshots.Packed {
			noun = "snapshot datagram"
		}
		queues.Snapshots.describe(&s, noun)
	}
	return s
}

func (u *Unsent) describe(s *section, datagram string) {
	if u == nil || u.Dropped+u.Excused == 0 {
		return
	}
	line := "the loss includes " + figure.Plural(u.Dropped+u.Excused, datagram) + " that our own send queues dropped"
	if u.Excused > 0 {
		line += ", " + figure.Count(u.Excused) + " in a stall or blackout"
	}
	s.say("%s", line)
}

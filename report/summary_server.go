package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

func (r *Report) tickSection() section {
	s, t := section{label: "Tick"}, r.Tick
	if t == nil || t.Count == 0 {
		if r.played() {
			s.say("not measured")
		}
		if pace := r.paceText(); pace != "" {
			s.say("%s", pace)
		}
		return s
	}
	if t.Overruns == nil {
		s.say("%s; their cost is not measured in virtual time", figure.Plural(t.Count, "tick"))
	} else {
		s.say("%s of %s overran %s (%s)", figure.Count(*t.Overruns), figure.Count(t.Count), figure.Millis(r.World.PeriodMs), figure.Or(t.OverrunRate, figure.Percent))
	}
	if t.Modelled {
		s.lines[0] += "; modelled, not measured"
	}
	if t.WorkMs != nil && t.LateMs != nil {
		s.say("work %s; late p99 %s", spreadText(*t.WorkMs, figure.Millis), figure.Or(t.LateMs.P99, figure.Millis))
	}
	s.say("%s", t.passesText())
	if shares := firstFew(t.Stages, stageShare, func(name string, s Stage) string { return name + " " + figure.Percent(*s.Share) }); shares != "" {
		s.say("spent in %s", shares)
	}
	if charged := t.chargesText(); charged != "" {
		s.say("overruns charged to %s", charged)
	}
	if p := t.Preempted; p != nil && p.Overruns > 0 {
		s.say("in %s the server was pre-empted or waiting, for up to %s", figure.Plural(p.Overruns, "overrun"), figure.Millis(p.MaxMs))
	}
	if dropped := commonest(t.DroppedClients); dropped != "" {
		s.say("clients cut off: %s", dropped)
	}
	return s
}

func stageShare(s Stage) float64 {
	if s.Share == nil {
		return 0
	}
	return *s.Share
}

// firstFew lists the three heaviest entries of a table that weigh anything.
func firstFew[T any](table map[string]T, weight func(T) float64, text func(string, T) string) string {
	var parts []string
	for _, name := range ranking(table, weight) {
		if weight(table[name]) > 0 && len(parts) < 3 {
			parts = append(parts, text(name, table[name]))
		}
	}
	return strings.Join(parts, ", ")
}

func (t *Tick) passesText() string {
	passes := slices.SortedFunc(maps.Keys(t.Passes), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	passes = slices.DeleteFunc(passes, func(n string) bool { return t.Passes[n] == 0 })
	var parts []string
	for _, n := range passes[:min(len(passes), 4)] {
		parts = append(parts, n+" in "+figure.Count(t.Passes[n]))
	}
	text := fmt.Sprintf("passes per tick: %s; max %d", strings.Join(parts, ", "), t.PassesMax)
	if t.DroppedMs > 0 {
		text += "; " + figure.Millis(t.DroppedMs) + " dropped"
	}
	if t.Spiral {
		text += "; SPIRAL"
	}
	return text
}

func (t *Tick) chargesText() string {
	overruns := func(s Stage) float64 {
		if s.Overruns == nil {
			return 0
		}
		return float64(*s.Overruns)
	}
	parts := []string{
		firstFew(t.Systems, overruns, func(name string, s Stage) string { return "system " + name + " (" + figure.Count(*s.Overruns) + ")" }),
		firstFew(t.Stages, overruns, func(name string, s Stage) string { return "stage " + name + " (" + figure.Count(*s.Overruns) + ")" }),
	}
	if t.Collector != nil && t.Collector.Overruns > 0 {
		parts = append(parts, "the collector ("+figure.Count(t.Collector.Overruns)+")")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func (r *Report) failureSection() section {
	s := section{label: "Callbacks"}
	if r.Tick == nil {
		return s
	}
	for _, name := range ranking(r.Tick.Failures, func(f Failure) float64 { return float64(f.Count) }) {
		f := r.Tick.Failures[name]
		line := name + " failed " + figure.Plural(f.Count, "time")
		if f.Disabled {
			line += " and was DISABLED"
		}
		if f.Location != "" {
			line += " at " + f.Location
		}
		s.say("%s: %s", line, f.Message)
	}
	return s
}

func (r *Report) querySection() section {
	s, q := section{label: "Queries", header: []string{"Call site", "Truncated", "True count", "Dropped"}}, r.Queries
	if q == nil {
		if r.played() {
			s.say("not measured")
		}
		return s
	}
	if q.Calls == 0 {
		s.say("none were made")
		return s
	}
	s.say("%s of %s truncated at the cap of %d; the largest matched %s", figure.Count(q.Truncated), figure.Count(q.Calls), q.Cap, figure.Count(q.MaxMatched))
	for _, name := range ranking(q.Sites, func(s Site) float64 { return float64(s.DroppedHits) }) {
		if site := q.Sites[name]; site.Truncated > 0 {
			s.rows = append(s.rows, []string{
				name, figure.Count(site.Truncated) + " truncated", "up to " + figure.Count(site.MaxMatched) + " matched",
				figure.Plural(site.DroppedHits, "hit") + " dropped",
			})
		}
	}
	s.limit(5)
	return s
}

const gameFigures = 8

func (r *Report) gameSection() section {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.Counters)) {
		parts = append(parts, name+" "+figure.Number(r.Counters[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Gauges)) {
		parts = append(parts, fmt.Sprintf("%s %s (max %s)", name, figure.Number(r.Gauges[name].Mean), figure.Number(r.Gauges[name].Max)))
	}
	if hidden := len(parts) - gameFigures; hidden > 1 {
		parts = append(parts[:gameFigures], fmt.Sprintf("and %d more", hidden))
	}
	s := section{label: "Game"}
	if len(parts) > 0 {
		s.say("%s", strings.Join(parts, ", "))
	}
	return s
}

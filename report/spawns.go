package report

import (
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
)

// Spawns are the rows that the bots' own bodies made in a step, such as bullets.
type Spawns struct {
	// Made and Removed count rows by which side's step did it.
	Made    Sides `json:"made"`
	Removed Sides `json:"removed"`
	// Withdrawn were predicted, and then not made again when a correction was replayed.
	Withdrawn int64 `json:"withdrawn"`
	// Unjudged came and went with no snapshot that could have shown them.
	Unjudged int64 `json:"unjudged"`
	// Judged counts pairs of snapshot and row, Count those past epsilon, and Rate is Count over Judged.
	Judged int64    `json:"judged"`
	Count  int64    `json:"count"`
	Rate   *float64 `json:"rate"`
	// Distance is the error at the judged step.
	Distance Spread `json:"distance"`
	// Fields counts how often each field was past epsilon.
	Fields map[string]int64 `json:"fields"`
	// Causes has every cause, and sums to Count.
	Causes map[string]int64 `json:"causes,omitzero"`
	// Culprits are those of the examined mispredictions, most frequent first.
	Culprits []Culprit `json:"culprits,omitzero"`
}

// Sides counts rows by whether the bot, the server or both did something to them.
type Sides struct {
	Both       int64 `json:"both"`
	ClientOnly int64 `json:"client_only"`
	ServerOnly int64 `json:"server_only"`
}

func (r *Report) spawnSection() section {
	s := section{label: "Spawns"}
	if r.Mispredictions == nil || r.Mispredictions.Spawns == nil {
		return s
	}
	m := r.Mispredictions.Spawns
	sides := func(verb string, n Sides) string {
		return figure.Count(n.Both) + " " + verb + " on both sides, " + figure.Count(n.ClientOnly) + " only by the bot, " + figure.Count(n.ServerOnly) + " only by the server"
	}
	made := sides("made", m.Made)
	if m.Withdrawn > 0 {
		made += "; " + figure.Count(m.Withdrawn) + " withdrawn by a replay"
	}
	if m.Unjudged > 0 {
		made += "; " + figure.Count(m.Unjudged) + " never in a snapshot"
	}
	s.say("%s", made)
	s.say("%s", sides("removed", m.Removed))
	if m.Count > 0 {
		s.say("%s of %s judged were mispredicted (%s) in %s; distance %s", figure.Count(m.Count), figure.Count(m.Judged),
			figure.Or(m.Rate, figure.Percent), commonest(m.Fields), spreadText(m.Distance, figure.Number))
		if causes := commonest(m.Causes); causes != "" && !r.Validity.Starved && !r.FellBehind() {
			s.say("causes   %s", causes)
			for _, c := range m.Culprits[:min(len(m.Culprits), shownCulprits)] {
				s.say("%s (%s): %s", c.Cause, figure.Count(c.Count), cause.Told(c.Location, c.Message))
			}
		}
	} else if m.Judged > 0 {
		s.say("0 of %s judged were mispredicted", figure.Count(m.Judged))
	}
	return s
}

package report

import (
	"fmt"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
)

// Culprit is the variable, body or line that some examined mispredictions came
// from. A field that does not apply to its cause is empty.
type Culprit struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
	// Body is "collection/id", or "collection/*" for the bodies of the bots.
	Body     string `json:"body,omitempty"`
	Field    string `json:"field,omitempty"`
	Variable string `json:"variable,omitempty"`
	// Hook is the hook or system that made a change, and Location its file:line.
	Hook     string `json:"hook,omitempty"`
	Location string `json:"location,omitempty"`
	Message  string `json:"message"`

	// Sight is how the client had another body: "stale", "proxy" or "out-of-view".
	// Value is one that overflowed. The message tells both, so neither is stored.
	Sight string  `json:"-"`
	Value float64 `json:"-"`
}

// shownCulprits is how many lead the summary.
const shownCulprits = 3

func (r *Report) culpritSection() section {
	s := section{label: "Culprits"}
	if r.Mispredictions == nil || r.Validity.Starved {
		return s
	}
	all := r.Mispredictions.Culprits
	for _, c := range all[:min(len(all), shownCulprits)] {
		s.say("%s (%s): %s", c.Cause, figure.Count(c.Count), cause.Told(c.Location, c.Message))
	}
	if len(all) > shownCulprits {
		s.lines[shownCulprits-1] += fmt.Sprintf("; and %d more", len(all)-shownCulprits)
	}
	return s
}

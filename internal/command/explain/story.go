// Package explain tells an episode as a story: where the two sides parted, the
// cause, and its proof. It proves nothing itself, and runs no world.
package explain

import (
	"cmp"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/result/recording"
)

// Story is one misprediction, explained.
type Story struct {
	Bot      int     `json:"bot"`
	Step     int64   `json:"step"`
	Body     string  `json:"body"`
	Own      bool    `json:"own"`
	Distance float64 `json:"distance"`
	// Fields are those that were past epsilon.
	Fields []string `json:"fields"`
	Parted Parting  `json:"parted"`
	// Inferred says that the server's side is known only from its snapshots, which do not show the inputs that it applied.
	Inferred bool `json:"inferred,omitempty"`

	Cause   cause.Kind     `json:"cause"`
	Parts   []cause.Kind   `json:"parts,omitempty"`
	Culprit *cause.Culprit `json:"culprit,omitempty"`
	// Because tells the cause in this episode's own terms.
	Because []string `json:"because"`
	// Ratio is the client's timestep over the server's, and Direction the way that a server-only force acts.
	Ratio     float64          `json:"ratio,omitempty"`
	Direction *[3]float64      `json:"direction,omitempty"`
	Trials    []evidence.Trial `json:"trials"`
	Advice    []string         `json:"advice"`
	Steps     []Step           `json:"steps"`

	// intents are in the schema's order.
	intents []string
	// collection is the body's.
	collection *layout.Collection
}

// Parting is where the two sides first differ by more than rounding.
type Parting struct {
	Step  int64  `json:"step"`
	Field string `json:"field"`
	// Earlier says that they already differed in the first step that was kept.
	Earlier bool `json:"earlier"`
}

// Step is the body on both sides after one step: its pose, state and intents, as the wire rounds them.
type Step struct {
	Step      int64              `json:"step"`
	Predicted map[string]float64 `json:"predicted"`
	// True is nil if the server's account was not to be had.
	True  map[string]float64 `json:"true"`
	Notes []string           `json:"notes,omitempty"`
}

// teller works out one story.
type teller struct {
	*Story
	episode    *recording.Episode
	tolerance  layout.Tolerance
	serverStep float64
	// rows are the server's at each moment, or nil.
	rows [][]float64
}

// Tell explains one of a recording's episodes.
func Tell(r *recording.Recording, e *recording.Episode) *Story { return tell(r, e).Story }

func tell(r *recording.Recording, e *recording.Episode) *teller {
	t := &teller{
		Story:   &Story{Bot: e.Bot, Step: e.Step, Body: e.Body(r.Layout), Own: e.Own, Cause: e.Cause, Parts: e.Parts, Trials: e.Trials, Culprit: e.Culprit, Inferred: e.Inferred},
		episode: e, tolerance: r.Layout.Collections[e.Collection].Tolerance(e.Epsilon, e.Timestep), serverStep: r.Timestep,
	}
	difference := t.tolerance.Compare(t.last().Predicted, e.Sent)
	t.Distance, t.Fields, t.intents = difference.Distance, t.names(difference.Fields), t.tolerance.Intents
	t.collection = t.tolerance.Collection
	for at := range e.Moments {
		t.rows = append(t.rows, t.trueRow(at))
		t.Steps = append(t.Steps, t.step(at))
	}
	t.findParting()
	causes := e.Parts
	if len(causes) == 0 {
		causes = []cause.Kind{e.Cause}
	}
	for _, kind := range causes {
		// The telling rests on the server's account, unless it is the client that does not repeat itself.
		if !e.Inferred || len(e.Trials) > 0 && !e.Trials[0].Vanished {
			t.Because = append(t.Because, t.because(kind))
		}
		remedy := cause.Setting{Numbered: e.Inferred && r.Origin.Numbered()}.For(kind)
		if e.Culprit != nil {
			remedy = remedy.Given(e.Culprit.Variable)
		}
		t.Advice = append(t.Advice, remedy.Advice)
	}
	if e.Inferred {
		t.Because = append(t.Because, "The server keeps no record of its steps, so only its snapshots are shown, and the cause is inferred from them.")
	}
	return t
}

// Worst picks so many stories from those given worst first: the worst of each cause before a second of any.
func Worst(stories []*Story, count int) []*Story {
	rank, seen := map[*Story]int{}, map[cause.Kind]int{}
	for _, s := range stories {
		rank[s] = seen[s.Cause]
		seen[s.Cause]++
	}
	picked := slices.SortedStableFunc(slices.Values(stories), func(a, b *Story) int { return cmp.Compare(rank[a], rank[b]) })
	return picked[:min(count, len(picked))]
}

func (t *teller) last() *recording.Moment { return &t.episode.Moments[len(t.episode.Moments)-1] }

func (t *teller) names(fields uint64) (names []string) {
	for _, b := range t.tolerance.Bindings {
		if fields&(1<<b.Field) != 0 {
			names = append(names, t.tolerance.Fields[b.Field].Name)
		}
	}
	return names
}

// trueRow is the server's row at a moment. A snapshot also shows what room code
// wrote after its step, so at the two ends that is taken in.
func (t *teller) trueRow(at int) []float64 {
	moments := t.episode.Moments
	m := &moments[at]
	if at == len(moments)-1 {
		row := slices.Clone(t.episode.Sent)
		for _, field := range t.tolerance.IntentFields {
			if m.Applied != nil {
				row[field] = m.Applied[field]
			}
		}
		return row
	}
	if m.True == nil {
		return m.Sent
	}
	row := slices.Clone(m.Applied)
	t.tolerance.Sync(m.True, row)
	for _, b := range t.tolerance.Bindings {
		if written := moments[1].Written; at == 0 && written != nil && b.Same(m.Predicted[b.Entry], written[b.Entry]) {
			row[b.Field] = b.Type.Round(written[b.Entry])
		}
	}
	return row
}

func (t *teller) step(at int) Step {
	m := &t.episode.Moments[at]
	predicted := slices.Clone(m.Meant)
	t.tolerance.Sync(m.Predicted, predicted)
	s := Step{Step: t.episode.From() + int64(at), Predicted: t.values(predicted), True: t.values(t.rows[at])}
	if t.Inferred {
		for _, name := range t.intents {
			delete(s.True, name)
		}
	}
	if m.Dropped {
		s.Notes = append(s.Notes, "input dropped")
	} else if m.Repeats > 0 {
		s.Notes = append(s.Notes, "then "+figure.Plural(m.Repeats, "step")+" with no new input")
	}
	if at == 0 {
		return s
	}
	if t.written(at) != 0 {
		s.Notes = append(s.Notes, "room code wrote "+list(t.names(t.written(at))))
	}
	switch {
	case m.Overridden:
		s.Notes = append(s.Notes, "room code set the intents")
	case m.Missed && m.SentLate:
		s.Notes = append(s.Notes, "input sent late")
	case m.Missed:
		s.Notes = append(s.Notes, "input missing")
	}
	return s
}

// written has a bit for each field that room code changed before a step, or between the last step and its snapshot.
func (t *teller) written(at int) (fields uint64) {
	m := &t.episode.Moments[at]
	for _, b := range t.tolerance.Bindings {
		before := m.Written != nil && t.rows[at-1] != nil && b.Type.Round(m.Written[b.Entry]) != t.rows[at-1][b.Field]
		if after := m.True != nil && b.Type.Round(m.True[b.Entry]) != t.rows[at][b.Field]; before || after {
			fields |= 1 << b.Field
		}
	}
	return fields
}

func (t *teller) values(row []float64) map[string]float64 {
	if row == nil {
		return nil
	}
	values := map[string]float64{}
	for _, b := range t.tolerance.Bindings {
		values[t.tolerance.Fields[b.Field].Name] = row[b.Field]
	}
	for _, field := range t.tolerance.IntentFields {
		values[t.tolerance.Fields[field].Name] = row[field]
	}
	return values
}

// findParting takes the field that is furthest off, for its epsilon, in the first step where any is.
func (t *teller) findParting() {
	t.Parted.Step = t.Step
	for at, row := range t.rows {
		if row == nil {
			continue
		}
		predicted, most := t.episode.Moments[at].Predicted, 0.0
		sign := t.tolerance.RotationSign(predicted, row)
		for i, b := range t.tolerance.Bindings {
			gap, limit := math.Abs(b.Gap(predicted, row, sign)), t.tolerance.Limits[i]
			rounding := gap <= min(limit, b.LastBits(row[b.Field]))
			if gap > 0 && !rounding && gap/limit > most {
				most, t.Parted = gap/limit, Parting{t.Steps[at].Step, t.tolerance.Fields[b.Field].Name, at == 0}
			}
		}
		if most > 0 {
			return
		}
	}
}

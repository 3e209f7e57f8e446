package recording

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Episode is one misprediction and the evidence for its cause. Steps go by the client's numbers.
type Episode struct {
	Bot  int `json:"bot"`
	Room int `json:"room"`
	// Collection and ID name the mispredicted body.
	Collection int    `json:"collection"`
	ID         string `json:"id"`
	Own        bool   `json:"own"`
	Step       int64  `json:"step"`
	// Offset is what the server's own step numbers are ahead, and Lead how far past Step the client had got.
	Offset int64 `json:"offset,omitempty"`
	Lead   int64 `json:"lead"`
	// If steps count the bot's inputs, ServerFrom and ServerStep are the server's own at the first and the last moment.
	ServerFrom int64 `json:"server_from,omitempty"`
	ServerStep int64 `json:"server_step,omitempty"`
	// Timestep and Epsilon are the client's.
	Timestep float64       `json:"timestep"`
	Epsilon  world.Epsilon `json:"epsilon"`
	// Sent is the row in the snapshot.
	Sent []float64 `json:"sent"`
	// Inferred says that the server gave no account of its steps, so that only its snapshots are known.
	Inferred bool `json:"inferred,omitempty"`

	Cause  cause.Kind       `json:"cause"`
	Parts  []cause.Kind     `json:"parts,omitempty"`
	Trials []evidence.Trial `json:"trials"`
	// Culprit and Held are nil where none was found, and in the first recordings.
	Culprit *cause.Culprit `json:"culprit,omitempty"`
	Held    *evidence.Held `json:"held,omitempty"`
	// Moments are consecutive and end at Step. The first is where the trials began.
	Moments []Moment `json:"moments"`
	// Seen names the client's bodies in the order it made them, and Unseen the others that the proof drew on.
	Seen    []string   `json:"seen"`
	Unseen  []string   `json:"unseen,omitempty"`
	Nearest *Neighbour `json:"nearest,omitempty"`
	// Others are the paths of the bodies that may have mattered. The first recordings have none.
	Others []Path `json:"others,omitempty"`
}

// Moment is the body in one step, on both sides.
type Moment struct {
	Predicted layout.Vector `json:"predicted"`
	// True is nil if the server's account was not to be had.
	True layout.Vector `json:"true,omitempty"`
	// Sent is the row in this step's snapshot, if the episode is inferred and one came.
	Sent []float64 `json:"sent,omitempty"`
	// Written is what room code made of the body before the step, if anything.
	Written layout.Vector `json:"written,omitempty"`
	// Meant and Applied are the rows that the client's and the server's intents came from.
	Meant      []float64 `json:"meant"`
	Applied    []float64 `json:"applied,omitempty"`
	Missed     bool      `json:"missed,omitempty"`
	Overridden bool      `json:"overridden,omitempty"`
	SentLate   bool      `json:"sent_late,omitempty"`
	// Dropped says that no step used the input, and Repeats how many more than one did.
	Dropped bool `json:"dropped,omitempty"`
	Repeats int  `json:"repeats,omitempty"`
}

// Neighbour is the other body that came closest to the mispredicted one.
type Neighbour struct {
	Body     string  `json:"body"`
	Step     int64   `json:"step"`
	Distance float64 `json:"distance"`
	// Misplaced is how far from its true place the client had it then, or nil if the client did not have it.
	Misplaced *float64 `json:"misplaced"`
}

// From is the step of the first moment.
func (e *Episode) From() int64 { return e.Step - int64(len(e.Moments)-1) }

// ServerSpan is the server's own steps at the first and the last moment.
func (e *Episode) ServerSpan() (begin, end int64) {
	if e.ServerStep > 0 {
		return e.ServerFrom, e.ServerStep
	}
	return e.From() + e.Offset, e.Step + e.Offset
}

// Body is the name of the mispredicted body.
func (e *Episode) Body(schema *layout.Schema) string {
	return engine.BodyName(schema.Collections[e.Collection].Name, e.ID)
}

// Has reports whether a cause is the episode's, or a part of it.
func (e *Episode) Has(cause cause.Kind) bool {
	return e.Cause == cause || slices.Contains(e.Parts, cause)
}

// EpisodesOf keeps what each proof says of its own body. The rest is in the steps.
func EpisodesOf(g *game.Game, proofs []*evidence.Proof) (episodes []*Episode) {
	for _, proof := range proofs {
		if e := episodeOf(g, proof); e.fits(g.Layout) {
			episodes = append(episodes, e)
		}
	}
	return episodes
}

func episodeOf(g *game.Game, proof *evidence.Proof) *Episode {
	c, truth := proof.Case, proof.Truth
	subject := &c.Bodies[c.Subject]
	e := &Episode{
		Bot: c.Bot, Collection: subject.Collection, ID: subject.ID, Own: subject.Own, Step: c.Step, Offset: proof.Offset, Lead: c.Lead,
		Timestep: c.Timestep, Epsilon: g.Cohorts[g.CohortOf(c.Bot)].Tuning.Epsilon, Sent: c.Row,
		Cause: proof.Cause, Parts: proof.Parts, Trials: proof.Trials, ServerFrom: proof.ServerFrom, ServerStep: proof.ServerStep,
		Culprit: proof.Culprit, Held: proof.Held,
	}
	if proof.Narrowed != nil {
		e.Trials = append(slices.Clip(e.Trials), *proof.Narrowed)
	}
	if size := g.Scenario.Server.RoomSize; size > 0 {
		e.Room = c.Bot / size
	}
	// With a past, any truth is the client's own account, which stood in for the server's.
	if truth == nil || c.Past != nil {
		truth = &evidence.Truth{}
	}
	for _, b := range c.Bodies {
		e.Seen = append(e.Seen, engine.BodyName(g.Layout.Collections[b.Collection].Name, b.ID))
	}
	for step := proof.From; step <= c.Step; step++ {
		at := step - c.From
		m := Moment{Predicted: subject.Vectors[at], Meant: subject.Rows[at], SentLate: subject.Own && c.SentLate[at]}
		if proof.Uses != nil {
			uses := proof.Uses[step-proof.From]
			m.Dropped, m.Repeats = uses == 0, max(0, uses-1)
		}
		if fact := truth.Find(step+proof.Offset, subject.Serial); fact != nil {
			m.True, m.Written, m.Applied, m.Missed, m.Overridden = fact.After, fact.Before, fact.Applied, fact.Missed, fact.Overridden
			e.meet(g.Layout, c, step, fact, truth.At(step+proof.Offset))
		}
		e.Moments = append(e.Moments, m)
	}
	e.Others = pathsOfOthers(g.Layout, e, c, truth)
	if c.Past != nil {
		e.keepSnapshots(proof)
	}
	return e
}

// keepSnapshots makes an episode an inferred one. Of its trials, only those that take nothing from the server stand.
func (e *Episode) keepSnapshots(proof *evidence.Proof) {
	e.Inferred, e.Culprit, e.Held = true, cmp.Or(proof.Culprit, proof.Inferred), nil
	e.Trials = slices.DeleteFunc(append([]evidence.Trial{}, e.Trials...), func(t evidence.Trial) bool { return len(t.Swaps) > 0 })
	for _, seen := range proof.Case.Past.Sightings {
		if seen.Step >= e.From() && seen.Step <= e.Step {
			e.Moments[seen.Step-e.From()].Sent = seen.Row
		}
	}
}

// meet notes the server's other bodies in one step.
func (e *Episode) meet(schema *layout.Schema, c *evidence.Case, step int64, subject *evidence.Fact, facts []evidence.Fact) {
	for _, fact := range facts {
		name := engine.BodyName(schema.Collections[fact.Collection].Name, fact.ID)
		if !slices.Contains(e.Seen, name) && !slices.Contains(e.Unseen, name) {
			e.Unseen = append(e.Unseen, name)
		}
		distance := layout.Distance(subject.After.Position(), fact.After.Position())
		if fact.Serial == subject.Serial || step == c.From || e.Nearest != nil && distance >= e.Nearest.Distance {
			continue
		}
		e.Nearest = &Neighbour{Body: name, Step: step, Distance: distance}
		if seen := seenAt(c, fact.Serial, step); seen != nil {
			e.Nearest.Misplaced = new(layout.Distance(*seen, fact.After.Position()))
		}
	}
}

// fits reports whether an episode is safe to store and to read under a schema.
func (e *Episode) fits(schema *layout.Schema) bool {
	if e.Collection < 0 || e.Collection >= len(schema.Collections) || len(e.Moments) == 0 || e.Bot < 0 || e.Timestep <= 0 {
		return false
	}
	c := schema.Collections[e.Collection]
	is := func(values []float64, size int) bool {
		return len(values) == size && layout.Vector(values).NonFinite() < 0
	}
	for _, m := range e.Moments {
		unknown := m.True == nil && m.Applied == nil && m.Written == nil
		known := is(m.True, c.Width()) && is(m.Applied, len(c.Fields)) && (m.Written == nil || is(m.Written, c.Width()))
		if !is(m.Predicted, c.Width()) || !is(m.Meant, len(c.Fields)) || !unknown && !known || m.Sent != nil && !is(m.Sent, len(c.Fields)) {
			return false
		}
	}
	return is(e.Sent, len(c.Fields))
}

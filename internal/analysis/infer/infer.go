// Package infer finds why a body was mispredicted when the server gives no account
// of its steps. Two snapshots are the truth at both ends of a leg, and the client
// knows its inputs between them. Each hypothesis is stepped again, and the one
// that arrives where the server did is named. When two do, neither is.
//
// It has no clock, and does not know whether a case came from a bot or a trace.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// Finding is the cause of one misprediction.
type Finding struct {
	Cause cause.Kind
	// Parts make up a mixed cause.
	Parts []cause.Kind
	Field string
	// Message says what the server did. For timestep and server-side, [Culprits] ends it with the Amount, if there is one.
	Message string
	Amount  float64
	// Bot and Step say whose misprediction it was, and when.
	Bot  int
	Step int64
	// Control is set if a fresh world does not repeat the client. Its truth is the client's account.
	Control *evidence.Proof
}

// Examine finds the cause of a bot's case. Its error is the fault of a world that could not go on.
func Examine(g *game.Game, host engine.Host, c *evidence.Case) (Finding, error) {
	if proof, err := control(g, host, c); proof.Cause == cause.HiddenState || proof.Cause == cause.PerFrame || err != nil {
		return Finding{Cause: proof.Cause, Control: proof, Bot: c.Bot, Step: c.Step}, err
	}
	return Explain(g, host, c)
}

// control runs a diagnosis with the client's account in place of the server's. It can
// then show only one thing: that a fresh world does not repeat the client's own steps.
func control(g *game.Game, host engine.Host, c *evidence.Case) (*evidence.Proof, error) {
	subject, truth := &c.Bodies[c.Subject], &evidence.Truth{From: c.From}
	for at, vector := range subject.Vectors {
		fact := evidence.Fact{Serial: subject.Serial, Collection: subject.Collection, ID: subject.ID, After: vector, Applied: subject.Rows[at]}
		truth.Steps = append(truth.Steps, []evidence.Fact{fact})
	}
	return diagnose.Examine(g, host, c, func(request evidence.Request) (*evidence.Truth, error) {
		if request.Nearest > 0 {
			return nil, errors.ErrUnsupported
		}
		return truth, nil
	})
}

// Explain is Examine for a client whose steps cannot be repeated. The subject needs no vectors or rows.
func Explain(g *game.Game, host engine.Host, c *evidence.Case) (Finding, error) {
	finding := Finding{Cause: cause.Unexamined}
	var err error
	if q := open(g, host, c); q != nil {
		finding = q.explain()
		q.Close()
		err = cmp.Or(q.fault, host.Collect())
	}
	finding.Bot, finding.Step = c.Bot, c.Step
	return finding, err
}

// inquiry is the work on one case.
type inquiry struct {
	*evidence.Case
	game    *game.Game
	subject *evidence.Body
	layout.Tolerance
	// grids has, for each binding, the multiple that the server rounds it to, or 0.
	grids []float64
	// first is the sighting at which the two sides last agreed.
	first int
	scene
}

// open returns nil for a case that holds no leg.
func open(g *game.Game, host engine.Host, c *evidence.Case) *inquiry {
	if c.Past == nil {
		return nil
	}
	q := &inquiry{Case: c, game: g, subject: &c.Bodies[c.Subject]}
	q.Tolerance = g.Layout.Collections[q.subject.Collection].Tolerance(g.Cohorts[g.CohortOf(c.Bot)].Tuning.Epsilon, c.Timestep)
	q.first = slices.IndexFunc(c.Past.Sightings, func(s evidence.Sighting) bool { return s.Step >= c.From })
	if q.first = min(q.first, q.last()-1); q.first < 0 || q.leg(q.first, q.last()) == nil {
		return nil
	}
	q.findGrids()
	q.openScene(host)
	return q
}

// last is the sighting that was mispredicted.
func (q *inquiry) last() int { return len(q.Past.Sightings) - 1 }

// fit is a hypothesis that reproduces the server.
type fit struct {
	Finding
	// lasting says that it reproduces the earlier legs too, where the shared step does not.
	lasting bool
}

func (q *inquiry) explain() Finding {
	whole := q.leg(q.first, q.last())
	l := q.faultyLeg(whole)
	if l == nil {
		return q.withoutFault()
	}
	// Rounded state fits to the last bit, where a timestep is allowed the rounding as slack.
	fits := q.roundedState(l)
	if len(fits) == 0 {
		fits = q.otherTimestep(l)
	}
	if !slices.ContainsFunc(fits, func(f fit) bool { return f.lasting }) && q.roundingCovers(whole) {
		return q.roundedSnapshots()
	}
	searched := true
	if q.subject.Own {
		fits = append(fits, q.shiftedInputs(l)...)
	}
	if lasting := slices.DeleteFunc(slices.Clone(fits), func(f fit) bool { return !f.lasting }); len(lasting) > 0 {
		return name(lasting)
	}
	if q.subject.Own {
		var edits []fit
		edits, searched = q.editedInputs(l)
		fits = append(fits, edits...)
	}
	placed, touched := q.otherBodies(l)
	if fits = append(fits, placed...); len(fits) == 0 {
		fits = q.unsentVelocity(l)
	}
	switch {
	case len(fits) > 0:
		return name(fits)
	case touched:
		return Finding{Cause: cause.Unknown, Message: "another body was near enough to matter, and two snapshots do not show how it moved"}
	case !q.subject.Own && (q.Owned || q.game.Scenario.Server.Acknowledges()):
		return Finding{Cause: cause.Unknown, Message: "the body does not move by this client's inputs, so its steps are not known"}
	case !searched:
		return Finding{Cause: cause.Unknown, Message: "too many inputs lay between two snapshots to try each"}
	case q.roundingMayAddUp(l):
		return Finding{Cause: cause.Unknown, Message: "the error is no more than rounding could add up to, and the snapshots so far do not show how the server rounds"}
	}
	return q.leftOver(l)
}

// faultyLeg returns the leg that the shared step misses by most, or nil if it misses none.
// An error that grows too slowly to show between two snapshots needs the whole span.
func (q *inquiry) faultyLeg(whole *leg) *leg {
	legs := []*leg{whole}
	for at := q.first; at < q.last() && q.first+1 < q.last(); at++ {
		legs = append(legs, q.leg(at, at+1))
	}
	q.runPlain(legs)
	worst, most := whole, 2.0
	for _, l := range legs[1:] {
		if miss := q.miss(l, l.plain); miss > most {
			worst, most = l, miss
		}
	}
	if worst == whole && q.fits(whole, whole.plain) && !q.rounds() {
		return nil
	}
	return worst
}

// withoutFault is for a span that the shared step reproduces to the last bits.
func (q *inquiry) withoutFault() Finding {
	if !q.Whole {
		return Finding{Cause: cause.Unexamined}
	}
	field := q.wrongField()
	if end := q.Past.Sightings[q.last()]; !q.fits(q.leg(q.first, q.last()), end.Predicted) {
		return Finding{Cause: cause.HiddenState, Field: field, Message: "from the server's state, the shared step gives the server's " + field + " and not the client's"}
	}
	return Finding{Cause: cause.Precision, Field: field, Message: field + " differs only in its last bits"}
}

// wrongField is the first that was mispredicted.
func (q *inquiry) wrongField() string {
	end := q.Past.Sightings[q.last()]
	wrong := q.Compare(end.Predicted, end.Row).Fields
	at := slices.IndexFunc(q.Bindings, func(b layout.Binding) bool { return wrong>>b.Field&1 == 1 })
	return q.Fields[q.Bindings[max(at, 0)].Field].Name
}

// name returns the first of some fits, if they agree on the cause.
func name(fits []fit) Finding {
	var causes []string
	for _, f := range fits {
		causes = append(causes, string(f.Cause))
	}
	slices.Sort(causes)
	if causes = slices.Compact(causes); len(causes) == 1 {
		return fits[0].Finding
	}
	last := len(causes) - 1
	return Finding{Cause: cause.Unknown, Message: fmt.Sprintf("%s and %s fit equally well", strings.Join(causes[:last], ", "), causes[last])}
}

package analyze

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"simulate.example/simulate/internal/analysis/infer"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// inFlightSteps is how long after a correction a client's first predictions may still be wrong from it.
const inFlightSteps = 60

// follower predicts one body in the world with the client's inputs, and rebases when the client would.
// That shows the corrections which first predictions hide, and gives each its evidence.
type follower struct {
	*model
	analysis *analysis
	track    *track
	world    engine.World
	body     evidence.Body
	// ahead are the client's lines whose inputs are not in the past yet.
	ahead []*line

	// vector is the prediction for step. It is nil before the first snapshot.
	vector layout.Vector
	step   int64
	// anchor is the last step at which it agreed with the server, and corrected that of the last correction.
	anchor, corrected int64
	// past has the server's lines, and ownPast the client's since the last correction.
	past, ownPast evidence.Past
}

func (a *analysis) follow(t *track, firsts, actual []*line) (*follower, error) {
	m := a.model
	for _, l := range actual {
		if field := m.lacking(l); field != "" {
			return nil, a.server.at(l.number, fmt.Errorf("%q is missing; with --world, each of the server's lines needs every field that a rebase restores", field))
		}
	}
	for _, l := range firsts {
		if l.intents == nil && len(m.Intents) > 0 {
			return nil, a.client.at(l.number, fmt.Errorf("the input is missing; with --world, each step needs an input that has %s", strings.Join(m.Intents, ", ")))
		}
		if l.intents == nil {
			l.intents = make([]float64, len(m.game.Layout.Input))
		}
	}
	return &follower{
		model: m, analysis: a, track: t, ahead: firsts, corrected: math.MinInt64 / 2,
		body:  evidence.Body{Collection: m.Index, ID: firsts[0].body, Own: true},
		world: m.host.Open(engine.Options{Side: world.Client, QueryCap: m.game.Scenario.Server.QueryCap}),
	}, nil
}

func (f *follower) close() { f.world.Close() }

// judge takes the next pair, and the corrections that the traces show there. It returns the true ones, and their causes.
func (f *follower) judge(p *pair, found []correction) ([]correction, []infer.Finding, error) {
	row := f.row(p.server, nil)
	followed, err := f.advance(p.step(), row)
	if err != nil {
		return nil, nil, err
	}
	if !followed {
		f.analysis.rough = f.analysis.rough || f.track.log == nil && p.wrong()
		f.past.Sightings = nil
		f.past.AddSighting(p.step(), row, f.NewVector(row))
		f.rebase(row)
		return found, nil, nil
	}
	f.past.AddSighting(p.step(), row, f.vector)
	difference := f.Compare(f.vector, row)
	held := p.client
	if log := f.track.log; log != nil {
		held = log.held[p.step()]
	} else {
		found = f.recount(p, found, difference.Fields != 0)
	}
	if len(found) > 0 {
		held = found[0].client
	}
	ownRow := f.row(held, p.server)
	f.ownPast.AddSighting(p.step(), ownRow, f.NewVector(ownRow))

	var findings []infer.Finding
	if len(found) > 0 {
		finding, err := f.explain(found[0], held)
		if err != nil {
			return nil, nil, err
		}
		findings, f.findings, f.corrected = append(findings, finding), append(f.findings, finding), p.step()
		row = f.row(found[len(found)-1].server, nil)
	}
	if len(found) > 0 || difference.Fields != 0 || f.track.log != nil && f.track.log.rebased[p.step()] {
		f.rebase(row)
	} else if difference.Exact {
		f.anchor = p.step()
	}
	return found, findings, nil
}

// advance predicts up to a step. It reports false if there is no state to start from, or an input is missing.
func (f *follower) advance(step int64, row []float64) (followed bool, err error) {
	for ; len(f.ahead) > 0 && f.ahead[0].step <= step+1; f.ahead = f.ahead[1:] {
		f.past.AddInput(f.ahead[0].step, f.ahead[0].intents)
	}
	from := f.step
	if f.step = step; f.vector == nil {
		f.body.Created, f.vector = row, f.NewVector(row)
		f.world.Create(0, f.Collection, f.body.ID, row)
		return false, nil
	}
	if f.past.Input(from+1) == nil || f.past.Input(step) == nil {
		return false, nil
	}
	steered := slices.Clone(row)
	for next := from + 1; next <= step; next++ {
		f.Steer(f.past.Input(next), steered)
		f.world.SetRow(0, steered)
		f.world.Step(next, float64(f.game.Timestep))
	}
	f.world.Read(0, f.vector)
	if err := f.host.Collect(); err != nil {
		return false, err
	}
	return true, engine.CheckFinite(step, f.Collection, f.body.ID, f.vector)
}

func (f *follower) rebase(row []float64) {
	f.Lay(row, f.vector)
	f.world.Write(0, f.vector)
	f.anchor, f.ownPast.Sightings = f.step, nil
	f.ownPast.AddSighting(f.step, row, f.vector)
	if seen := f.past.Sightings; !slices.Equal(seen[len(seen)-1].Row, row) {
		// The server went on without a new input, and the next leg starts from there.
		f.past.Sightings = nil
		f.past.AddSighting(f.step, row, f.vector)
	}
}

// recount is for a client that logs no corrections. Where none is on its way, its
// first prediction is the one that it judges, and the world is held to that.
func (f *follower) recount(p *pair, begun []correction, wrong bool) []correction {
	if inFlight := p.step()-f.corrected <= inFlightSteps; !inFlight && wrong != p.wrong() {
		f.analysis.rough = true
		return begun
	}
	if !wrong {
		return nil
	}
	f.analysis.recounted = true
	held := *p.server
	held.values = slices.Clone(held.values)
	row := f.row(p.server, nil)
	for i, b := range f.Bindings {
		if b.Gap(f.vector, row, 1) != 0 {
			held.values[f.columns[i]] = f.vector[b.Entry]
		}
	}
	predicted := f.analysis.judge.compare(&held, p.server)
	return []correction{{predicted, predicted.Distance}}
}

func (f *follower) explain(c correction, held *line) (infer.Finding, error) {
	row, ownRow := f.row(c.server, nil), f.row(held, c.server)
	unknown := func(message string) (infer.Finding, error) {
		return infer.Finding{Cause: cause.Unknown, Message: message}, nil
	}
	switch {
	case !slices.Equal(row, f.past.Sightings[len(f.past.Sightings)-1].Row):
		return unknown("the server changed the body while it waited for the next input")
	case f.Compare(f.NewVector(ownRow), row).Fields == 0:
		return unknown("no field that the world steps was past epsilon")
	case f.repeats(ownRow, row):
		return f.infer(f.past, f.anchor, row)
	}
	// The client is not the world, so it is the client that needs explaining.
	own := f.past
	own.Sightings = f.ownPast.Sightings
	finding, err := f.infer(own, own.Sightings[0].Step, ownRow)
	if finding.Cause != cause.Timestep && err == nil {
		return unknown("the world does not repeat what the client predicted")
	}
	finding.Message = strings.Replace(finding.Message, "server", "client", 1)
	return finding, err
}

// repeats reports whether the world gives what the client held, beside how far that is from the server's row.
func (f *follower) repeats(own, server []float64) bool {
	ownVector := f.NewVector(own)
	for i, b := range f.Bindings {
		allowed := max(f.Limits[i], b.LastBits(own[b.Field]))
		if wrongBy := math.Abs(b.Gap(ownVector, server, f.RotationSign(ownVector, server))); wrongBy > allowed {
			allowed = wrongBy / 4
		}
		if math.Abs(b.Gap(f.vector, own, f.RotationSign(f.vector, own))) > allowed {
			return false
		}
	}
	return true
}

func (f *follower) infer(past evidence.Past, anchor int64, row []float64) (infer.Finding, error) {
	from := max(anchor, f.step-evidence.MaxSpan)
	finding, err := infer.Explain(f.game, f.host, &evidence.Case{
		From: from, Step: f.step, Whole: from == anchor, Timestep: float64(f.game.Timestep), Row: row, Bodies: []evidence.Body{f.body}, Past: &past,
	})
	finding.Bot = f.track.number
	return finding, err
}

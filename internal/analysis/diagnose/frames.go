package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

const (
	// oddFrame is a frame's length in steps, chosen so that a step which takes it for its own dt shows.
	oddFrame = 1.5
	// longestFrame, in seconds, bounds the search for the frame that a side ran.
	longestFrame = 10
)

// unrepeatable is the cause where a fresh world does not repeat what one side did. Neither
// side's frames are on record, so it is per-frame if some frames make the world repeat it.
func (e *exam) unrepeatable(otherwise cause.Kind) cause.Kind {
	if e.fault != nil || slices.Equal(e.restep(frames), e.Control) {
		return otherwise
	}
	p := e.findProbe()
	if p == nil {
		return otherwise
	}
	defer e.collect()
	for _, side := range []world.Side{world.Server, world.Client} {
		if m := p.fitFrames(side); m != nil {
			e.Narrowed = p.trial(m, fmt.Sprintf("update run as on the %s, ahead of step %d", side, p.step))
			return cause.PerFrame
		}
	}
	return otherwise
}

// fitFrames returns the miss that is left if a side's step is repeated after some frames, and not without.
func (p *probe) fitFrames(side world.Side) miss {
	after := func(seconds ...float64) miss {
		s := p.begin(side, engine.Options{})
		for _, frame := range seconds {
			s.Update(min(max(frame, 1e-6), longestFrame))
		}
		return p.finish(side, s)()
	}
	if p.fits(after()) {
		return nil
	}
	dt := float64(p.game.Timestep)
	if _, m := p.solve(dt, 2*dt, func(frame float64) miss { return after(frame) }); p.fits(m) {
		return m
	}
	for count := 2; count <= 4; count++ {
		if m := after(slices.Repeat([]float64{dt / float64(count)}, count)...); p.fits(m) {
			return m
		}
	}
	return nil
}

// trial tells of an attempt at the step that fitted.
func (p *probe) trial(m miss, with string) *evidence.Trial {
	at, _ := p.worstGap(p.gaps)
	gap := max(m[at], -m[at]) * cmp.Or(p.tolerance.Limits[at], layout.DefaultEpsilon)
	return &evidence.Trial{Swaps: []string{with}, Step: p.step, Field: p.fieldName(at), Gap: gap, Vanished: true}
}

// updated is what one frame makes of the subject.
func (e *exam) updated(vector layout.Vector) layout.Vector {
	s, result := e.open(0, engine.Options{}), make(layout.Vector, len(vector))
	s.place(e.From + 1)
	s.Write(e.Case.Subject, vector)
	s.Update(float64(e.game.Timestep))
	s.Read(e.Case.Subject, result)
	s.Close()
	e.collect()
	return result
}

// nameUpdatedField names the declared field that update changes, if it changes one.
func (e *exam) nameUpdatedField() {
	for _, step := range []int64{e.From, e.Case.Step - 1, (e.From + e.Case.Step) / 2} {
		before := e.fact(step, e.subject.Serial).After
		after := e.updated(before)
		for _, b := range e.tolerance.Bindings {
			if b.Round(before[b.Entry]) != b.Round(after[b.Entry]) {
				culprit := e.subjectsCulprit(e.tolerance.Fields[b.Field].Name)
				culprit.Hook = "update"
				e.blame(culprit, "update changes %s of %s, and a replay does not run update", culprit.Field, culprit.Body)
				return
			}
		}
	}
}

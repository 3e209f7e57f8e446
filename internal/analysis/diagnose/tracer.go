package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/world"
)

// A Tracer's work is counted and not timed, so that a virtual run repeats. A unit is about 10 µs in Node.
const (
	trialWork = 20
	maxWork   = 2_000_000
	// maxWaste bounds the surveys that find nothing, and the cases that nothing explains.
	maxWaste = 200_000
	// A world may fail on values that it never held together. Its host is then started again, so many times.
	maxRestarts = 3
	// remembered is how many fits are kept for each side.
	remembered = 8
)

// Tracer finds the variables behind proofs of hidden state. Neither side's variables are on
// record, so it looks for values with which a fresh world repeats the client's step, and
// then for the fewest variables that must change for it to repeat the server's.
//
// What fitted one case is tried first on the next. Close it after use.
type Tracer struct {
	Game *game.Game

	host        engine.Host
	work, waste int
	restarts    int
	// size is how many variables the world has, once that is known.
	size int
	// fitted has the latest first, and ownSlot for the subject's slot.
	fitted map[world.Side][][]engine.Change
	// suspect is the only variable that a step was seen to depend on, where no value of it fitted.
	suspect []engine.Change
	// sampled are a few of the states that play leads to, by the collection of the subject, which has ownSlot.
	sampled map[int][][]engine.Change
	// blamed are the variables that have been a culprit.
	blamed []string
	// hasSolver says that data which no variable shows has been seen to move a result.
	hasSolver bool
	// updated says for each variable's name whether update changes it.
	updated map[string]bool
}

const ownSlot = engine.NoBody - 1

// Close ends the Tracer's host.
func (t *Tracer) Close() {
	if t.host != nil {
		_ = t.host.Close() // its faults are of our own making
		t.host = nil
	}
}

// Trace gives a proof the culprit that [Examine] left out, unless the Tracer has done all the work
// that it may. Hidden-state may turn into per-frame. Its error is the fault of a world that is not repeatable.
func (t *Tracer) Trace(ctx context.Context, proof *evidence.Proof) (err error) {
	switch {
	case proof.Cause != cause.OtherBody && len(t.fitted) == 0 && t.suspect == nil && (!proof.Beneath && t.waste > maxWaste || t.restarts > maxRestarts):
		proof.Culprit = untraced(proof.Cause)
		return nil
	case t.work > maxWork || t.restarts > maxRestarts, proof.Uses != nil && proof.Retimed == nil:
		return nil
	case t.host == nil:
		if t.host, err = t.Game.StartHost(); err != nil {
			return err
		}
	}
	var e *exam
	err = engine.WatchHost(ctx, t.host, func(func()) error {
		e = resume(t.Game, t.host, proof)
		if e.Cause == cause.OtherBody {
			e.nameOtherBody()
			return e.fault
		}
		return t.trace(e)
	})
	failure, failed := errors.AsType[*fault.Fault](err)
	switch {
	case err == nil:
		proof.Cause, proof.Culprit, proof.Narrowed, proof.Held = e.Cause, e.Culprit, e.Narrowed, e.Held
		return nil
	case !failed || failure.Kind != fault.Crash && failure.Kind != fault.Hang && failure.Kind != fault.NonFinite:
		return err
	case failure.Kind == fault.Hang:
		t.restarts, t.host = maxRestarts+1, nil // the work may still be running
	default:
		t.restarts++
		t.Close()
	}
	if proof.Cause != cause.OtherBody {
		proof.Culprit = untraced(proof.Cause)
	}
	return nil
}

func (t *Tracer) trace(e *exam) error {
	if e.Beneath && e.Cause == cause.HiddenState && t.traceBeneath(e) {
		return e.fault
	}
	before, wasted := t.work, t.waste
	t.work += 2 * (trialWork + e.Case.Steps()*len(e.Case.Bodies))
	if p := e.findProbe(); p != nil && (t.size > 0 || t.inspects()) {
		s := &search{Tracer: t, probe: p}
		if s.name(); p.fault != nil {
			return p.fault
		}
		e.Cause, e.Culprit, e.Narrowed, e.Held = p.Cause, p.Culprit, p.Narrowed, p.Held
	}
	requireRepeatable := func() {
		t.work += e.requireRepeatableLater() * (trialWork + e.Case.Steps()*len(e.Case.Bodies))
	}
	if e.Culprit != nil {
		// Among so many trials, a step that draws at random would fit some variable by luck.
		if !slices.Contains(t.blamed, e.Culprit.Variable) {
			t.blamed = append(t.blamed, e.Culprit.Variable)
			requireRepeatable()
		}
		return e.fault
	}
	if e.Cause == cause.HiddenState && t.waste <= maxWaste {
		requireRepeatable()
	}
	e.Culprit, t.waste = untraced(e.Cause), wasted+t.work-before
	return e.fault
}

func untraced(kind cause.Kind) *cause.Culprit {
	if kind == cause.PerFrame {
		return &cause.Culprit{Cause: kind, Hook: "update", Message: "update changes something that a step reads, and a replay does not run update"}
	}
	return &cause.Culprit{Cause: kind, Message: "no variable was found; the state may lie in an engine's own objects, or in code whose variables cannot be listed"}
}

func (t *Tracer) inspects() bool {
	w := t.host.Open(engine.Options{Side: world.Client, Inspect: true})
	defer w.Close()
	_, ok := w.(engine.Inspector)
	return ok
}

// name sets the probe's culprit, if it finds one.
func (s *search) name() {
	client, fitted := s.fit(world.Client, nil)
	var server []engine.Change
	if fitted {
		server, _ = s.fit(world.Server, client)
	}
	blamed, side := server, world.Server
	if len(server) == 0 {
		blamed, side = client, world.Client
	}
	doubt := ""
	if len(blamed) > 0 {
		m := s.missWith(side, slices.Concat(client, server))
		if !s.fits(m) {
			return
		}
		s.Narrowed = s.trial(m, fmt.Sprintf("only %s as on the %s, in step %d", namesOf(blamed), side, s.step))
	} else if blamed = s.withSlot(s.suspect, ownSlot, s.Case.Subject); len(blamed) > 0 && s.differs(world.Client, nil, blamed) {
		client, doubt = blamed, "; no value of it was found that repeats the step, but no other variable bears on it"
	} else {
		return
	}
	s.Held = &evidence.Held{Step: s.step, Client: s.settings(client), Server: s.settings(server)}
	if len(server) > 0 {
		s.Held.Server = s.settings(slices.Concat(client, server))
	}
	culprit, what := cause.Culprit{}, namesOf(blamed)
	if slices.ContainsFunc(blamed[0].Set, func(v engine.Variable) bool { return v.Slot == s.Case.Subject }) {
		culprit = s.subjectsCulprit("")
		what += " of " + culprit.Body
	}
	culprit.Variable = blamed[0].Name
	if s.isUpdated(culprit.Variable, client, slices.Concat(client, server)) {
		s.Cause, culprit.Hook = cause.PerFrame, "update"
		s.blame(culprit, "update changes %s, which a step reads, and a replay does not run update%s", what, doubt)
	} else if s.Cause == cause.HiddenState {
		s.blame(culprit, "a step reads %s, which a rebase does not restore%s", what, doubt)
	}
}

func namesOf(changes []engine.Change) string {
	var names []string
	for _, change := range changes {
		if len(names) < maxNeeded && !slices.Contains(names, change.Name) {
			names = append(names, change.Name)
		}
	}
	return strings.Join(names, " and ")
}

// maxHeld bounds the variables that an episode keeps.
const maxHeld = 256

func (s *search) settings(changes []engine.Change) (settings []evidence.Setting) {
	for _, v := range variablesOf(changes) {
		if (v.Slot == s.Case.Subject || v.Slot == engine.NoBody) && len(settings) < maxHeld && len(v.Path)+len(v.Value) < 1000 {
			settings = append(settings, evidence.Setting{OfBody: v.Slot != engine.NoBody, Path: v.Path, Value: v.Value})
		}
	}
	return settings
}

// isUpdated reports whether a frame changes a variable, from any of some states.
func (s *search) isUpdated(name string, states ...[]engine.Change) bool {
	updated, known := s.updated[name]
	for i := 0; i < len(states) && !known && !updated; i++ {
		w := s.beginWith(world.Client, states[i])
		var before, after []engine.Variable
		w.variables(&before)
		w.Update(oddFrame * float64(s.game.Timestep))
		w.variables(&after)
		w.Close()
		s.collect()
		updated = slices.ContainsFunc(engine.Changes(before, after), func(c engine.Change) bool {
			return engine.Within(c.Name, name) || engine.Within(name, c.Name)
		})
	}
	if s.updated == nil {
		s.updated = map[string]bool{}
	}
	s.updated[name] = updated
	return updated
}

package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// When the server acknowledges inputs, a case counts inputs and the truth counts the server's
// steps, and the two need not pair off. So the client's steps are first run again as the server
// ran them: some left out, and some twice. What error that leaves is examined as any other.

// unevenTrials are the ways in which a server can fail to give each input one step, with the name of each one's trial.
var unevenTrials = map[cause.Kind]string{
	cause.DroppedInput:  "no step for the inputs that the server dropped",
	cause.RepeatedInput: "the steps that the server ran with no new input",
	cause.OtherBody:     "as many steps as the server gave this body",
}

func examineAcknowledged(g *game.Game, host engine.Host, c *evidence.Case, fetch Fetch) (*evidence.Proof, error) {
	unexamined := &evidence.Proof{Case: c, From: c.From, Cause: cause.Unexamined}
	truth, err := fetch(Request(c, 0))
	if err != nil {
		return unexamined, nil
	}
	t := earliestTimeline(g.Layout, c, truth)
	if t == nil {
		return unexamined, nil
	}
	renumbered := func(request evidence.Request) (*evidence.Truth, error) {
		if request.Nearest > 0 {
			wider, err := fetch(Request(c, request.Nearest))
			if err != nil {
				return nil, err
			}
			widened := newTimeline(g.Layout, c, wider, t.from)
			if widened == nil {
				return nil, errForgotten
			}
			t = widened
		}
		return t.byMove(), nil
	}
	var proof *evidence.Proof
	if kinds := t.kinds(); len(kinds) == 0 {
		proof, err = examine(g, host, t.retime(nil), renumbered)
	} else {
		proof, err = t.examineUneven(g, host, kinds, renumbered)
		proof.Case, proof.From, proof.Offset, proof.Truth, proof.Uses = c, t.from, 0, t.byInput(), t.uses()
	}
	proof.ServerFrom, proof.ServerStep = c.ServerSteps[t.from-c.From], c.ServerSteps[c.Steps()]
	return proof, err
}

// examineUneven is for a span in which the subject did not get one step for each input.
func (t *timeline) examineUneven(g *game.Game, host engine.Host, kinds []cause.Kind, fetch Fetch) (*evidence.Proof, error) {
	e := newExam(g, host, t.retime(nil), fetch)
	e.Truth = &evidence.Truth{}
	proved := func(kind cause.Kind, parts []cause.Kind) (*evidence.Proof, error) {
		if e.Cause, e.Parts = kind, parts; e.fault != nil {
			e.Cause, e.Parts = cause.Unexamined, nil
		}
		e.Culprit = plainCulprit(e.Cause, e.Parts)
		return &e.Proof, e.fault
	}
	if !e.control() {
		return proved(cause.HiddenState, nil)
	}
	retimed := t.retime(kinds)
	result, vanished := e.tryRetimed(retimed, kinds)
	if vanished || e.fault == nil && e.tolerance.Compare(result, e.Case.Row).Fields == 0 {
		return proved(mix(t.blame(e.needed(t, kinds, result))))
	}
	if e.fault != nil || retimed.Steps() == 0 {
		return proved(cause.Unknown, nil)
	}
	retimed.Bodies[retimed.Subject].Vectors[retimed.Steps()] = result
	rest, err := examine(g, host, retimed, fetch)
	if err != nil {
		return rest, err
	}
	rest.Retimed = new(*rest)
	named := rest.Cause != cause.Unknown && rest.Cause != cause.Unexamined
	// A drop and a repeat of the same input cancel out, and are then no part of the cause.
	if named && e.tolerance.Compare(result, e.rowOf(e.Case.Predicted())).Fields != 0 {
		parts := rest.Parts
		if parts == nil {
			parts = []cause.Kind{rest.Cause}
		}
		rest.Cause, rest.Parts = mix(slices.Concat(t.blame(e.needed(t, kinds, result)), parts))
		rest.Culprit, rest.Narrowed = plainCulprit(rest.Cause, rest.Parts), nil
	}
	if len(rest.Trials) > 0 {
		rest.Trials = append(e.Trials, rest.Trials[1:]...) // its control was the retimed trial
	}
	return rest, e.fault
}

// tryRetimed runs the client's steps as the server ran them, in some respects, and reports whether the error vanishes.
func (e *exam) tryRetimed(retimed *evidence.Case, kinds []cause.Kind) (result layout.Vector, vanished bool) {
	if result = retimed.Bodies[retimed.Subject].Vectors[0]; retimed.Steps() > 0 {
		trial := newExam(e.game, e.host, retimed, nil)
		trial.Truth, trial.fault = e.Truth, e.fault
		result = trial.restep(0)
		e.fault = trial.fault
	}
	vanished = e.judge(0, result, e.Case.Row)
	trial := &e.Trials[len(e.Trials)-1]
	for _, kind := range kinds {
		trial.Swaps = append(trial.Swaps, unevenTrials[kind])
	}
	return result, vanished
}

// needed returns the one of some kinds that alone gives a result, or else all of them.
func (e *exam) needed(t *timeline, kinds []cause.Kind, result layout.Vector) []cause.Kind {
	for i := 0; i < len(kinds) && len(kinds) > 1; i++ {
		alone, _ := e.tryRetimed(t.retime(kinds[i:i+1]), kinds[i:i+1])
		if e.tolerance.Compare(alone, e.rowOf(result)).Fields == 0 {
			return kinds[i : i+1]
		}
	}
	return kinds
}

// blame puts uneven inputs down to the bot, if it was itself late with one.
func (t *timeline) blame(kinds []cause.Kind) []cause.Kind {
	if slices.Contains(t.SentLate[t.from-t.From:], true) {
		return []cause.Kind{cause.BotLag}
	}
	return kinds
}

// mix names some causes that are all needed.
func mix(parts []cause.Kind) (cause.Kind, []cause.Kind) {
	var distinct []cause.Kind
	for _, part := range parts {
		if !slices.Contains(distinct, part) {
			distinct = append(distinct, part)
		}
	}
	if len(distinct) == 1 {
		return distinct[0], nil
	}
	return cause.Mixed, distinct
}

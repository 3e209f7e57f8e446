// Package diagnose proves why a body was mispredicted. It runs the client's steps
// again in a scratch world, swaps in one truth from the server at a time, and
// names the swap under which the error vanishes. Then it narrows that swap to the
// culprit. It never guesses from an error's shape.
//
// It has no clock, and does not know where cases or truth come from.
package diagnose

import (
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
)

// Fetch asks the server for the truth. If it fails, the case is unexamined.
type Fetch func(evidence.Request) (*evidence.Truth, error)

// circles are how many neighbours are fetched, in turn. Most errors come from the very nearest.
var circles = []int{4, 24, evidence.MaxNearest}

type exam struct {
	evidence.Proof
	game      *game.Game
	host      engine.Host
	fetch     Fetch
	subject   *evidence.Body
	tolerance layout.Tolerance
	// gaps is the error to be explained, for each of the subject's bindings.
	gaps []float64
	// always is swapped into every trial.
	always swaps
	// proved is the swaps that name the cause.
	proved swaps
	focus
	// truncated says that a query hit the cap in some trial.
	truncated bool
	culled    bool // some trial left out the proxies that were out of range
	lost      bool // the server could not be asked
	// saves says that the world can be saved, and beneath is set while trials start from saves.
	saves   bool
	beneath *beneath
	fault   error
	// born, if set, is the exam of a row that the last step makes. Trials are judged by that row.
	born *exam
}

// Examine proves the cause of one case, and names its culprit where that is quick.
// Its error is the fault of a world that could not go on.
func Examine(g *game.Game, host engine.Host, c *evidence.Case, fetch Fetch) (*evidence.Proof, error) {
	if c.ServerSteps != nil {
		return examineAcknowledged(g, host, c, fetch)
	}
	if c.OfSpawn() {
		return examineSpawn(g, host, c, fetch)
	}
	return examine(g, host, c, fetch)
}

func newExam(g *game.Game, host engine.Host, c *evidence.Case, fetch Fetch) *exam {
	e := &exam{Proof: evidence.Proof{Case: c, From: c.From}, game: g, host: host, fetch: fetch, subject: &c.Bodies[c.Subject]}
	epsilon := g.Cohorts[g.CohortOf(c.Bot)].Tuning.Epsilon
	e.tolerance = g.Layout.Collections[e.subject.Collection].Tolerance(epsilon, c.Timestep)
	e.gaps = e.gapsOf(c.Predicted(), c.Row)
	return e
}

func examine(g *game.Game, host engine.Host, c *evidence.Case, fetch Fetch) (*evidence.Proof, error) {
	e := newExam(g, host, c, fetch)
	defer e.leaveBeneath()
	if e.Cause = e.prove(); !e.lost && e.fault == nil {
		e.nameCulprit()
	}
	if e.lost || e.fault != nil {
		e.Cause, e.Parts, e.Culprit = cause.Unexamined, nil, nil
	}
	return &e.Proof, e.fault
}

func (e *exam) prove() cause.Kind {
	if !e.learn(0) || !e.align() {
		return cause.Unexamined
	}
	if !e.control() {
		return e.proveBeneath()
	}
	if e.startsInDrift() && !e.spanHoldsError() {
		return cause.Unexamined
	}
	// With a stale body, the unrounded start would pass off the solver's earlier errors as rounding.
	if e.saves && e.anyStale() && e.solverMatters() {
		return e.proveBeneath()
	}
	for _, swap := range ownSwaps {
		if e.changes(swap) && e.try(swap) {
			return e.causeOf(swap)
		}
	}
	if e.solverMatters() {
		return e.proveBeneath()
	}
	// Only now are other bodies worth fetching: a few, and if need be all.
	for _, nearest := range circles {
		if e.truncated && nearest < evidence.MaxNearest {
			continue
		}
		if !e.learn(nearest) {
			return cause.Unexamined
		}
		if kind, proved := e.proveAmongOthers(); proved {
			return kind
		}
		if e.Truth.Everyone {
			break
		}
	}
	// No truth that the client could have had helps. If a fresh server cannot
	// repeat the steps either, the real one held something that no row shows.
	if e.Truth.Everyone && !e.try(everything) {
		return e.unrepeatable(cause.HiddenState)
	}
	return e.unrepeatable(cause.Unknown)
}

func (e *exam) proveAmongOthers() (kind cause.Kind, proved bool) {
	byOthers := e.changes(others) && e.try(others)
	var all swaps
	for _, swap := range append(slices.Clone(ownSwaps), others) {
		if e.changes(swap) {
			all |= swap
		}
	}
	// The server kept hits of its own choosing, so no client could match what it
	// really did. The proof is that the two sides agree once neither has a cap.
	var agreeUncapped func(swaps) bool
	if e.truncated {
		server := e.rowOf(e.restep(everything | uncapped))
		agreeUncapped = func(set swaps) bool { return e.judge(set|uncapped, e.restep(set|uncapped|e.always), server) }
	}
	switch {
	case agreeUncapped != nil && agreeUncapped(0):
		return cause.QueryCap, true
	case byOthers:
		return cause.OtherBody, true
	case len(all.each()) > 1 && e.try(all):
		return e.causeOf(minimal(all, e.try)), true
	case agreeUncapped != nil && all != 0 && agreeUncapped(all):
		return e.causeOf(minimal(all, agreeUncapped) | uncapped), true
	case e.try(serverSide):
		return cause.ServerOnly, true
	case all != 0 && e.try(all|serverSide):
		return e.causeOf(minimal(all|serverSide, e.try)), true
	}
	return "", false
}

// minimal drops each swap without which the error still vanishes.
func minimal(set swaps, vanishes func(swaps) bool) swaps {
	for _, swap := range slices.Backward(set.each()) {
		if rest := set &^ swap; rest != 0 && vanishes(rest) {
			set = rest
		}
	}
	return set
}

// causeOf names a set of swaps that are all needed.
func (e *exam) causeOf(set swaps) cause.Kind {
	var parts []cause.Kind
	e.proved = set
	for _, swap := range set.each() {
		kind := swapFacts[swap].cause
		if swap == inputs && e.sentLate() {
			kind = cause.BotLag
		}
		parts = append(parts, kind)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	e.Parts = parts
	return cause.Mixed
}

// control reports whether the client's own account reproduces what it predicted.
func (e *exam) control() bool {
	result := e.restep(0)
	e.Control = result
	reproduced := e.judge(0, result, e.rowOf(e.Case.Predicted()))
	if !reproduced {
		e.requireRepeatable(result)
	} else if e.culled && (e.Case.Step+int64(e.Case.Bot))%rangeCheckShare == 0 {
		e.requireRange(result)
	}
	return reproduced
}

// rangeCheckShare is how many cases there are to each that tests a world's ProxyRange.
// One that is too short spoils contact after contact, so a few are enough.
const rangeCheckShare = 7

// requireRange ends a run whose bots mispredict for want of a proxy that a real client would have.
func (e *exam) requireRange(culled layout.Vector) {
	if e.tolerance.Compare(e.restep(everyProxy), e.rowOf(culled)).Fields == 0 {
		return
	}
	if e.requireRepeatable(culled); e.fault == nil {
		body := engine.BodyName(e.tolerance.Name, e.subject.ID)
		e.fault = &fault.Fault{
			Kind: fault.Crash, Step: e.Case.Step, Body: body,
			Message: fmt.Sprintf("%s moves differently without the proxies beyond the world's ProxyRange; raise it, or remove the method if the order of bodies matters", body),
		}
	}
}

func (e *exam) startsInDrift() bool { return !e.Case.Whole || e.From > e.Case.From }

// spanHoldsError is for a case that starts after the two sides had begun to
// part. The older drift was under epsilon, so trials start from the truth and
// explain the error that grew since, without which there was no misprediction.
func (e *exam) spanHoldsError() bool {
	grown := e.gapsOf(e.restep(unrounded|unmapped), e.Case.Row)
	for i, gap := range e.gaps {
		if gap <= e.tolerance.Limits[i] {
			continue
		}
		if grown[i] < gap/100 {
			return false
		}
		// What is left may be under the limit, and is still to be explained.
		e.tolerance.Limits[i] = min(e.tolerance.Limits[i], grown[i]/2)
	}
	e.gaps, e.always = grown, unrounded|unmapped
	return true
}

// try reports whether the error vanishes under some swaps.
func (e *exam) try(set swaps) bool {
	if e.born != nil {
		return e.born.judge(set, e.remake(set), e.born.Case.Row)
	}
	result := e.restep(set | e.always)
	// The control vouches only for the client's build.
	if set.has(serverSide) {
		e.requireRepeats(set|e.always, result)
	}
	return e.judge(set, result, e.Case.Row)
}

func (e *exam) judge(set swaps, result layout.Vector, wanted []float64) bool {
	gaps := e.gapsOf(result, wanted)
	stays := func(i int) bool {
		if limit := e.tolerance.Limits[i]; e.gaps[i] <= limit {
			return !(gaps[i] <= limit)
		}
		return !(gaps[i] < e.gaps[i]/10)
	}
	shown, _ := e.worstGap(e.gaps)
	for i := range gaps {
		if stays(i) && !stays(shown) {
			shown = i
		}
	}
	trial := evidence.Trial{
		Swaps: set.names(), Left: finite(e.tolerance.Compare(result, wanted).Distance),
		Field: e.fieldName(shown), Gap: finite(gaps[shown]), Vanished: e.fault == nil && !stays(shown),
	}
	e.Trials = append(e.Trials, trial)
	return trial.Vanished
}

// finite keeps a size within what JSON can hold.
func finite(size float64) float64 {
	if math.IsNaN(size - size) {
		return math.MaxFloat64
	}
	return size
}

func (e *exam) fieldName(binding int) string {
	return e.tolerance.Fields[e.tolerance.Bindings[binding].Field].Name
}

// worstGap returns the binding that is furthest past its limit, and by how many times.
func (e *exam) worstGap(gaps []float64) (binding int, excess float64) {
	for i, gap := range gaps {
		if times := finite(gap) / max(e.tolerance.Limits[i], 1e-30); times > excess {
			binding, excess = i, times
		}
	}
	return binding, excess
}

func (e *exam) gapsOf(vector layout.Vector, row []float64) []float64 {
	sign := e.tolerance.RotationSign(vector, row)
	gaps := make([]float64, len(e.tolerance.Bindings))
	for i, b := range e.tolerance.Bindings {
		gaps[i] = math.Abs(b.Gap(vector, row, sign))
	}
	return gaps
}

// rowOf is the subject's row as the wire would carry a vector.
func (e *exam) rowOf(vector layout.Vector) []float64 {
	row := slices.Clone(e.Case.Row)
	e.tolerance.Sync(vector, row)
	return row
}

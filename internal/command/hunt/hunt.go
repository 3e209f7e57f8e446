// Package hunt searches a game for the faults that random play does not reach. It plays rooms,
// keeps the inputs that led to something new, plays on from there, and has the check try each
// play. A state is only ever reached by playing to it, so every finding can happen in a game.
//
// It knows nothing of networks, or of how a trial works.
package hunt

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
)

// Options say how long to search. One of Time and Steps is set.
type Options struct {
	Time time.Duration
	// Steps gives the same result on any number of workers.
	Steps int64
	// Workers is how many rooms are played at once. 0 is one for each core.
	Workers int
	// Known are warnings that have been reported already, and are not looked for.
	Known []report.Finding
	// Progress, if set, hears of what is covered after each play, and Shrinking that the search has found something.
	Progress  func(steps int64, places int)
	Shrinking func(steps int)
}

// Result is what a hunt covered, and what it found.
type Result struct {
	Covered  report.Hunt
	Findings []report.Finding
	Notes    []string
	// Trail leads to the findings, or is nil if there are none.
	Trail *Trail
}

// Run hunts until the first finding. When it is interrupted it returns what it has, with the context's error.
func Run(ctx context.Context, g *game.Game, options Options) (*Result, error) {
	for _, f := range options.Known {
		g = allowing(g, append(slices.Clone(g.Scenario.Check.Allow), check.Allowing(f)))
	}
	s := newSearch(g)
	found, err := s.run(ctx, options, cmp.Or(options.Workers, runtime.GOMAXPROCS(0)))
	result := &Result{Covered: s.covered.figures(s.archive), Notes: s.covered.notes(g)}
	if found == nil {
		return result, err
	}
	if options.Shrinking != nil {
		options.Shrinking(found.trail.Steps)
	}
	result.Findings, result.Trail = found.findings[:1], &found.trail
	err = result.confirm(ctx, g)
	result.Trail.Kind = result.Findings[0].Kind
	return result, err
}

// confirm shrinks the trail, and takes the findings from the very test that replay runs.
func (r *Result) confirm(ctx context.Context, g *game.Game) error {
	shrunk, err := shrink(ctx, g, *r.Trail, r.Findings[0])
	if err != nil {
		return err
	}
	for _, trail := range []*Trail{&shrunk, r.Trail} {
		findings, err := examine(ctx, g, *trail)
		if err != nil {
			return err
		}
		if len(findings) > 0 {
			r.Findings, r.Trail = findings, trail
			return nil
		}
	}
	r.Notes = append(r.Notes, "The hunt's finding did not come again from the same inputs, so it depends on chance or on earlier builds, and a replay may pass.")
	return nil
}

// allowing is the game with another check.allow.
func allowing(g *game.Game, allow []string) *game.Game {
	other, scenario := *g, *g.Scenario
	scenario.Check.Allow, other.Scenario = allow, &scenario
	return &other
}

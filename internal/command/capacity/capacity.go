// Package capacity searches for the most bots that a server holds, by trials on
// fresh servers. It knows nothing of how one trial is run.
package capacity

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// firstTrial is the bots that a search starts with, unless its range excludes that.
const firstTrial = 32

// Options bound a search.
type Options struct {
	// Min and Max are in bots.
	Min, Max int
	// Stall is injected once at the capacity, to time the recovery. 0 skips that.
	Stall time.Duration
	// Run is how each trial is run.
	Run run.Options
	// Done, if set, is told of each trial.
	Done func(report.Trial)
}

// Search is one search. Report may be called while Run is.
type Search struct {
	game    *game.Game
	options Options
	// unit is the bots in one room, or 1. The bracket counts in these.
	unit    int
	bracket *bracket
	// held and failed are the last such trial at each count of units.
	held, failed map[int]*trial
	playTrial    func(ctx context.Context, bots int) (*report.Report, error)

	mutex   sync.Mutex
	session *run.Session
	trials  []report.Trial
}

// New prepares a search.
func New(g *game.Game, options Options) (*Search, error) {
	unit := max(1, g.Scenario.Server.RoomSize)
	least, most := (options.Min+unit-1)/unit, options.Max/unit
	if options.Min < 1 || options.Min > options.Max {
		return nil, fmt.Errorf("--min is %d and --max is %d; --min must be at least 1, and no more than --max", options.Min, options.Max)
	}
	if least > most {
		return nil, fmt.Errorf("the search adds whole rooms of %d bots, and no multiple of that lies between --min and --max; widen the range", unit)
	}
	s := &Search{
		game: g, options: options, unit: unit, bracket: newBracket(least, most, firstTrial/unit),
		held: map[int]*trial{}, failed: map[int]*trial{},
	}
	s.playTrial = func(ctx context.Context, bots int) (*report.Report, error) {
		return s.play(ctx, bots, s.options.Run, func(*scenarios.Scenario) {})
	}
	return s, nil
}

// Run returns the report of the trial at the capacity, with what the search found.
func (s *Search) Run(ctx context.Context) (*report.Report, error) {
	for units := s.bracket.next(); units != 0; units = s.bracket.next() {
		t, err := s.try(ctx, units*s.unit)
		if err != nil {
			return nil, err
		}
		if t.fatal() {
			return s.cutShort(t.Report), nil
		}
		if s.bracket.record(units, t.held()); t.held() {
			s.held[units] = t
		} else if t.limit != machine || s.failed[units] == nil {
			s.failed[units] = t
		}
	}
	low, high := s.bracket.ends()
	if low == 0 {
		rep := s.failed[high].Report
		rep.Capacity = s.found()
		rep.Reasons = slices.Insert(rep.Reasons, 0, "even the smallest trial, with "+figure.Plural(high*s.unit, "bot")+", did not pass")
		if rep.Capacity.AtLeast {
			rep.Verdict = report.Inconclusive
		}
		return rep, nil
	}
	rep := s.held[low].Report
	rep.Capacity = s.found()
	if s.options.Stall == 0 {
		return rep, nil
	}
	stalled, recovery, err := s.tryStall(ctx, low*s.unit)
	if err != nil {
		return nil, err
	}
	if stalled.Verdict == report.Interrupted || stalled.Verdict == report.WorldFault || stalled.Verdict == report.Unreachable {
		stalled.Capacity = rep.Capacity
		return stalled, nil
	}
	rep.Capacity.Stall = recovery
	return rep, nil
}

// cutShort is the report of a trial that ended the search, with the floor that was known by then.
func (s *Search) cutShort(rep *report.Report) *report.Report {
	if low, _ := s.bracket.ends(); low > 0 {
		rep.Capacity = s.found()
		rep.Capacity.AtLeast, rep.Capacity.FailsAt, rep.Capacity.LimitedBy = true, nil, ""
	}
	return rep
}

// found is what the trials so far show.
func (s *Search) found() *report.Capacity {
	low, high := s.bracket.ends()
	c := &report.Capacity{Bots: low * s.unit, LimitedBy: "max", AtLeast: true, Trials: slices.Clone(s.trials)}
	if s.game.Scenario.Server.RoomSize > 0 {
		c.Rooms = &low
	}
	if low > 0 {
		c.PerPlayer, c.Stage = s.held[low].perPlayer(), s.held[low].busiestStage()
	}
	if high == 0 {
		return c
	}
	// The server is blamed only if it never failed at the boundary for want of a generator.
	c.LimitedBy = s.failed[high].limit
	if slices.ContainsFunc(s.trials, func(t report.Trial) bool { return t.Bots == high*s.unit && t.LimitedBy == generator }) {
		c.LimitedBy = generator
		return c
	}
	if c.LimitedBy == machine {
		return c
	}
	c.FailsAt, c.AtLeast, c.Stage = new(high*s.unit), false, s.failed[high].busiestStage()
	return c
}

// Report returns the running trial's figures, and the trials before it.
func (s *Search) Report() *report.Report {
	s.mutex.Lock()
	session, trials := s.session, slices.Clone(s.trials)
	s.mutex.Unlock()
	if session == nil {
		return nil
	}
	rep := session.Report()
	rep.Capacity = &report.Capacity{Trials: trials, AtLeast: true}
	for _, t := range trials {
		if t.Verdict == report.Pass {
			rep.Capacity.Bots = max(rep.Capacity.Bots, t.Bots)
		}
	}
	return rep
}

// Package run carries out a run. Two drivers move the same cores: the live one
// on the wall clock and real QUIC, and the virtual one on a seeded, modelled link.
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"simulate.example/simulate/internal/check"
	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/record"
	"simulate.example/simulate/report"
)

// Options say how a game is run.
type Options struct {
	Virtual bool
	// Server is the server to use. If it is nil, a live run starts one as a child process.
	Server *Target
	// Shard is the share of the bots to run. The zero value is all of them.
	Shard Shard
	// Checked is the result of an earlier check of the same world, to save another.
	Checked *report.Check
	// Workers is how many goroutines run bots. 0 chooses by the cores and the bots.
	Workers int
	// EachTick, if set, is shown the server's ticks in order, on one goroutine.
	EachTick func(*measure.Tick)
	// Log receives what an embedded server prints.
	Log io.Writer
	// Journal, if set, is given the server's steps.
	Journal Journal
	// Examine, if set, limits diagnosis to the mispredictions that it accepts.
	Examine func(bot int, step int64) bool

	rig rig
}

// Session is one run. Its other methods may be called while Run is.
type Session struct {
	game     *game.Game
	options  Options
	recorder *record.Recorder
	cases    *caseload
	// byHand carries what a person asks for to the driver.
	byHand chan cue

	mutex sync.Mutex
	// now is the run's clock. It is nil until the bots start.
	now           func() time.Duration
	checked       *report.Check
	changedByHand bool
	// amend holds what the driver adds to each report.
	amend []func(*report.Report)
}

// New prepares a run.
func New(g *game.Game, options Options) *Session {
	first, end := options.Shard.span(g.Scenario.Bots)
	if options.Workers == 0 {
		options.Workers = chooseWorkers(g, end-first, options)
	}
	recorder := record.New(g, record.Options{
		Virtual: options.Virtual, Bots: end - first, Workers: options.Workers, Shard: options.Shard.Index, Shards: options.Shard.Count,
	})
	cases := newCaseload(g, recorder, options.Virtual)
	cases.only = options.Examine
	return &Session{
		game: g, options: options, recorder: recorder, checked: options.Checked,
		cases: cases, byHand: make(chan cue, 64),
	}
}

// Virtual runs a game in virtual time.
func Virtual(ctx context.Context, g *game.Game, options Options) (*report.Report, error) {
	options.Virtual = true
	return New(g, options).Run(ctx)
}

// Run checks the world, plays, and judges. A cancelled context, a faulty world
// and a lost server all give a report; the error is for a run that could not be set up.
func (s *Session) Run(ctx context.Context) (*report.Report, error) {
	started := time.Now()
	err := s.check(ctx)
	if err == nil && !slices.ContainsFunc(s.checked.Findings, func(f report.Finding) bool { return f.Stops }) {
		if s.options.Virtual {
			err = s.runVirtual(ctx)
		} else {
			err = s.runLive(ctx)
		}
	}
	var outcome record.Outcome
	fault, faulty := errors.AsType[*engine.Fault](err)
	lost, unreachable := errors.AsType[*unreachableError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		outcome.Interrupted = true
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return nil, err // neither the world's doing nor the server's
	case faulty:
		outcome.Fault = fault
	case unreachable:
		outcome.Unreachable = lost
	default:
		return nil, err
	}
	now, _ := s.clock()
	s.recorder.End(now)
	rep := s.report(now)
	rep.Started = started.UTC().Truncate(time.Second)
	record.Judge(rep, outcome)
	return rep, nil
}

func (s *Session) check(ctx context.Context) error {
	if s.checked != nil {
		return nil
	}
	checked, err := check.Run(ctx, s.game, check.Options{Quick: true})
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.checked = &checked
	return err
}

// Report returns the figures so far.
func (s *Session) Report() *report.Report {
	now, started := s.clock()
	rep := s.report(now)
	if !started {
		rep.Progress.Phase = report.Checking
	}
	return rep
}

func (s *Session) report(now time.Duration) *report.Report {
	rep := s.recorder.Report(now)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	rep.Check, rep.ChangedByHand = s.checked, s.changedByHand
	for _, amend := range s.amend {
		amend(rep)
	}
	return rep
}

// AddBots adds bots to the run, or removes the newest.
func (s *Session) AddBots(count int) { s.ask(cue{join: max(0, count), leave: max(0, -count)}) }

// Stall makes one server tick take this long.
func (s *Session) Stall(length time.Duration) { s.ask(cue{stall: length}) }

func (s *Session) ask(c cue) {
	select {
	case s.byHand <- c:
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.changedByHand = true
	default:
	}
}

func (s *Session) clock() (now time.Duration, started bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.now == nil {
		return 0, false
	}
	return s.now(), true
}

func (s *Session) startClock(now func() time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.now = now
}

func (s *Session) amendReports(amend func(*report.Report)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.amend = append(s.amend, amend)
}

// addTick takes the account of a tick that began at a time on the run's clock.
func (s *Session) addTick(at time.Duration, tick *measure.Tick) {
	s.recorder.AddTick(at, tick)
	if s.options.EachTick != nil {
		s.options.EachTick(tick)
	}
}

// doubt makes the run inconclusive, for a reason that no figure shows.
func (s *Session) doubt(format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	s.amendReports(func(rep *report.Report) {
		if !slices.Contains(rep.Validity.Doubts, reason) {
			rep.Validity.Doubts = append(rep.Validity.Doubts, reason)
		}
	})
}

// starve is doubt, where the fault is the generator's. No failed threshold outranks it.
func (s *Session) starve(format string, args ...any) {
	s.doubt(format, args...)
	s.amendReports(func(rep *report.Report) { rep.Validity.Starved = true })
}

// unreachableError is a server that refused us, could not be reached, or was lost.
type unreachableError struct{ error }

func (e *unreachableError) Unwrap() error { return e.error }

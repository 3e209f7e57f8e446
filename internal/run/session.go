// Package run carries out a run. Two drivers move the same cores: the live one
// on the wall clock and real QUIC, and the virtual one on a seeded, modelled link.
package run

import (
	"context"
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/run/sample"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
)

// Options say how a game is run.
type Options struct {
	Virtual bool
	// Server is what a live run plays against. Nil is an embedded server whose printing is discarded.
	Server target.Target
	// Shard is the share of the bots to run. The zero value is all of them.
	Shard Shard
	// Checked is the result of an earlier check of the same world, to save another.
	Checked *report.Check
	// Workers is how many goroutines run bots. 0 chooses by the cores and the bots.
	Workers int
	// EachTick, if set, is shown the server's ticks in order, on one goroutine.
	EachTick func(*measure.Tick)
	// Journal, if set, is given the server's steps.
	Journal target.JournalWriter
	// Examine, if set, limits diagnosis to the mispredictions that it accepts.
	Examine func(bot int, step int64) bool

	rig rig
}

// Session is one run. Its other methods may be called while Run is.
type Session struct {
	game     *game.Game
	options  Options
	recorder *collect.Recorder
	cases    *sample.Sampler
	// byHand carries what a person asks for to the driver.
	byHand chan action

	mutex sync.Mutex
	// now is the run's clock. It is nil until the bots start.
	now           func() time.Duration
	checked       *report.Check
	changedByHand bool
}

// New prepares a run.
func New(g *game.Game, options Options) *Session {
	first, end := options.Shard.span(g.Scenario.Bots)
	if options.Server == nil {
		options.Server = target.Embedded{}
	}
	if options.Workers == 0 {
		options.Workers = chooseWorkers(g, end-first, options)
	}
	recorder := collect.New(g, collect.Options{
		Virtual: options.Virtual, Bots: end - first, Workers: options.Workers, Shard: options.Shard.Index, Shards: options.Shard.Count,
		EachTick: options.EachTick,
	})
	if options.Virtual && g.Scenario.Adapter.String() != "" {
		recorder.Note("A virtual run plays against simulate's own server, so the scenario's adapter and your server were not used.")
	}
	if note := foreignSpeed(g); note != "" && !options.Virtual && options.Server.Lacks(target.Truth) == "" {
		recorder.Note(note)
	}
	return &Session{
		game: g, options: options, recorder: recorder, checked: options.Checked,
		cases: sample.New(g, recorder, options.Virtual, options.Examine), byHand: make(chan action, 64),
	}
}

// foreignSpeed warns that our server runs a game's code at another speed than the team's will.
func foreignSpeed(g *game.Game) (note string) {
	switch w := g.Scenario.World; {
	case w.Wasm != "":
		return "The server ran the world as WebAssembly, where a solver takes about three times as long as in native code. " +
			"So the tick's cost reads high, and a capacity low. To measure those, build the world as a program and name it in world.exec."
	case w.Lua != "" || g.Scripts != nil:
		return "The server ran Lua on gopher-lua, so the tick's cost and a capacity are not those of another Lua engine."
	}
	return ""
}

// Virtual runs a game in virtual time.
func Virtual(ctx context.Context, g *game.Game, options Options) (*report.Report, error) {
	options.Virtual = true
	return New(g, options).Run(ctx)
}

// Run checks the world, plays, and judges. A cancelled context, a faulty world
// and a lost server all give a report; the error is for a run that could not be set up.
func (s *Session) Run(ctx context.Context) (*report.Report, error) {
	if err := s.game.CheckLinks(); err != nil {
		return nil, err
	}
	started := time.Now()
	err := s.check(ctx)
	if err == nil && !slices.ContainsFunc(s.checked.Findings, func(f report.Finding) bool { return f.Stops }) {
		if s.options.Virtual {
			err = s.runVirtual(ctx)
		} else {
			err = s.runLive(ctx)
		}
	}
	var outcome verdict.Outcome
	fault, faulty := errors.AsType[*fault.Fault](err)
	lost, unreachable := errors.AsType[*target.UnreachableError](err)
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
	verdict.Judge(rep, outcome)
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
	rep, overflows := s.recorder.Report(now), s.recorder.Overflows()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	rep.Check, rep.ChangedByHand = check.WithOverflows(s.game, s.checked, overflows), s.changedByHand
	return rep
}

// Worst returns the proofs of the longest mispredictions of each cause, longest first.
func (s *Session) Worst() []*evidence.Proof { return s.cases.Worst() }

// AddBots adds bots to the run, or removes the newest.
func (s *Session) AddBots(count int) { s.ask(action{join: max(0, count), leave: max(0, -count)}) }

// Stall makes one server tick take this long.
func (s *Session) Stall(length time.Duration) { s.ask(action{command: wire.Command{Stall: length}}) }

func (s *Session) ask(c action) {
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

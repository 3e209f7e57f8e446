package hunt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/report"
)

// The size of a play. The trials hold every body at every step, which bounds the product of the two.
const (
	mostPlayers   = 8
	mostSteps     = 36_000
	mostBodySteps = 1 << 20
)

// worker plays rooms and tries them, one at a time, on a host that it replaces after a fault.
type worker struct {
	ctx    context.Context
	game   *game.Game
	host   engine.Host
	beat   func()
	screen *check.Screen
	// traces says that the host is to tell which code ran, and loaded is what ran as it started.
	traces bool
	loaded []engine.Branch
}

// do runs work, and turns a world that cannot go on into a finding.
func (w *worker) do(work func() ([]report.Finding, error)) ([]report.Finding, error) {
	fresh := w.host == nil
	if fresh {
		host, err := w.game.StartHost()
		if err != nil {
			return nil, err
		}
		w.host, w.screen = host, &check.Screen{}
	}
	found := make(chan []report.Finding, 1)
	watched := func(beat func()) error {
		if w.beat = beat; fresh && w.traces {
			w.startTracing()
		}
		findings, err := work()
		found <- findings
		return err
	}
	var err error
	if w.host.PID() != 0 {
		err = watched(func() {}) // another process has its own watchdog
	} else {
		err = engine.Watch(w.ctx, engine.Patience, watched)
	}
	var findings []report.Finding
	if failure, ok := errors.AsType[*fault.Fault](err); ok {
		findings, err = []report.Finding{check.FromFault(failure)}, nil
	} else if err == nil {
		findings = <-found
	}
	if err == nil && w.host.Collect() != nil {
		w.close()
	}
	return findings, err
}

func (w *worker) close() {
	if w.host != nil {
		w.screen.Close()
		_ = w.host.Close() // any fault has come through a step
		w.host = nil
	}
}

// startTracing opens a room once, so that no play is credited with code that runs only as a process starts.
func (w *worker) startTracing() {
	w.branches()
	if p, err := w.open(nil); err == nil {
		p.room.Close()
	}
	w.loaded = w.branches()
}

// branches returns the code that has run since it was last called, where the language lets us see it.
func (w *worker) branches() []engine.Branch {
	if tracer, ok := w.host.(engine.Tracer); ok {
		return tracer.Branches()
	}
	return nil
}

// play is one room, with a tick for each step.
type play struct {
	*worker
	room    *room.Room
	journal journal.Writer
	players []int
	inputs  [mostPlayers][]float64
	step    int
	// account sums all the ticks.
	account measure.Tick
}

func (w *worker) open(players []int) (*play, error) {
	p := &play{worker: w, players: players}
	var err error
	if p.room, err = room.New(room.Config{Game: w.game, Host: w.host, Journal: p.journal.Room(0)}); err != nil {
		return nil, err
	}
	for _, player := range players {
		p.room.Join(player)
		p.inputs[player] = make([]float64, len(w.game.Layout.Input))
	}
	return p, nil
}

func (p *play) set(c Change) {
	for i, field := range p.game.Layout.Input {
		if field.Name == c.Intent {
			p.inputs[c.Player][i] = c.Value
		}
	}
}

// follow plays to the end of a step. The changes are in order, and may start before the present.
func (p *play) follow(changes []Change, last int) error {
	next, _ := slices.BinarySearchFunc(changes, p.step+1, func(c Change, step int) int { return c.Step - step })
	for p.step < last {
		for ; next < len(changes) && changes[next].Step == p.step+1; next++ {
			p.set(changes[next])
		}
		if err := p.tick(); err != nil {
			return err
		}
	}
	return nil
}

// tick runs the stages in the server's order. A room keeps its first fault, and every later stage returns it.
func (p *play) tick() error {
	r, dt := p.room, float64(p.game.Timestep)
	p.step++
	p.beat()
	_, _, _, _, _ = r.Update(dt), r.DefaultSystems(dt), r.Joins(), r.Deaths(), r.PushSettings()
	for _, player := range p.players {
		r.SetInput(player, p.inputs[player])
	}
	_, _, _, _, _ = r.PhysicsUpdate(), r.PhysicsSystems(), r.Simulate(), r.Transforms(), r.ClearEvents()
	err := r.Tail()
	if r.Account(&p.account); err == nil && len(p.account.Failures) > 0 {
		failed := p.account.Failures[0]
		err = &fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf("the room's callback %s failed: %s", failed.System, failed.Message), Location: failed.Location}
	}
	if failure, ok := errors.AsType[*fault.Fault](err); ok {
		failure.Step = int64(p.step)
	}
	if err != nil {
		return err
	}
	return p.ctx.Err()
}

// finish closes the room, and returns what it did and the clamped values that are not allowed.
func (p *play) finish(from int) (check.Play, []report.Finding) {
	played := check.Play{Journal: slices.Clone(p.journal.Take()), From: from}
	p.room.Close()
	return played, disallowed(check.FromOverflows(p.game, p.account.Overflows))
}

// playOut plays a whole trail, and hands it to try unless the play itself shows a fault.
func (w *worker) playOut(t Trail, try func(check.Play) ([]report.Finding, error)) ([]report.Finding, error) {
	return w.do(func() ([]report.Finding, error) {
		p, err := w.open(t.Players)
		if err != nil {
			return nil, err
		}
		err = p.follow(t.Inputs, t.Steps)
		played, clamped := p.finish(t.From)
		if err != nil || len(clamped) > 0 {
			return clamped, err
		}
		return try(played)
	})
}

func (w *worker) screenPlay(played check.Play) ([]report.Finding, error) {
	return w.screen.Try(w.ctx, w.game, w.host, w.beat, played)
}

// examine plays a trail in new processes, and says all that the check can of it.
func examine(ctx context.Context, g *game.Game, t Trail) ([]report.Finding, error) {
	w := &worker{ctx: ctx, game: g}
	defer w.close()
	var played check.Play
	findings, err := w.playOut(t, func(p check.Play) ([]report.Finding, error) {
		played = p
		return nil, nil
	})
	if err != nil || len(findings) > 0 {
		return findings, err
	}
	checked, err := check.Examine(ctx, g, played)
	return disallowed(checked.Findings), err
}

func disallowed(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Allowed })
}

package target

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game"
)

// Adapter is a team's own protocol.
type Adapter struct {
	Name string
	Dial adapter.Dial
	// Start, in place of Dial, starts a process that holds one run's connections.
	Start func(context.Context, *game.Game) (AdapterProcess, error)

	// process is set once it has been started.
	process AdapterProcess
}

// AdapterProcess is an adapter that runs in another process.
type AdapterProcess interface {
	Dial(context.Context, adapter.Join) (adapter.Conn, error)
	PID() int
	// Watch returns when the process fails or ctx ends. Err says why it has failed, and is nil until it has.
	Watch(ctx context.Context) error
	Err() error
	// Notes are what it has noticed about the server so far.
	Notes() []string
	// Lag is how long it now takes to act on what it is sent.
	Lag() time.Duration
	// AwaitAnswer returns once it has acted on what it was sent, it has failed, or ctx ends.
	AwaitAnswer(ctx context.Context)
	Close()
}

// adapterConns is a run's connections through an adapter. They are all that shows whether its server is there.
type adapterConns struct {
	run    *Run
	remote Remote
	// ctx ends them all, and closing waits for that.
	ctx     context.Context
	end     context.CancelFunc
	closing sync.WaitGroup

	open       atomic.Int64
	traffic    traffic
	everJoined atomic.Bool
	// lost is why the run cannot go on, if no connection is open.
	lost atomic.Pointer[error]
}

func newAdapterConns(run *Run, remote Remote) *adapterConns {
	a := &adapterConns{run: run, remote: remote}
	run.Recorder.Amend(a.traffic.note)
	a.ctx, a.end = context.WithCancel(context.Background())
	return a
}

func (a *adapterConns) close() {
	a.end()
	a.closing.Wait()
}

func (a *adapterConns) join(ctx context.Context, bot int) (Conn, error) {
	made, err := a.remote.Adapter.Dial(ctx, adapter.Join{Server: a.remote.Address, Bot: bot, Timestep: float64(a.run.Game.Timestep)})
	if err != nil {
		// The other bots would each wait as long, a few at a time.
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && !a.everJoined.Load() {
			a.lost.Store(new(fmt.Errorf("no bot could join: %w", err)))
		}
		return nil, err
	}
	a.everJoined.Store(true)
	conn := startAdapterConn(a.ctx, a.run, bot, made, &a.traffic)
	a.open.Add(1)
	a.closing.Go(func() {
		if err := conn.wait(); a.open.Add(-1) == 0 && !errors.Is(err, context.Canceled) {
			a.lost.Store(new(fmt.Errorf("every bot's connection ended: %w", err)))
		}
	})
	return conn, nil
}

// adapterIsStuck reports whether a silence is the adapter's own, which its process will name.
func (a *adapterConns) adapterIsStuck() bool {
	process := a.remote.Adapter.process
	return process != nil && process.Lag() > lookEvery*silentLooks/2
}

// watch ends the run when every connection has. Without a probe to tell a slow server from a lost one, silence ends it too.
func (a *adapterConns) watch(ctx context.Context) error {
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	everHeard := false
	for silent := 0; silent < silentLooks; silent++ {
		select {
		case <-looks.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		open := a.open.Load()
		if lost := a.lost.Swap(nil); lost != nil && open == 0 {
			return Unreachable(*lost)
		}
		heard := a.traffic.heard.Swap(false)
		if everHeard = everHeard || heard; heard || open == 0 || a.remote.Probe != "" || a.adapterIsStuck() {
			silent = -1
		}
	}
	if !everHeard {
		return Unreachable(fmt.Errorf("the adapter gave no snapshot in the %v after bots joined: the server sends none, or the adapter does not pass them on", lookEvery*silentLooks))
	}
	return Unreachable(fmt.Errorf("the server was lost: no bot had a snapshot for %v", lookEvery*silentLooks))
}

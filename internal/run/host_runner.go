package run

import (
	"context"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
)

// hostRunner is a goroutine with a host of its own, which runs one job at a time under
// a watchdog. A world that hangs in a job fails it, and does not take the run's goroutine along.
type hostRunner struct {
	host    engine.Host
	jobs    chan func(beat func()) error
	results chan error
	ended   chan struct{}
	err     error // why it ended
	cancel  context.CancelFunc
}

func startHostRunner(ctx context.Context, g *game.Game) (*hostRunner, error) {
	host, err := g.StartHost()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &hostRunner{host: host, jobs: make(chan func(func()) error, 1), results: make(chan error, 1), ended: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(r.ended)
		r.err = engine.WatchHost(ctx, host, func(beat func()) error { return r.serve(ctx, beat) })
	}()
	return r, nil
}

func (r *hostRunner) serve(ctx context.Context, beat func()) error {
	idle := time.NewTicker(time.Second)
	defer idle.Stop()
	for {
		beat()
		select {
		case job := <-r.jobs:
			r.results <- job(beat)
		case <-idle.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// start begins a job. Call wait before the next.
func (r *hostRunner) start(job func(beat func()) error) { r.jobs <- job }

func (r *hostRunner) wait() error {
	select {
	case err := <-r.results:
		return err
	case <-r.ended:
		return r.err
	}
}

func (r *hostRunner) close() {
	r.cancel()
	<-r.ended
	_ = r.host.Close() // any fault has come through a job
}

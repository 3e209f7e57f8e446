package run

import (
	"context"
	"time"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/game"
)

// post is a goroutine with a host of its own, which runs one job at a time under
// a watchdog. A world that hangs in a job fails it, and does not take the run's goroutine along.
type post struct {
	host    engine.Host
	jobs    chan func(beat func()) error
	results chan error
	ended   chan struct{}
	err     error // why it ended
	cancel  context.CancelFunc
}

func startPost(ctx context.Context, g *game.Game) (*post, error) {
	host, err := g.StartHost()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &post{host: host, jobs: make(chan func(func()) error, 1), results: make(chan error, 1), ended: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(p.ended)
		p.err = engine.WatchHost(ctx, host, func(beat func()) error { return p.serve(ctx, beat) })
	}()
	return p, nil
}

func (p *post) serve(ctx context.Context, beat func()) error {
	idle := time.NewTicker(time.Second)
	defer idle.Stop()
	for {
		beat()
		select {
		case job := <-p.jobs:
			p.results <- job(beat)
		case <-idle.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// start begins a job. Call wait before the next.
func (p *post) start(job func(beat func()) error) { p.jobs <- job }

func (p *post) wait() error {
	select {
	case err := <-p.results:
		return err
	case <-p.ended:
		return p.err
	}
}

func (p *post) close() {
	p.cancel()
	<-p.ended
	_ = p.host.Close() // any fault has come through a job
}

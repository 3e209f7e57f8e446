package listener

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
)

// Probe serves observers alone, with the ticks of a loop that is not ours.
type Probe struct {
	*endpoint
	queryCap int
	pauses   *pauseMeter
	// paused is the collector's total when the tick began.
	paused time.Duration
}

// ListenProbe binds the address. With a query cap of 0 the loop reports no queries.
func ListenProbe(timestep pace.Timestep, queryCap int, options Options) (*Probe, error) {
	e, err := listen(options, nil, timestep)
	if err != nil {
		return nil, err
	}
	return &Probe{endpoint: e, queryCap: queryCap, pauses: newPauseMeter()}, nil
}

// Serve runs until ctx ends, which is no error.
func (p *Probe) Serve(ctx context.Context) error {
	defer p.listener.Close() //nolint:errcheck // nothing is left to lose
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return p.accept(running, group, p.attend) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (p *Probe) attend(ctx context.Context, c *client) {
	if c.hello.Role != wire.RoleObserver {
		c.refuse(ctx, wire.Welcome{Refused: "this is a probe, which takes no bots; give its address to --probe, and the game's to --server"})
		return
	}
	p.observers.join(c.conn)
	defer p.observers.leave(c.conn)
	p.inform(ctx, c, wire.Description{QueryCap: p.queryCap}, nil, func(ctx context.Context, _ *errgroup.Group) error {
		for {
			stream, err := c.conn.AcceptStream(ctx)
			if err != nil {
				return err
			}
			_ = stream.Close() // there is no journal and no truth
		}
	})
}

// Begin starts the account of a tick that was due at deadline.
func (p *Probe) Begin(tick *measure.Tick, deadline time.Time) {
	p.paused = p.pauses.total()
	tick.Start, tick.Late = p.now(), max(0, time.Since(deadline))
	p.observers.begin(measure.Tick{Step: tick.Step, Start: tick.Start, Late: tick.Late, Passes: 1})
}

// End finishes the account, and queues a copy for each observer.
func (p *Probe) End(tick *measure.Tick) {
	tick.Work = p.now() - tick.Start
	tick.Paused = min(tick.Work, p.pauses.total()-p.paused)
	p.observers.add(tick)
}

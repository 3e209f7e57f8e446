package listener

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/world"
)

// endpoint is what a server and a probe share: it listens, lets clients in, and reports to observers.
type endpoint struct {
	options  Options
	listener *quic.Listener
	// A client's schema and timestep must match these. A probe has no schema.
	schema   world.Schema
	timestep pace.Timestep
	// acknowledges says that a bot's inputs must name no step.
	acknowledges bool
	epoch        time.Time
	hostPID      int
	// hostPIDs lists all the processes of the worlds.
	hostPIDs func() []int

	seats     seats
	observers observers
	// strangers counts the connections that have yet to be let in.
	strangers atomic.Int64
}

func listen(options Options, schema world.Schema, timestep pace.Timestep) (*endpoint, error) {
	address, err := net.ResolveUDPAddr("udp", options.Address)
	if err != nil {
		return nil, fmt.Errorf("%w; write it as host:port, such as 127.0.0.1:7777", err)
	}
	if options.Token == "" && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is reachable from other machines, so it needs a token: set SIMULATE_TOKEN", options.Address)
	}
	listener, err := quic.Listen(address.String(), options.Identity)
	if err != nil {
		return nil, err
	}
	return &endpoint{options: options, listener: listener, schema: schema, timestep: timestep, epoch: time.Now(), hostPIDs: func() []int { return nil }}, nil
}

// Addr is the address that is listened at.
func (s *endpoint) Addr() net.Addr { return s.listener.Addr() }

func (s *endpoint) now() time.Duration { return time.Since(s.epoch) }

// accept has attend serve each client that is let in, until its connection ends.
func (s *endpoint) accept(ctx context.Context, group *errgroup.Group, attend func(context.Context, *client)) error {
	for {
		conn, err := s.listener.Accept(ctx)
		if err != nil {
			return err
		}
		group.Go(func() error {
			defer context.AfterFunc(ctx, func() { conn.Close("the server stopped") })()
			defer conn.Close("")
			if c := s.letIn(ctx, conn); c != nil {
				attend(ctx, c)
			}
			return nil
		})
	}
}

// Package serve puts the server core on the wall clock and on QUIC. It knows
// nothing of who its clients are: an embedded server is reached as a remote one is.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/quicnet"
	"simulate.example/simulate/server"
)

// Options say where a server listens and whom it lets in.
type Options struct {
	Address  string
	Identity quicnet.Identity
	// Token, if set, must be in every hello.
	Token string
	// AllowStalls lets observers inject stalls and wakes.
	AllowStalls bool
	// Patience is how long an observer may say nothing before it and its bots are
	// dropped, to make way for the next run. 0 waits for ever.
	Patience time.Duration
}

// Server is one listening server process.
type Server struct {
	game     *game.Game
	options  Options
	listener *quicnet.Listener
	epoch    time.Time
	hostPID  int

	// errands are run by the tick's goroutine, between ticks. It alone touches core and players.
	errands chan func()
	core    *server.Server
	players map[int]*player
	feed    *feed

	seats     seats
	observers observers
	// strangers counts the connections that have yet to be let in.
	strangers atomic.Int64
}

// Listen binds the address. Clients wait until Serve is called.
func Listen(g *game.Game, options Options) (*Server, error) {
	address, err := net.ResolveUDPAddr("udp", options.Address)
	if err != nil {
		return nil, fmt.Errorf("%w; write it as host:port, such as 127.0.0.1:7777", err)
	}
	if options.Token == "" && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is reachable from other machines, so it needs a token: set SIMULATE_TOKEN", options.Address)
	}
	listener, err := quicnet.Listen(address.String(), options.Identity)
	if err != nil {
		return nil, err
	}
	return &Server{game: g, options: options, listener: listener, errands: make(chan func(), 1024), players: map[int]*player{}}, nil
}

// Addr is the address that the server is bound to.
func (s *Server) Addr() net.Addr { return s.listener.Addr() }

// Serve runs until ctx ends, which is no error, or until the world fails.
func (s *Server) Serve(ctx context.Context) error {
	defer s.listener.Close() //nolint:errcheck // nothing is left to lose
	host, err := s.game.StartHost()
	if err != nil {
		return err
	}
	defer host.Close() //nolint:errcheck // any fault has come through the tick
	s.epoch, s.hostPID = time.Now(), host.PID()

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return s.accept(running, group) })
	group.Go(func() error {
		err := engine.WatchHost(running, host, func(beat func()) error { return s.loop(running, host, beat) })
		if fault, ok := errors.AsType[*engine.Fault](err); ok {
			s.observers.announce(running, fault)
		}
		return err
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Server) now() time.Duration { return time.Since(s.epoch) }

func (s *Server) accept(ctx context.Context, group *errgroup.Group) error {
	for {
		conn, err := s.listener.Accept(ctx)
		if err != nil {
			return err
		}
		group.Go(func() error {
			s.attend(ctx, conn)
			return nil
		})
	}
}

// ask has the tick's goroutine run an errand, and reports whether it did.
func (s *Server) ask(ctx context.Context, errand func()) bool {
	done := make(chan struct{})
	if !s.tell(ctx, func() { errand(); close(done) }) {
		return false
	}
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}

// tell queues an errand without waiting for it.
func (s *Server) tell(ctx context.Context, errand func()) bool {
	select {
	case s.errands <- errand:
		return true
	case <-ctx.Done():
		return false
	}
}

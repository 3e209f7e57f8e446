// Package listener puts the server core on the wall clock and on QUIC. It knows
// nothing of who its clients are: an embedded server is reached as a remote one is.
package listener

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/server/core"
	"simulate.example/simulate/world"
)

// Options say where a server listens and whom it lets in.
type Options struct {
	Address  string
	Identity quic.Identity
	// Token, if set, must be in every hello.
	Token string
	// AllowStalls lets observers inject stalls and wakes.
	AllowStalls bool
	// Patience is how long an observer may say nothing before it and its bots are
	// dropped, to make way for the next run. 0 waits for ever.
	Patience time.Duration
	// OneThread says that the server has one thread for its ticks and its packets.
	OneThread bool
}

// ForRemoteRuns returns the options of a server that outlives its runs. With no
// certificate and key files it has a throw-away identity.
func ForRemoteRuns(address, token, certFile, keyFile string, allowStalls bool) (options Options, err error) {
	options = Options{Address: cmp.Or(address, "127.0.0.1:0"), Token: strings.TrimSpace(token), AllowStalls: allowStalls, Patience: 10 * time.Second}
	if certFile == "" && keyFile == "" {
		options.Identity, err = quic.NewIdentity()
	} else {
		options.Identity, err = quic.LoadIdentity(certFile, keyFile)
	}
	return options, err
}

// Server is one listening server process.
type Server struct {
	*endpoint
	game *game.Game
	host engine.Host

	// errands are run by the tick's goroutine, between ticks. It alone touches core and players.
	errands chan func()
	core    *core.Server
	players map[int]*player
	feed    *feed
}

// Listen binds the address and starts the world's host, which may give a [*fault.Fault].
// Clients wait until Serve is called.
func Listen(g *game.Game, options Options) (*Server, error) {
	e, err := listen(options, g.Layout.Source, g.Timestep)
	if err != nil {
		return nil, err
	}
	e.acknowledges = g.Scenario.Server.Acknowledges()
	host, err := g.StartHost()
	if err == nil {
		if err = host.Collect(); err != nil {
			_ = host.Close() // it has failed already
		}
	}
	if err != nil {
		return nil, errors.Join(err, e.listener.Close())
	}
	e.hostPIDs = func() []int { return engine.PIDs(host) }
	if e.hostPID = slices.Max(e.hostPIDs()); e.hostPID != 0 {
		// A world in another process can take seconds to load, which the first player's tick should not pay.
		engine.Rehearse(host, world.Server, float64(g.Timestep))
	}
	return &Server{endpoint: e, game: g, host: host, errands: make(chan func(), 1024), players: map[int]*player{}}, nil
}

// Serve runs until ctx ends, which is no error, or until the world fails.
func (s *Server) Serve(ctx context.Context) error {
	defer s.listener.Close() //nolint:errcheck // nothing is left to lose
	defer s.host.Close()     //nolint:errcheck // any fault has come through the tick
	s.epoch = time.Now()

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return s.accept(running, group, s.attend) })
	group.Go(func() error {
		err := engine.WatchHost(running, s.host, func(beat func()) error { return s.loop(running, beat) })
		if fault, ok := errors.AsType[*fault.Fault](err); ok {
			s.observers.announce(running, fault)
		}
		return err
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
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

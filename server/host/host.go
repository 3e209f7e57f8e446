// Package host puts simulate's server side into a program of your own. A [Server]
// runs a Go world in our loop; a [Probe] reports on a loop of yours.
//
// It links no dashboard and no bundler.
package host

import (
	"context"
	"fmt"
	"net"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Options say where to listen and whom to let in.
type Options struct {
	// Address is a UDP host:port. Empty picks a free port on loopback.
	Address string
	// Token must equal the run's SIMULATE_TOKEN. It is required to listen beyond loopback.
	Token string
	// CertFile and KeyFile are PEM files. Without them a throw-away certificate is
	// made, which a run trusts by its fingerprint.
	CertFile, KeyFile string
	// AllowStalls lets runs inject stalls and wakes into a [Server].
	AllowStalls bool
}

func (o Options) resolve() (listener.Options, error) {
	return listener.ForRemoteRuns(o.Address, o.Token, o.CertFile, o.KeyFile, o.AllowStalls)
}

// Server is what `simulate serve` runs, for one Go world.
type Server struct {
	server      *listener.Server
	fingerprint string
}

// Listen binds the address. The scenario gives the params and the `server` section,
// and its `world:` must name the definition. Clients wait until Serve is called.
func Listen(scenario *scenarios.Scenario, definition world.Definition, options Options) (*Server, error) {
	if !strings.EqualFold(scenario.World.Name, definition.Name) || definition.Name == "" {
		return nil, fmt.Errorf("%s: this server has only the Go world %q; name it here", scenario.Where("world"), definition.Name)
	}
	g, err := game.Resolve(scenario, game.FromGo(&definition, scenario.Params))
	if err != nil {
		return nil, err
	}
	// A Go world's build is its program's, and the bots are never in this program.
	g.Build = ""
	resolved, err := options.resolve()
	if err != nil {
		return nil, err
	}
	server, err := listener.Listen(g, resolved)
	if err != nil {
		return nil, err
	}
	return &Server{server, resolved.Identity.Fingerprint()}, nil
}

// Addr is the value for --server.
func (s *Server) Addr() net.Addr { return s.server.Addr() }

// Fingerprint is the value for --fingerprint.
func (s *Server) Fingerprint() string { return s.fingerprint }

// Serve takes run after run until ctx ends, which is no error, or the world fails.
// It then frees the address. Call it once.
func (s *Server) Serve(ctx context.Context) error { return s.server.Serve(ctx) }

package target

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// Remote names a server that is not the embedded one, and how to be let in.
type Remote struct {
	// Address is empty, with an Adapter, for a server that each run starts by the scenario's server.command.
	Address string
	Trust   quic.Trust
	Token   string
	// Adapter, if set, carries the bots to Address, which may then be a URL.
	Adapter *Adapter
	// Probe, if set, is where a server with its own loop reports its ticks: HOST:PORT for QUIC, or tcp://HOST:PORT.
	Probe string

	// probeOverTCP says that Address is such a probe.
	probeOverTCP bool
}

// Target returns the kind of target that reaches the server.
func (r Remote) Target() Target {
	if r.Adapter != nil || r.Probe != "" {
		return &thirdParty{Remote: r}
	}
	return &served{Remote: r}
}

// describe names the server in a report, without the secrets that a URL can hold.
func (r *Remote) describe(rep *report.Report) {
	machine := rep.Machine
	machine.Server, machine.Probe = r.Address, r.Probe
	if u, err := url.Parse(r.Address); err == nil && u.Host != "" {
		machine.Server = u.Scheme + "://" + u.Host + u.Path
	}
	if r.Adapter != nil {
		machine.Adapter = r.Adapter.Name
	}
}

// served is our own server, as `simulate serve` runs it.
type served struct {
	Remote
	allowsStalls bool
}

func (s *served) Lacks(capability Capability) string {
	if capability == Control && !s.allowsStalls {
		return "the server was not started with --allow-stalls"
	}
	return ""
}

func (s *served) Connect(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	run.Recorder.Amend(s.describe)
	return connectToOurs(ctx, run, s.Remote, play)
}

func connectToOurs(ctx context.Context, run *Run, remote Remote, play func(context.Context, *Server) error) error {
	c, err := newCaller(run.Game, remote)
	if err != nil {
		return err
	}
	defer c.close()
	o, err := observe(ctx, run, c)
	if err != nil {
		return err
	}
	defer o.close()
	o.ourLoop = true
	server := &Server{Join: c.joiner(run), Watchers: []func(context.Context) error{o.follow}, Ticks: o, Truth: o.truth}
	if described := o.welcome.Server; described != nil && described.Stalls {
		server.Control = o.command
	}
	return play(ctx, server)
}

// Meet takes the server's params and settings in place of the scenario's own.
func (s *served) Meet(ctx context.Context, g *game.Game, load Load) (met *game.Game, err error) {
	server, err := describeServer(ctx, g, s.Remote)
	if server == nil {
		return g, err
	}
	s.allowsStalls = server.Stalls
	scenario := *g.Scenario
	var notes []string
	if names := differingKeys(server.Params, scenario.Params); len(names) > 0 {
		notes = append(notes, fmt.Sprintf("The server's params differ from this scenario's (%s). The bots used the server's.", strings.Join(names, ", ")))
	}
	if server.Build != "" && g.Build != "" && server.Build != g.Build {
		notes = append(notes, fmt.Sprintf("The server runs another build of the world (%s, %s) than the bots (%s, %s). "+
			"Mispredictions may come from that, and not from the game.", server.World, server.Build, g.Name, g.Build))
	}
	scenario.Params = server.Params
	if server.Settings != nil {
		scenario.Server = scenarios.Server(*server.Settings)
		scenario.Server.SnapshotEvery = max(1, scenario.Server.SnapshotEvery)
	}
	if met, err = load(&scenario); err != nil {
		return nil, err
	}
	if names := differingKeys(met.Settings(), g.Settings()); slices.ContainsFunc(names, isServerKey) {
		names = slices.DeleteFunc(names, func(name string) bool { return !isServerKey(name) })
		notes = append(notes, fmt.Sprintf("The server's own scenario decided %s.", strings.Join(names, ", ")))
	}
	met.Notes = slices.Concat(g.Notes, notes)
	return met, nil
}

func isServerKey(name string) bool { return strings.HasPrefix(name, "server.") }

func differingKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return reflect.DeepEqual(a[key], b[key]) })
}

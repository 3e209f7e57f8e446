package target

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run/target/probe"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

// thirdParty is a team's own server. Its bots speak our protocol or an adapter's, and a probe may report its ticks.
type thirdParty struct {
	Remote
	// probeFound says that the server which the last run started had a probe.
	probeFound bool
}

func (t *thirdParty) Lacks(capability Capability) string {
	if capability == OwnCores && t.Address == "" {
		return "the server shares this machine"
	}
	if capability == Ticks && (t.Probe != "" || t.probeFound) {
		return ""
	}
	return map[Capability]string{
		Ticks:   "the server has no probe",
		Truth:   "this server keeps no record of its steps to prove them against",
		Journal: "a server with its own loop does not send them",
		Control: "a server with its own loop cannot be stalled",
		Shards:  "a server with its own loop does not count the bots of shards",
	}[capability]
}

func (t *thirdParty) probe() Remote {
	address, overTCP := strings.CutPrefix(t.Probe, "tcp://")
	return Remote{Address: address, Trust: t.Trust, Token: t.Token, probeOverTCP: overTCP}
}

func (t *thirdParty) Meet(ctx context.Context, g *game.Game, load Load) (*game.Game, error) {
	if err := t.check(g); err != nil {
		return nil, err
	}
	scenario := *g.Scenario
	if t.Probe != "" && t.Address != "" {
		described, err := describeServer(ctx, g, t.probe())
		if err != nil {
			return nil, err
		}
		if described != nil && described.QueryCap > 0 {
			scenario.Server.QueryCap = described.QueryCap
		}
	}
	met, err := load(&scenario)
	if err != nil {
		return nil, err
	}
	met.Notes = slices.Clone(g.Notes)
	return met, nil
}

// check refuses what a scenario asks for and cannot be done to such a server.
func (t *thirdParty) check(g *game.Game) error {
	if t.Probe == "" && (t.Trust.Fingerprint != "" || t.Trust.CAFile != "") {
		return errors.New("with an adapter, --fingerprint and --ca are for --probe: an adapter verifies its server itself")
	}
	s := g.Scenario
	for _, event := range s.Events {
		if event.Stall > 0 || event.Wake || event.Reload {
			return fmt.Errorf("%s: a server with its own loop cannot be stalled or woken, or have its scripts reloaded; remove the event", s.Where("events"))
		}
	}
	return nil
}

func (t *thirdParty) Connect(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	run.Recorder.Amend(t.describe)
	if t.Address == "" && len(run.Game.Scenario.ServerCommand) > 0 {
		return t.startServer(ctx, run, play)
	}
	return t.startAdapter(ctx, run, play)
}

// startServer runs the scenario's server.command for the length of a run.
func (t *thirdParty) startServer(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	offered, err := freeLoopbackAddress()
	if err != nil {
		return err
	}
	started := *t
	started.Token = cmp.Or(t.Token, rand.Text())
	command, err := startServerCommand(run.Game.Scenario, probe.Environment(offered, started.Token, run.Game.Scenario.Adapter.Colyseus != nil))
	if err != nil {
		return err
	}
	started.Address = command.url.String()
	return command.during(ctx, listenPatience, func(ctx context.Context) error {
		if t.probeFound = t.Probe == "" && listensAt(offered); t.probeFound {
			started.Probe = "tcp://" + offered
		}
		return started.startAdapter(ctx, run, func(ctx context.Context, server *Server) error {
			server.Cost = &usage.TreeMeter{Root: command.PID()}
			return play(ctx, server)
		})
	})
}

func freeLoopbackAddress() (string, error) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return socket.Addr().String(), socket.Close()
}

// startAdapter runs the adapter's process for the length of a run, if it needs one.
func (t thirdParty) startAdapter(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	if t.Adapter == nil || t.Adapter.Start == nil {
		return t.reach(ctx, run, play)
	}
	process, err := t.Adapter.Start(ctx, run.Game)
	if err != nil {
		return err
	}
	defer process.Close()
	run.Recorder.Amend(func(rep *report.Report) { rep.Notes = slices.Concat(rep.Notes, process.Notes()) })
	t.Adapter = &Adapter{Name: t.Adapter.Name, Dial: process.Dial, process: process}
	err = t.reach(ctx, run, func(ctx context.Context, server *Server) error {
		server.Watchers, server.AdapterPID = append(server.Watchers, process.Watch), process.PID()
		return play(ctx, server)
	})
	// A hang that began in the last seconds is then named, and does not pass for a busy machine.
	if err == nil && process.Lag() > time.Second {
		process.AwaitAnswer(ctx)
	}
	// The bots' connections end with the process, whose reason says more than theirs.
	return cmp.Or(process.Err(), err)
}

func (t *thirdParty) reach(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	var server Server
	if t.Adapter != nil {
		conns := newAdapterConns(run, t.Remote)
		defer conns.close()
		server.Join, server.Watchers = conns.join, append(server.Watchers, conns.watch)
	} else {
		c, err := newCaller(run.Game, t.Remote)
		if err != nil {
			return err
		}
		defer c.close()
		server.Join = c.joiner(run)
	}
	if t.Probe != "" {
		c, err := newCaller(run.Game, t.probe())
		if err != nil {
			return err
		}
		defer c.close()
		o, err := observe(ctx, run, c)
		if err != nil {
			return err
		}
		defer o.close()
		// A server that the run itself starts could not be asked any earlier.
		run.Recorder.Amend(func(rep *report.Report) {
			if described := o.welcome.Server; rep.Queries != nil && described != nil && described.QueryCap > 0 {
				rep.Queries.Cap = described.QueryCap
			}
		})
		run.Recorder.Amend(markUncounted)
		server.Ticks, server.Watchers = o, append(server.Watchers, o.follow)
	} else {
		run.Recorder.Note("Ticks and queries are not measured: this server does not report them. A probe adds them; see `simulate init probe`.")
	}
	return play(ctx, &server)
}

// markUncounted takes a count that stayed at 0 while bots played as one that the probe does not keep.
func markUncounted(rep *report.Report) {
	if tick := rep.Tick; tick != nil {
		tick.Uncounted = nil
		for i, count := range []int{tick.Players, tick.Bodies, tick.Rooms} {
			if count == 0 {
				tick.Uncounted = append(tick.Uncounted, []string{"players", "bodies", "rooms"}[i])
			}
		}
	}
}

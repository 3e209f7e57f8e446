package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/game"
)

// thirdParty is a team's own server. Its bots speak our protocol or an adapter's, and a probe may report its ticks.
type thirdParty struct{ Remote }

func (t *thirdParty) Lacks(capability Capability) string {
	if capability == Ticks && t.Probe != "" {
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

func (t *thirdParty) probe() Remote { return Remote{Address: t.Probe, Trust: t.Trust, Token: t.Token} }

func (t *thirdParty) Meet(ctx context.Context, g *game.Game, load Load) (*game.Game, error) {
	if err := t.check(g); err != nil {
		return nil, err
	}
	scenario := *g.Scenario
	scenario.Diagnosis.Off = true
	note := "Causes, ticks, queries and the server's cost are not measured: this server does not report them. A probe adds all but causes."
	if t.Probe != "" {
		note = "Causes are not measured: " + t.Lacks(Truth) + "."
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
	met.Notes = append(slices.Clone(g.Notes), note)
	return met, nil
}

// check refuses what a scenario asks for and cannot be done to such a server.
func (t *thirdParty) check(g *game.Game) error {
	if t.Probe == "" && (t.Trust.Fingerprint != "" || t.Trust.CAFile != "") {
		return errors.New("with --adapter, --fingerprint and --ca are for --probe: the adapter verifies its own server")
	}
	s := g.Scenario
	for _, event := range s.Events {
		if event.Stall > 0 || event.Wake {
			return fmt.Errorf("%s: a server with its own loop cannot be stalled or woken; remove the event", s.Where("events"))
		}
		if event.Blackout > 0 && t.Adapter != nil {
			return fmt.Errorf("%s: a blackout drops packets, and an adapter carries whole messages; remove the event", s.Where("events"))
		}
	}
	for _, cohort := range g.Cohorts {
		if t.Adapter != nil && (cohort.Network.Loss > 0 || cohort.Network.Reorder > 0) {
			return fmt.Errorf("%s: cohort %q has loss or reordering, which happen to packets, and an adapter carries whole messages; "+
				"keep only rtt and jitter, and make loss in the operating system", s.Where("network"), cohort.Name)
		}
	}
	return nil
}

func (t *thirdParty) Connect(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	run.Recorder.Amend(t.describe)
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
		server.Ticks, server.Watchers = o, append(server.Watchers, o.follow)
	}
	return play(ctx, &server)
}

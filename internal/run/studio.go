package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/adapt"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/link"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// Adapter is a studio's own protocol.
type Adapter struct {
	Name string
	Dial adapter.Dial
}

// Foreign reports whether the server runs a studio's own loop, and so keeps no truth and no journal.
func (t *Target) Foreign() bool { return t != nil && (t.Adapter != nil || t.Probe != "") }

// TellsTicks is false for a server that has no observer connection. Nil is the embedded server.
func (t *Target) TellsTicks() bool { return t == nil || t.Adapter == nil || t.Probe != "" }

// describe names the server in a report, without the secrets that a URL can hold.
func (t *Target) describe(machine *report.Machine) {
	machine.Server, machine.Probe = t.Address, t.Probe
	if u, err := url.Parse(t.Address); err == nil && u.Host != "" {
		machine.Server = u.Scheme + "://" + u.Host + u.Path
	}
	if t.Adapter != nil {
		machine.Adapter = t.Adapter.Name
	}
}

// meetForeign is Meet for a server that has no scenario of ours.
func meetForeign(ctx context.Context, g *game.Game, target Target, load func(*scenarios.Scenario) (*game.Game, error)) (*game.Game, error) {
	if err := checkForeign(g, target); err != nil {
		return nil, err
	}
	scenario := *g.Scenario
	scenario.Diagnosis.Off = true
	if target.Probe != "" {
		c, err := newProbeCaller(g, target)
		if err != nil {
			return nil, err
		}
		defer c.dialer.Close() //nolint:errcheck // it has told us all that it will
		// If it does not answer, the run says why.
		if made, err := c.dialObserver(ctx, wire.Hello{}); err == nil && made.welcome.Server != nil && made.welcome.Server.QueryCap > 0 {
			scenario.Server.QueryCap = made.welcome.Server.QueryCap
		}
	}
	met, err := load(&scenario)
	if err != nil {
		return nil, err
	}
	note := "Causes are not measured: this server keeps no record of its steps to prove them against."
	if !target.TellsTicks() {
		note = "Causes, ticks, queries and the server's cost are not measured: this server does not report them. A probe adds all but causes."
	}
	met.Notes = append(slices.Clone(g.Notes), note)
	return met, nil
}

// checkForeign refuses what a scenario asks for and cannot be done to such a server.
func checkForeign(g *game.Game, target Target) error {
	s := g.Scenario
	for _, event := range s.Events {
		if event.Stall > 0 || event.Wake {
			return fmt.Errorf("%s: a server with its own loop cannot be stalled or woken; remove the event", s.Where("events"))
		}
		if event.Blackout > 0 && target.Adapter != nil {
			return fmt.Errorf("%s: a blackout drops packets, and an adapter carries whole messages; remove the event", s.Where("events"))
		}
	}
	for _, cohort := range g.Cohorts {
		if target.Adapter != nil && (cohort.Network.Loss > 0 || cohort.Network.Reorder > 0) {
			return fmt.Errorf("%s: cohort %q has loss or reordering, which happen to packets, and an adapter carries whole messages; "+
				"keep only rtt and jitter, and make loss in the operating system", s.Where("network"), cohort.Name)
		}
	}
	return nil
}

func newProbeCaller(g *game.Game, target Target) (*caller, error) {
	target.Address = target.Probe
	return newCaller(g, target)
}

// omitCauses leaves out the causes that were never looked for, so that they do not read 0.
func omitCauses(rep *report.Report) {
	all := []*report.Mispredictions{rep.Mispredictions}
	for _, cohort := range rep.Cohorts {
		all = append(all, cohort.Mispredictions)
	}
	for _, m := range all {
		if m == nil {
			continue
		}
		for _, c := range []*report.Corrections{&m.Corrections, &m.Others} {
			maps.DeleteFunc(c.Causes, func(cause string, _ int64) bool { return c.Count > 0 && cause != string(measure.Unexamined) })
		}
	}
}

// adapted is a run's connections through an adapter. They are all that shows whether its server is there.
type adapted struct {
	live  *liveRun
	open  atomic.Int64
	heard atomic.Bool
	// lost is why the last open connection ended, unless its bot left.
	lost atomic.Pointer[error]
}

func (a *adapted) dial(ctx context.Context, bot int) (*adapt.Conn, error) {
	l, g := a.live, a.live.game
	made, err := l.target.Adapter.Dial(ctx, adapter.Join{Server: l.target.Address, Bot: bot, Timestep: float64(g.Timestep)})
	if err != nil {
		return nil, err
	}
	network, seed := g.Cohorts[g.CohortOf(bot)].Network, g.Scenario.Seed
	conn := adapt.Start(l.ctx, made, g.Layout, link.New(network, seed, bot, link.Up), link.New(network, seed, bot, link.Down), func() { a.heard.Store(true) })
	a.open.Add(1)
	l.group.Go(func() error {
		if err := conn.Wait(); a.open.Add(-1) == 0 && !errors.Is(err, context.Canceled) {
			a.lost.Store(&err)
		}
		return nil
	})
	return conn, nil
}

// watch ends the run when every connection has. Without a probe to tell a slow server from a lost one, silence ends it too.
func (a *adapted) watch(ctx context.Context) error {
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for silent := 0; silent < silentLooks; silent++ {
		select {
		case <-looks.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		open := a.open.Load()
		if lost := a.lost.Swap(nil); lost != nil && open == 0 {
			return &unreachableError{fmt.Errorf("every bot's connection ended: %w", *lost)}
		}
		if a.heard.Swap(false) || open == 0 || a.live.target.TellsTicks() {
			silent = -1
		}
	}
	return &unreachableError{fmt.Errorf("the server was lost: no bot had a snapshot for %v", lookEvery*silentLooks)}
}

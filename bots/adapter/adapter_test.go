package adapter_test

import (
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/command/capacity"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/server/host"
)

const period = time.Second / 60

// statue is a server whose runners stand still. It tells no more than it must.
type statue struct {
	epoch time.Time
	step  int64
	// after is what Receive does once a second has passed. Nil plays on.
	after  func(closed <-chan struct{}) error
	closed chan struct{}
	echo   atomic.Pointer[adapter.Snapshot]
}

func (s *statue) Send(inputs adapter.Inputs) (int, error) {
	s.echo.Store(&adapter.Snapshot{Echo: inputs.Sequence, EchoArrived: time.Since(s.epoch)})
	return 0, nil
}

func (s *statue) Receive() (snapshot adapter.Snapshot, err error) {
	if s.step += 2; s.after != nil && s.step > 60 {
		return snapshot, s.after(s.closed)
	}
	due := time.Duration(s.step) * period
	time.Sleep(time.Until(s.epoch.Add(due)))
	if echo := s.echo.Load(); echo != nil {
		snapshot = *echo
	}
	snapshot.Step, snapshot.Due, snapshot.Sent = s.step, due, time.Since(s.epoch)
	snapshot.Rows = []adapter.Row{{Collection: "runners", ID: "me", Own: true, Values: map[string]float64{"x": 0, "y": 0, "vx": 0, "vy": 0, "move": 0, "jump": 0}}}
	return snapshot, nil
}

func (s *statue) Close() error { close(s.closed); return nil }

func statues(after func(closed <-chan struct{}) error) target.Remote {
	return target.Remote{Address: "fake://user:secret@statues/room?key=secret", Adapter: &target.Adapter{Dial: func(context.Context, adapter.Join) (adapter.Conn, error) {
		return &statue{epoch: time.Now(), after: after, closed: make(chan struct{})}, nil
	}}}
}

func meet(t *testing.T, remote target.Remote, duration string, overrides ...string) (*game.Game, run.Options) {
	t.Helper()
	loadGame := func(s *scenarios.Scenario) (*game.Game, error) { return load.Game(t.Context(), s, nil) }
	scenario, err := scenarios.Load("runner", append(overrides, "bots=2", "ramp=0s", "warmup=300ms", "duration="+duration, "network={rtt: 0ms, jitter: 0ms, loss: 0}")...)
	if err != nil {
		t.Fatal(err)
	}
	scenario.Thresholds = nil
	g, err := loadGame(scenario)
	server := remote.Target()
	if err == nil {
		g, err = server.Meet(t.Context(), g, loadGame)
	}
	if err != nil {
		t.Fatal(err)
	}
	return g, run.Options{Server: server, Checked: &report.Check{}}
}

func play(t *testing.T, remote target.Remote, duration string) *report.Report {
	t.Helper()
	rep, err := run.New(meet(t, remote, duration)).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestWhatTheServerDoesNotTellIsNotMeasured(t *testing.T) {
	t.Parallel()
	rep := play(t, statues(nil), "1s")
	if rep.Mispredictions.Count == 0 || rep.WorstBots[0].LateInputs != nil || rep.Machine.Server != "fake://statues/room" {
		t.Errorf("worst bots %+v on %s", rep.WorstBots, rep.Machine.Server)
	}
	for _, path := range []string{
		"tick.count", "tick.overruns", "queries.truncated", "cost.server_cpu_s", "network.loss", "network.late_inputs", "network.late_input_rate",
		"network.bytes_up_per_bot_second", "network.bytes_down_per_bot_second", "timeline.0.queries.calls", "timeline.0.network.late_inputs",
	} {
		if value, measured := rep.Figure(path); measured {
			t.Errorf("%s reads %v", path, value)
		}
	}
}

func TestALostServerIsUnreachable(t *testing.T) {
	t.Parallel()
	for want, after := range map[string]func(<-chan struct{}) error{
		"every bot's connection ended: EOF": func(<-chan struct{}) error { return io.EOF },
		"no bot had a snapshot":             func(closed <-chan struct{}) error { <-closed; return io.EOF },
	} {
		rep := play(t, statues(after), "1m")
		if rep.Verdict != report.Unreachable || !strings.Contains(strings.Join(rep.Reasons, ""), want) {
			t.Errorf("want %q, got %s: %v", want, rep.Verdict, rep.Reasons)
		}
	}
}

// probed adds a probe whose every tick is 50 ms late, and makes one query of 100 hits and one of 10.
func probed(t *testing.T, remote target.Remote, queryCap int) target.Remote {
	t.Helper()
	probe, err := host.ListenProbe(host.Loop{Timestep: 1.0 / 60, QueryCap: queryCap}, host.Options{Token: "sesame"})
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := probe.Serve(t.Context()); err != nil {
			t.Error(err)
		}
	})
	running.Go(func() {
		for step := int64(1); t.Context().Err() == nil; step++ {
			probe.Begin(time.Now().Add(-50 * time.Millisecond))
			probe.Stage("physics", 2*time.Millisecond)
			probe.Count("hits", float64(probe.Keep("blast", 100)+probe.Keep("blast", 10)))
			probe.End(host.Tick{Step: step, Passes: 1, Players: 7, Bodies: 9, Rooms: 1})
			time.Sleep(period)
		}
	})
	remote.Probe, remote.Token, remote.Trust.Fingerprint = probe.Addr().String(), "sesame", probe.Fingerprint()
	return remote
}

func TestAProbesTicksReachTheReport(t *testing.T) {
	t.Parallel()
	rep := play(t, probed(t, statues(nil), 40), "1s")
	tick, queries := rep.Tick, rep.Queries
	if tick == nil || queries == nil {
		t.Fatal(rep.Verdict, rep.Reasons)
	}
	if tick.Players != 7 || *tick.LateMs.P50 < 49.9 || *tick.Stages["physics"].MeanMs != 2 || rep.Counters["hits"] != float64(50*tick.Count) {
		t.Errorf("tick %+v, counters %v", tick, rep.Counters)
	}
	if want := (report.Site{Calls: 2 * tick.Count, Truncated: tick.Count, DroppedHits: 60 * tick.Count, MaxMatched: 100}); queries.Site != want || queries.Cap != 40 {
		t.Errorf("queries %+v, want %+v", queries, want)
	}
	if rep := play(t, probed(t, statues(nil), 0), "500ms"); rep.Tick == nil || rep.Queries != nil || rep.Timeline[0].Queries != nil {
		t.Errorf("with no query cap: tick %v, queries %v", rep.Tick, rep.Queries)
	}
}

func TestAProbeRefusesAWrongToken(t *testing.T) {
	t.Parallel()
	remote := probed(t, statues(nil), 0)
	remote.Token = "barley"
	if rep := play(t, remote, "1s"); rep.Verdict != report.Unreachable || !strings.Contains(strings.Join(rep.Reasons, ""), "wrong token") {
		t.Error(rep.Verdict, rep.Reasons)
	}
}

func TestCapacityLimitsTicksOnlyWithAProbe(t *testing.T) {
	t.Parallel()
	for _, remote := range []target.Remote{statues(nil), probed(t, statues(nil), 0)} {
		g, options := meet(t, remote, "300ms")
		search, err := capacity.New(g, capacity.Options{Min: 1, Max: 1, Run: options})
		if err != nil {
			t.Fatal(err)
		}
		rep, err := search.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		trial := rep.Capacity.Trials[0]
		// On a busy machine any trial may be limited by the generator.
		if held := trial.Verdict == report.Pass; held == (remote.Probe != "") && trial.LimitedBy == "" || (trial.LateP99Ms != nil) != (remote.Probe != "") {
			t.Errorf("probe %q: %+v", remote.Probe, trial)
		}
	}
}

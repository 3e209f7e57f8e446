package host_test

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/server/host"
	"simulate.example/simulate/world/runner"
)

func TestNoDashboardOrBundlerIsLinked(t *testing.T) {
	t.Parallel()
	linked, err := exec.Command(testenv.Need(t, "go"), "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(linked), "internal/server/listener") {
		t.Fatalf("%v\n%s", err, linked)
	}
	for _, unwanted := range []string{"charmbracelet", "esbuild", "cobra", "simulate/tui", "internal/game/extern", "internal/output/html"} {
		if strings.Contains(string(linked), unwanted) {
			t.Errorf("the host links %s", unwanted)
		}
	}
}

func TestListeningBeyondLoopbackNeedsAToken(t *testing.T) {
	if _, err := host.ListenProbe(host.Loop{Timestep: 0.1}, host.Options{Address: ":0"}); err == nil || !strings.Contains(err.Error(), "needs a token") {
		t.Error(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func resolve(s *scenarios.Scenario) (*game.Game, error) {
	return game.Resolve(s, game.FromGo(new(runner.World()), nil))
}

func brief() *scenarios.Scenario {
	return must(scenarios.Load("runner", "bots=2", "ramp=0s", "warmup=300ms", "duration=700ms"))
}

func background(t *testing.T, job func(context.Context) error) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := job(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

func play(t *testing.T, remote target.Remote) *report.Report {
	t.Helper()
	server := remote.Target()
	g, err := server.Meet(t.Context(), must(resolve(brief())), resolve)
	rep := must(run.New(must(g, err), run.Options{Server: server, Checked: &report.Check{}}).Run(t.Context()))
	if rep.Bots.Finished != 2 || rep.Tick == nil {
		t.Fatal(rep.Verdict, rep.Reasons)
	}
	return rep
}

func TestAnEmbeddedHostTakesARun(t *testing.T) {
	t.Parallel()
	server := must(host.Listen(brief(), runner.World(), host.Options{Token: "sesame"}))
	background(t, server.Serve)
	rep := play(t, target.Remote{Address: server.Addr().String(), Token: "sesame", Trust: quic.Trust{Fingerprint: server.Fingerprint()}})
	if rep.Tick.Players != 2 || rep.Queries == nil {
		t.Errorf("tick %+v, queries %v", rep.Tick, rep.Queries)
	}
}

func TestTicksComeFromTheProbeWhenBotsSpeakOurProtocol(t *testing.T) {
	t.Parallel()
	options := listener.Options{Address: "127.0.0.1:0", Identity: must(quic.NewIdentity())}
	server, probe := must(listener.Listen(must(resolve(brief())), options)), must(listener.ListenProbe(1.0/60, 0, options))
	background(t, server.Serve)
	background(t, probe.Serve)
	background(t, func(ctx context.Context) error {
		for tick := (measure.Tick{Players: 77}); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			probe.Begin(&tick, time.Now())
			probe.End(&tick)
		}
		return nil
	})
	rep := play(t, target.Remote{Address: server.Addr().String(), Probe: probe.Addr().String(), Trust: quic.Trust{Fingerprint: options.Identity.Fingerprint()}})
	if rep.Tick.Players != 77 {
		t.Errorf("tick %+v", rep.Tick)
	}
}

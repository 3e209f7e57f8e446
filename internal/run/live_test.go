package run

import (
	"context"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Live tests assert nothing that a busy machine could change: not the verdict of
// a run that finished, and no time.
var brief = []string{"warmup=300ms", "duration=1s", "network.rtt=20ms", "prediction.input_margin=8"}

const testToken = "a token for tests"

func listen(t *testing.T, g *game.Game, stalls bool) (remote target.Remote, stop func()) {
	t.Helper()
	identity, err := quic.NewIdentity()
	if err != nil {
		t.Fatal(err)
	}
	server, err := listener.Listen(g, listener.Options{Address: "127.0.0.1:0", Identity: identity, Token: testToken, AllowStalls: stalls})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(ctx) })
	stop = func() { cancel(); serving.Wait() }
	t.Cleanup(stop)
	return target.Remote{Address: server.Addr().String(), Trust: quic.Trust{Fingerprint: identity.Fingerprint()}, Token: testToken}, stop
}

func liveSession(g *game.Game, remote target.Remote, shard Shard) *Session {
	return New(g, Options{Server: remote.Target(), Checked: &report.Check{}, Shard: shard})
}

// finish runs a session. If when is set, it is called once the run is measuring.
func finish(ctx context.Context, t *testing.T, s *Session, when func()) *report.Report {
	t.Helper()
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	if when != nil {
		watcher.Go(func() {
			await(watching, func() bool {
				r := s.Report()
				return r.Progress.Phase == report.Measuring && r.Progress.MeasuredS > 0.5
			})
			when()
		})
	}
	rep, err := s.Run(ctx)
	if err != nil {
		t.Error(err)
		return &report.Report{}
	}
	return rep
}

func says(rep *report.Report, text string) bool {
	return strings.Contains(strings.Join(append(rep.Validity.Reasons, rep.Reasons...), "\n"), text)
}

func TestOneServerTakesRunAfterRun(t *testing.T) {
	t.Parallel()
	g := toy{rules: eachSkater(func(step int64) bool { return step%20 == 0 }, shove(1))}.game(t, append(brief, "behavior.steer=0")...)
	remote, _ := listen(t, g, false)
	for range 2 {
		rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
		m := rep.Mispredictions
		if rep.Bots.Finished != toyBots || m == nil || m.Count == 0 || m.Causes["server-write"] == 0 || m.Causes["server-write"]+m.Causes["unexamined"] != m.Count {
			t.Fatalf("%+v; %s", rep.Bots, describe(rep))
		}
		if rep.Tick.Count == 0 || rep.Tick.Count > 62 || rep.Cost.ServerCPUS == nil || *rep.Network.RTTMs.P50 < 19 {
			t.Errorf("%d ticks in a second, cost %+v, rtt %v", rep.Tick.Count, rep.Cost, *rep.Network.RTTMs.P50)
		}
		if rep.Machine.UDPBufferBytes <= 0 {
			t.Errorf("no receive buffer in %+v", rep.Machine)
		}
	}
}

func TestRefusalsNameTheirReason(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, brief...)
	remote, _ := listen(t, g, false)
	wrongToken, wrongCertificate := remote, remote
	wrongToken.Token, wrongCertificate.Trust.Fingerprint = "another", strings.Repeat("ab", 32)
	narrow := toy{}.definition()
	narrow.Schema[1].Fields[2].Type = world.F64
	otherSchema, err := game.Resolve(g.Scenario, game.FromGo(&narrow, nil))
	if err != nil {
		t.Fatal(err)
	}
	for want, session := range map[string]*Session{
		"wrong token":          liveSession(g, wrongToken, Shard{}),
		"fingerprint":          liveSession(g, wrongCertificate, Shard{}),
		"schema.crates.fields": liveSession(otherSchema, remote, Shard{}),
		"timestep":             liveSession(toy{}.game(t, "server.tick_rate=30"), remote, Shard{}),
	} {
		if rep := finish(t.Context(), t, session, nil); rep.Verdict != report.Unreachable || !says(rep, want) || says(rep, testToken) {
			t.Errorf("want %q, got %s", want, describe(rep))
		}
	}
}

func TestTheServersScenarioDecides(t *testing.T) {
	t.Parallel()
	remote, _ := listen(t, toy{}.game(t, "server.snapshot_every=3", "params.crates=2"), true)
	server := remote.Target()
	met, err := server.Meet(t.Context(), toy{}.game(t), func(s *scenarios.Scenario) (*game.Game, error) {
		return game.Resolve(s, game.FromGo(new(toy{}.definition()), s.Params))
	})
	if err != nil {
		t.Fatal(err)
	}
	notes := strings.Join(met.Notes, "\n")
	if server.Lacks(target.Control) != "" || met.Scenario.Server.SnapshotEvery != 3 || met.Scenario.Params["crates"] != 2.0 || !strings.Contains(notes, "params differ") || !strings.Contains(notes, "server.snapshot_every") {
		t.Errorf("%+v\n%s", met.Scenario.Server, notes)
	}
}

func TestAStallNeedsTheServersLeave(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "duration=2s", "events=[{at: 100ms, stall: 150ms}]")...)
	for _, allowed := range []bool{true, false} {
		remote, _ := listen(t, g, allowed)
		rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
		if _, stalled := rep.Tick.Stages["stall"]; stalled != allowed || says(rep, "--allow-stalls") == allowed || allowed && rep.Tick.PassesMax < 9 {
			t.Errorf("allowed %v: stalled %v, %d passes; %v", allowed, stalled, rep.Tick.PassesMax, rep.Validity.Reasons)
		}
	}
}

func TestATickThatOutlastsTheRunCounts(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "events=[{at: 0s, stall: 1m}]")...)
	remote, _ := listen(t, g, true)
	rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
	if rep.Tick == nil || *rep.Tick.Overruns == 0 || rep.Tick.Spiral || !strings.Contains(strings.Join(rep.Notes, ""), "had not ended") {
		t.Errorf("%+v; %v", rep.Tick, rep.Notes)
	}
}

func TestARunThatIsCutShortKeepsItsFigures(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "duration=1h")...)
	remote, stopServer := listen(t, g, false)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := finish(ctx, t, liveSession(g, remote, Shard{}), interrupt)
	lost := finish(t.Context(), t, liveSession(g, remote, Shard{}), stopServer)
	for want, rep := range map[report.Verdict]*report.Report{report.Interrupted: interrupted, report.Unreachable: lost} {
		if rep.Verdict != want || rep.Mispredictions == nil || rep.Progress.MeasuredS < 0.5 {
			t.Errorf("want %s with figures, got %s", want, describe(rep))
		}
	}
}

func TestBotsThatCannotJoinMakeARunInconclusive(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "bots=2")...)
	remote, _ := listen(t, g, false)
	for bot, want := range []report.Verdict{report.Inconclusive, report.Unreachable} {
		intruder(t, g, remote, bot)
		rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
		if rep.Verdict != want || rep.Bots.Joined != 1-bot || !says(rep, "already playing") {
			t.Errorf("%+v; %s", rep.Bots, describe(rep))
		}
	}
}

type call struct {
	conn   *quic.Conn
	stream *quic.Stream
}

// intruder takes a seat on the server, outside any run.
func intruder(t *testing.T, g *game.Game, remote target.Remote, bot int) *call {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dialer, err := quic.NewDialer(remote.Address, remote.Trust)
	check(err)
	t.Cleanup(func() { _ = dialer.Close() })
	conn, err := dialer.Dial(t.Context(), nil)
	check(err)
	stream, err := conn.OpenStream(t.Context())
	check(err)
	check(wire.WriteMessage(stream, wire.Hello{
		Protocol: wire.Version, Role: wire.RoleBot, Bot: bot, Token: remote.Token, SchemaHash: g.Layout.Source.Hash(), Timestep: float64(g.Timestep),
	}))
	check(wire.NewMessageReader(stream, wire.MaxServerMessage).Read(&wire.Welcome{}))
	return &call{conn, stream}
}

func TestBadClientsAreDroppedAndCounted(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "duration=1h")...)
	remote, _ := listen(t, g, false)
	ping := (&wire.Input{Sequence: 1}).Append(nil, g.Layout.Input)
	offences := []func(*call){
		func(c *call) { c.conn.Send([]byte("garbage")) },
		func(c *call) { _, _ = c.stream.Write([]byte("garbage\n")) },
		func(c *call) { c.conn.Send(make([]byte, wire.MaxDatagram+1)) },
		func(c *call) { _, _ = c.stream.Write(make([]byte, wire.MaxClientMessage+1)) },
		func(c *call) { _, _ = c.stream.Write([]byte(strings.Repeat("{}\n", 50_000))); c.conn.Send(ping) },
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	session := liveSession(g, remote, Shard{})
	calls := make([]*call, len(offences))
	for i := range calls {
		calls[i] = intruder(t, g, remote, 100+i)
	}
	rep := finish(ctx, t, session, func() {
		defer interrupt()
		for i, offend := range offences {
			offend(calls[i])
			<-calls[i].conn.Done()
		}
		await(ctx, func() bool { tick := session.Report().Tick; return tick != nil && tick.DroppedClients["flooding"] > 0 })
	})
	if dropped := rep.Tick.DroppedClients; dropped["malformed"] != 2 || dropped["oversized"] != 2 || dropped["flooding"] != 1 || rep.Bots.Dropped != 0 {
		t.Errorf("dropped %v, and %d of the run's own", dropped, rep.Bots.Dropped)
	}
}

func TestAFaultOnEitherSideEndsTheRun(t *testing.T) {
	t.Parallel()
	for _, side := range []world.Side{world.Server, world.Client} {
		for kind, misbehave := range map[string]func(*skater){
			"crash":      func(*skater) { panic("the ice broke") },
			"non-finite": func(b *skater) { b.pose.X = math.NaN() },
		} {
			g := toy{afterBirth: func(at world.Side, b *skater) {
				if at == side {
					misbehave(b)
				}
			}}.game(t, append(brief, "duration=1h")...)
			remote, _ := listen(t, g, false)
			for _, session := range []*Session{liveSession(g, remote, Shard{}), New(g, Options{Virtual: true, Checked: &report.Check{}})} {
				if rep := finish(t.Context(), t, session, nil); rep.Verdict != report.WorldFault || rep.Check.Findings[0].Kind != kind {
					t.Errorf("%s on the %s: %s", kind, side, describe(rep))
				}
			}
		}
	}
}

func TestShardsShareOneWindow(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "bots=7", "warmup=2s", "events=[{at: 100ms, join: 2}]")...)
	remote, _ := listen(t, g, false)
	shards := make([]*report.Report, 3)
	var running sync.WaitGroup
	for i := range shards {
		running.Go(func() {
			shards[i] = finish(t.Context(), t, liveSession(g, remote, Shard{Index: i, Count: 3, Wait: time.Minute}), nil)
		})
	}
	running.Wait()
	merged, err := collect.Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	if merged.Bots.Requested != 9 || merged.Bots.Joined < 7 || merged.Bots.Failed != 0 || merged.Tick.Count > 62 || len(merged.Validity.Doubts) > 0 {
		t.Errorf("%+v, %d ticks, %v", merged.Bots, merged.Tick.Count, merged.Validity.Doubts)
	}

	remote, _ = listen(t, g, false)
	if alone := finish(t.Context(), t, liveSession(g, remote, Shard{Index: 0, Count: 3, Wait: time.Millisecond}), nil); alone.Verdict != report.Inconclusive || !says(alone, "stopped waiting") {
		t.Error(describe(alone))
	}
}

func TestAStarvedGeneratorIsNamed(t *testing.T) {
	t.Parallel()
	slow := toy{afterBirth: func(side world.Side, _ *skater) {
		if side == world.Client {
			time.Sleep(3 * time.Millisecond)
		}
	}}.game(t, append(brief, "thresholds=[mispredictions.count < 0]", "diagnosis=off", "bots=3")...)
	remote, _ := listen(t, slow, false)
	if rep := finish(t.Context(), t, liveSession(slow, remote, Shard{}), nil); rep.Verdict != report.Inconclusive || !rep.Validity.Starved || !says(rep, "generator") {
		t.Error(describe(rep))
	}
}

func TestABotThatJoinsInABlackoutIsBlackedOut(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, "bots=1", "warmup=0s", "duration=3s", "events=[{at: 0s, blackout: 10s}, {at: 10ms, join: 4}]")
	remote, _ := listen(t, g, false)
	// Left alone, the four would get about 700 snapshots. A few may slip through as they join.
	if rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil); rep.Network.Totals.Snapshots > 400 {
		t.Errorf("%d snapshots came to %+v", rep.Network.Totals.Snapshots, rep.Bots)
	}
}

package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/server/listener"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func replay(t *testing.T, g *game.Game, file []byte) *Result {
	t.Helper()
	result, err := Run(t.Context(), g, toys.Open(t, file))
	toys.Must(t, err)
	return result
}

// busy is rules that use every way there is to change a world.
func busy() world.Rules {
	settings := &world.Settings{Gravity: world.Vec3{Y: 1}}
	return world.Rules{Settings: settings, PhysicsUpdate: func(room world.Room, _ float64) {
		for _, cart := range room.Rows("carts") {
			switch room.Step() % 20 {
			case 3:
				cart.Set("x", cart.Get("x")+1)
			case 7:
				cart.Body().(*toys.Cart).Z++
			case 11:
				cart.Set("steer", 0)
			case 13:
				room.Add("crates", "", map[string]float64{"x": room.Random()}).SetLifetime(200 * time.Millisecond)
			case 17:
				settings.Gravity.Y = 1 + room.Random()
			}
		}
	}}
}

func TestAWorldReplaysItsOwnRecording(t *testing.T) {
	t.Parallel()
	g := toys.Toy{Limp: true, Pull: true, Rules: busy}.Game(t,
		"server.room_size=2", "network.loss=10%", "events=[{at: 300ms, wake: true}, {at: 500ms, stall: 100ms}, {at: 1s, leave: 1}, {at: 1500ms, join: 1}]")
	result := replay(t, g, toys.Record(t, g, run.Options{}))
	// Three seconds in one room, and half a second less in the other.
	if result.Verdict != report.Pass || result.Rooms != 2 || result.Steps < 326 || result.Steps > 332 || result.Incomplete {
		t.Errorf("%+v, %+v", result, result.Difference)
	}
}

func TestTheFirstDifferenceIsNamed(t *testing.T) {
	t.Parallel()
	file := toys.Record(t, toys.Toy{}.Game(t), run.Options{})
	for _, z := range []float64{math.SmallestNonzeroFloat64, math.NaN()} {
		result := replay(t, toys.Toy{Also: func(steps int, cart *toys.Cart) {
			if steps >= 100 && cart.ID != "p0" {
				cart.Z = z
			}
		}}.Game(t), file)
		d := result.Difference
		if result.Verdict != report.Fail || result.Steps != 99 || d.Step != 100 || d.Body != "carts/p1" || d.Field != "z" || d.Bodies != 2 ||
			d.Expected != 0 || d.Actual.String() != Value(z).String() {
			t.Errorf("%+v, %+v", result, d)
		}
		_, err := json.Marshal(result)
		toys.Must(t, err)
	}
}

func TestASchemaMayChange(t *testing.T) {
	t.Parallel()
	toy := toys.Toy{Limp: true}
	file := toys.Record(t, toy.Game(t), run.Options{})
	result := replay(t, toy.Game(t, "schema.carts.state=[count]", "schema.carts.fields={count: u8, extra: u8, steer: i8, vx: f32, z: f32, x: f64}"), file)
	if result.Verdict != report.Pass || len(result.Notes) != 1 {
		t.Errorf("%+v, %+v", result, result.Difference)
	}
	if _, err := Run(t.Context(), toy.Game(t, "schema.crates=null"), toys.Open(t, file)); err == nil || !strings.Contains(err.Error(), `"crates"`) {
		t.Errorf("without a collection: %v", err)
	}
}

func TestWhatRoomCodeHidesInABodyIsNotPassed(t *testing.T) {
	t.Parallel()
	g := toys.Toy{Limp: true, Rules: toys.Before(50, func(row world.Row) { row.Body().(*toys.Cart).Count++ })}.Game(t)
	result := replay(t, g, toys.Record(t, g, run.Options{}))
	if d := result.Difference; d == nil || d.Step < 50 || d.Step > 52 || !strings.Contains(strings.Join(result.Notes, ""), "room code") {
		t.Errorf("%+v, %+v", result, d)
	}
}

func TestARecordedCrashRepeatsUntilItIsMended(t *testing.T) {
	t.Parallel()
	crashing := toys.Toy{Rules: toys.Before(90, func(row world.Row) { row.Set("z", 5) }), Also: func(_ int, cart *toys.Cart) {
		if cart.Z == 5 {
			panic("five")
		}
	}}.Game(t)
	file := toys.Record(t, crashing, run.Options{})
	_, err := Run(t.Context(), crashing, toys.Open(t, file))
	if fault, ok := errors.AsType[*fault.Fault](err); !ok || fault.Message != "panic: five" {
		t.Errorf("got %v", err)
	}
	if result := replay(t, toys.Toy{}.Game(t), file); result.Verdict != report.Pass || result.Steps != 89 {
		t.Errorf("%+v", result)
	}
}

func TestAFlawedRecordingSaysSo(t *testing.T) {
	t.Parallel()
	g := toys.Toy{}.Game(t, "duration=10s")
	file := toys.Record(t, g, run.Options{})
	whole, cut := replay(t, g, file), replay(t, g, file[:len(file)/2])
	file[len(file)/2] ^= 1
	if damaged := replay(t, g, file); damaged.Verdict != report.Inconclusive || !damaged.Incomplete || damaged.Steps != cut.Steps {
		t.Errorf("damaged: %+v", damaged)
	}
	if cut.Verdict != report.Pass || !cut.Incomplete || cut.Steps == 0 || cut.Steps >= whole.Steps {
		t.Errorf("cut: %+v", cut)
	}
}

func TestLiveRunsReplay(t *testing.T) {
	t.Parallel()
	g := toys.Toy{Limp: true, Rules: busy}.Game(t, "warmup=100ms", "duration=500ms", "network.rtt=10ms")
	identity, err := quic.NewIdentity()
	toys.Must(t, err)
	server, err := listener.Listen(g, listener.Options{Address: "127.0.0.1:0", Identity: identity, Token: "a token for tests"})
	toys.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() { _ = server.Serve(ctx) })
	remote := target.Remote{Address: server.Addr().String(), Trust: quic.Trust{Fingerprint: identity.Fingerprint()}, Token: "a token for tests"}.Target()
	if result := replay(t, g, toys.Record(t, g, run.Options{Server: remote})); result.Verdict != report.Pass || result.Steps < 20 {
		t.Errorf("%+v, %+v", result, result.Difference)
	}
}

func save(t *testing.T, r *recording.Recording, e *recording.Episode) []byte {
	t.Helper()
	var file bytes.Buffer
	toys.Must(t, r.WriteEpisode(&file, e, ".", "."))
	return file.Bytes()
}

func TestAnEpisodeFailsUntilTheGameIsMended(t *testing.T) {
	t.Parallel()
	const always = "prediction.rebase=always"
	shove := toys.Before(100, func(row world.Row) { row.Set("x", row.Get("x")+1) })
	for name, c := range map[string]struct {
		kind        cause.Kind
		toy, mended toys.Toy
		fault, cure []string
	}{
		"counter":  {cause.HiddenState, toys.Toy{Limp: true}, toys.Toy{Limp: true}, []string{always}, []string{"schema.carts.state=[count]"}},
		"velocity": {cause.HiddenState, toys.Toy{Inertia: true, Rules: toys.Before(100, func(row world.Row) { row.Body().(*toys.Cart).VX = 30 })}, toys.Toy{Inertia: true}, []string{"schema.carts.body.vx=null"}, []string{"schema.carts.body.vx=vx"}},
		"floor":    {cause.ServerOnly, toys.Toy{Floor: 1}, toys.Toy{}, nil, nil},
		"timestep": {cause.Timestep, toys.Toy{}, toys.Toy{}, []string{"prediction.timestep=17ms"}, []string{"prediction.timestep=null"}},
		"far away": {cause.Precision, toys.Toy{}, toys.Toy{}, []string{always, "schema.carts.spawn.x=100000", "prediction.epsilon={default: 0.002, vx: 1}"}, []string{"schema.carts.fields.x=f64"}},
		"cap":      {cause.QueryCap, toys.Toy{Pull: true}, toys.Toy{Pull: true}, []string{"server.query_cap=2"}, []string{"server.query_cap=4"}},
		"mixed":    {cause.Mixed, toys.Toy{Floor: 10, Rules: shove}, toys.Toy{}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			faulty, mended := c.toy.Game(t, c.fault...), c.mended.Game(t, append(c.fault, c.cure...)...)
			r, tried := toys.Open(t, toys.Record(t, faulty, run.Options{})), 0
			for _, e := range r.Episodes {
				if e.Cause != c.kind {
					continue
				}
				tried++
				file := save(t, r, e)
				if result := replay(t, faulty, file); result.Verdict != report.Fail || result.Difference.Step != e.Step || len(file) > 8<<10 {
					t.Errorf("step %d, %d bytes, before the cure: %+v", e.Step, len(file), result)
				}
				if result := replay(t, mended, file); result.Verdict != report.Pass {
					t.Errorf("step %d, after the cure: %+v", e.Step, result.Difference)
				}
			}
			if tried == 0 {
				t.Errorf("none of %d episodes is %s", len(r.Episodes), c.kind)
			}
		})
	}
}

func TestAnEpisodeOfAnotherCauseGuardsTheWorld(t *testing.T) {
	t.Parallel()
	g := toys.Toy{Rules: toys.Before(100, func(row world.Row) { row.Set("z", 1) })}.Game(t, "network.loss=25%", "prediction.input_redundancy=1")
	r, seen := toys.Open(t, toys.Record(t, g, run.Options{})), map[cause.Kind]bool{}
	for _, e := range r.Episodes {
		seen[e.Cause] = true
		file := save(t, r, e)
		if result := replay(t, g, file); result.Verdict != report.Pass || result.Episode.Reproduces || !strings.Contains(result.Notes[0], "checks instead") {
			t.Errorf("%s: %+v, %+v", e.Cause, result, result.Difference)
		}
		if result := replay(t, toys.Toy{Floor: 1}.Game(t), file); result.Verdict != report.Fail {
			t.Errorf("%s passes in a broken world", e.Cause)
		}
		if _, err := Run(t.Context(), g, toys.Open(t, file[:len(file)-1])); err == nil {
			t.Error("a cut-off episode was run")
		}
	}
	if !seen[cause.LateInput] || !seen[cause.ServerWrite] {
		t.Errorf("only %v", seen)
	}
}

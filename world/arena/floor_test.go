package arena

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

const dt = 1.0 / 60

// trial is an arena of players, driven as the server and the bots drive it.
type trial struct {
	engine.World
	host    engine.Host
	players *layout.Collection
}

func newTrial(t testing.TB, size any) trial {
	definition := World()
	compiled, err := layout.Compile(definition.Schema)
	if err != nil {
		t.Fatal(err)
	}
	host := engine.Native(&definition, compiled, map[string]any{"size": size})
	return trial{host.Open(engine.Options{QueryCap: 64}), host, compiled.Find(players)}
}

func (a trial) row(values map[string]float64) []float64 {
	row := make([]float64, len(a.players.Fields))
	for name, value := range values {
		a.players.Record(row).Set(name, single(value))
	}
	return row
}

func (a trial) add(slot int, row []float64) { a.Create(slot, a.players, fmt.Sprint(slot), row) }

func (a trial) run(steps int) {
	for range steps {
		a.Step(0, dt)
	}
}

func (a trial) read(slot int) layout.Vector {
	vector := make(layout.Vector, a.players.Width())
	a.Read(slot, vector)
	return vector
}

func TestOneCharacter(t *testing.T) {
	for name, test := range map[string]struct {
		start map[string]float64
		steps int
		want  world.Pose
	}{
		"stands":             {nil, 60, world.Pose{}},
		"stops at a wall":    {map[string]float64{"move_x": -1}, 300, world.Pose{X: -9.5}},
		"gains a fifth":      {map[string]float64{"move_z": 1}, 1, world.Pose{Z: 0.02, VZ: 1.2}},
		"is no faster":       {map[string]float64{"move_x": 3, "move_z": 4}, 1, world.Pose{X: 0.012, Z: 0.016, VX: 0.72, VZ: 0.96}},
		"tops out a jump":    {map[string]float64{"jump": 1}, 24, world.Pose{Y: 1.53333}},
		"is stunned":         {map[string]float64{"move_z": 1, "jump": 1, "stun": 3}, 3, world.Pose{}},
		"is stunned no more": {map[string]float64{"move_z": 1, "stun": 3}, 4, world.Pose{Z: 0.02, VZ: 1.2}},
	} {
		a := newTrial(t, 20.0)
		a.add(0, a.row(test.start))
		a.run(test.steps)
		got, want := a.read(0), make(layout.Vector, a.players.Width())
		test.want.QW = 1
		want.SetPose(&test.want)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestEachOfAPairGivesWayButAProxyDoesNot(t *testing.T) {
	for proxy, want := range map[bool]float64{false: 0.625, true: 0.5} {
		a := newTrial(t, 20.0)
		a.add(0, a.row(nil))
		a.add(1, a.row(map[string]float64{"x": 0.5}))
		if proxy {
			a.Pin(1, &layout.Pin{Vector: a.read(1)})
		}
		a.run(1)
		if first, second := a.read(0)[layout.X], a.read(1)[layout.X]; first != -0.125 || second != want {
			t.Errorf("proxy %t: at %v and %v", proxy, first, second)
		}
	}
}

// Every few steps a second world is built, in another order, from the rows as
// the wire carries them. It must keep up with the first bit for bit.
func TestACrowdIsRestoredFromItsRowsInAnyOrder(t *testing.T) {
	random, original := rand.New(rand.NewPCG(1, 2)), newTrial(t, 8.0)
	signed := func() float64 { return single(random.Float64()*2 - 1) }
	rows := make([][]float64, 80)
	for slot := range rows {
		rows[slot] = original.row(map[string]float64{"x": signed() * 3, "z": signed() * 3, "stun": float64(slot)})
		original.add(slot, rows[slot])
	}
	for round := range 30 {
		restored := newTrial(t, 8.0)
		for _, slot := range random.Perm(len(rows)) {
			original.players.Steer([]float64{signed(), signed(), float64(random.IntN(8) / 7)}, rows[slot])
			original.players.Sync(original.read(slot), rows[slot])
			original.SetRow(slot, rows[slot])
			restored.add(slot, rows[slot])
		}
		original.run(10)
		restored.run(10)
		for slot := range rows {
			if got, want := restored.read(slot), original.read(slot); !slices.Equal(got, want) {
				t.Fatalf("round %d, body %d: got %v, want %v", round, slot, got, want)
			}
		}
	}
}

func TestABadParamIsRefusedByName(t *testing.T) {
	for _, size := range []any{true, "large"} {
		if err := newTrial(t, size).host.Collect(); err == nil || !strings.Contains(err.Error(), "params.size") {
			t.Errorf("size %v: got %v", size, err)
		}
	}
}

// BenchmarkClientStep is one predicted step of one bot: its own body among 32 proxies.
func BenchmarkClientStep(b *testing.B) {
	a := newTrial(b, 100.0)
	for slot := range 33 {
		a.add(slot, a.row(map[string]float64{"x": float64(slot % 6 * 5), "z": float64(slot / 6 * 5), "jump": 1}))
		if slot > 0 {
			a.Pin(slot, &layout.Pin{Vector: a.read(slot)})
		}
	}
	into := a.read(0)
	b.ReportAllocs()
	for b.Loop() {
		a.Step(0, dt)
		a.Read(0, into)
	}
}

package room_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"testing"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/arena"
	"simulate.example/simulate/world/runner"
)

// play fills a built-in game with players who change their intents about twice a second.
func play(t testing.TB, definition world.Definition, players int, params map[string]any, overrides ...string) *fixture {
	scenario, err := scenarios.Parse("game.yaml", []byte("world: "+definition.Name), append(overrides, "server.history=10")...)
	must(t, err)
	scenario.Params = params
	g, host := resolve(t, definition, scenario)
	f := &fixture{t: t}
	f.Room, err = room.New(room.Config{Game: g, Host: host, Clock: f})
	must(t, err)
	for player := range players {
		f.Join(player)
	}
	random, input := rng.New(1, 0, "test"), make([]float64, len(g.Layout.Input))
	f.inputs = func() {
		for player := int(f.Step() % 30); player < players; player += 30 {
			for i := range input {
				input[i] = rng.Between(random, -1, 1)
			}
			f.SetInput(player, input)
		}
	}
	return f
}

// The hashes hold on every processor. One changes only when the game does.
func TestBuiltInGamesKeepTheirHashes(t *testing.T) {
	for _, test := range []struct {
		definition     world.Definition
		params         map[string]any
		hash, counters string
	}{
		{runner.World(), nil, "34f0bf7d07141ac5", "[]"},
		{arena.World(), map[string]any{"size": 30.0}, "be08359cab65c537", "[{pickups 191} {blasts 31} {deaths 23}]"},
	} {
		f := play(t, test.definition, 60, test.params)
		hash := sha256.New()
		for range 1000 {
			f.ticks(1)
			for _, e := range f.Entities() {
				must(t, binary.Write(hash, binary.LittleEndian, []float64(e.After)))
				must(t, binary.Write(hash, binary.LittleEndian, e.Values))
			}
		}
		tick := f.account()
		equal(t, "hash", fmt.Sprintf("%x", hash.Sum(nil)[:8]), test.hash)
		equal(t, "counters", fmt.Sprint(tick.Counters), test.counters)
		equal(t, "failures", tick.Failures, nil)
	}
}

func TestATickThatAddsNoRowAllocatesNothing(t *testing.T) {
	f := play(t, arena.World(), 100, map[string]any{"pickups": 0.0, "blasts": 0.0})
	f.ticks(60)
	var tick measure.Tick
	equal(t, "allocations", testing.AllocsPerRun(50, func() {
		f.ticks(1)
		tick.Systems = tick.Systems[:0]
		tick.Reset()
		f.Account(&tick)
	}), 0)
}

func TestABlastThrowsStunsAndHurts(t *testing.T) {
	f := play(t, arena.World(), 2, map[string]any{"pickups": 0.0, "blasts": 0.0, "npcs": 0.0})
	f.inputs = nil
	f.ticks(1)
	near, far := f.player("p0"), f.player("p1")
	near.SetPose(world.Pose{X: 2.75, QW: 1})
	far.SetPose(world.Pose{X: -5.6, QW: 1})
	f.Add("bombs", "b", map[string]float64{"fuse": 2})
	f.ticks(2)
	start := near.Before.Pose()
	equal(t, "at half force", []float64{start.VX, start.VY, near.Get("health"), near.Get("stun")}, []float64{7, 3.5, 55, 14})
	equal(t, "written", []bool{near.Written, far.Written}, []bool{true, false})
	equal(t, "bombs", len(f.Rows("bombs")), 0)

	f.Add("pickups", "p", map[string]float64{"x": near.Get("x") + 0.9})
	f.ticks(1)
	equal(t, "after a pickup", []float64{near.Get("health"), near.Get("score"), far.Get("score")}, []float64{75, 1, 0})
}

func BenchmarkArenaTick(b *testing.B) {
	for players, size := range map[int]float64{200: 100, 2000: 316} {
		b.Run(fmt.Sprint(players), func(b *testing.B) {
			f := play(b, arena.World(), players, map[string]any{"size": size})
			f.ticks(60)
			b.ReportAllocs()
			for b.Loop() {
				f.ticks(1)
			}
		})
	}
}

package plain_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"simulate.example/simulate"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/plain"
	"simulate.example/simulate/world/worldtest"
)

type gunner struct {
	X     float64
	Clock uint8
}

type shell struct {
	Pos, Vel vec
	Age      uint8
}

// gunners fire every 20 steps, and a shell flies for 10. The server's starts so far ahead.
func gunners(t *testing.T, ahead float64) world.Definition {
	definition, err := plain.Game[gunner, keys]{
		Name:  "gunners",
		Spawn: func(*rand.Rand, world.Context) gunner { return gunner{} },
		Step: func(g *gunner, input keys, dt float64, context *plain.Context[gunner]) {
			g.X += float64(float64(input.Steer) * dt)
			if g.Clock = (g.Clock + 1) % 20; g.Clock > 0 {
				return
			}
			fired := shell{Pos: vec{X: g.X}, Vel: vec{X: 30}}
			if context.Side == world.Server {
				fired.Pos.X += ahead
			}
			plain.Add(context, "shells", fired)
		},
		Spawnable: []plain.Kind[gunner]{plain.Spawnable[gunner, shell]{
			Name: "shells",
			Step: func(s *shell, dt float64, context *plain.Context[gunner]) {
				known := false
				for other := range plain.All[shell](context, "shells") {
					known = known || other == s
				}
				if !known || context.Maker() == nil {
					panic("a shell lacks its place or its maker")
				}
				s.Pos.X += float64(s.Vel.X * dt)
				if s.Age++; s.Age == 10 {
					plain.Remove(context, s)
				}
			},
		}},
	}.World()
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

func TestAStepFires(t *testing.T) {
	worldtest.Check(t, gunners(t, 0))
	for ahead, want := range map[float64]string{0: "{24 0 0} {24 0 0} 0/240", 0.5: "{24 0 0} {24 0 0} 24/240"} {
		scenario, err := scenarios.Parse("gunners.yaml", []byte(`{world: gunners, bots: 4, ramp: 0s, warmup: 1s, duration: 2s,
network: {rtt: 80ms}, server: {snapshot_every: 1}, check: {allow: [server-only]}}`))
		if err != nil {
			t.Fatal(err)
		}
		rep, err := simulate.Run(t.Context(), scenario, gunners(t, ahead))
		if err != nil {
			t.Fatal(err)
		}
		if s := rep.Mispredictions.Spawns; fmt.Sprintf("%v %v %d/%d", s.Made, s.Removed, s.Count, s.Judged) != want {
			t.Errorf("got %+v, want %s", s, want)
		}
	}
}

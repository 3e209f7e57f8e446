// Package slider is the smallest world that tests of the cores can do sums on.
// A step is 20 ms, and moves each player's slider along x by exactly its steer.
// Only tests import it.
package slider

import (
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Period is one step.
const Period = 20 * time.Millisecond

// The fields of a slider's row. A crate has only X and Z.
const (
	X = iota
	Z
	Steer
)

// Body is a player's slider, or a crate, which never moves by itself.
type Body struct {
	world.Pose
	Crate bool
	steer float64
}

// World says what a test adds to the game. Each part is optional.
type World struct {
	Rules world.Rules
	// AfterMove ends each step.
	AfterMove func(side world.Side, bodies []*Body)
}

// Start resolves the game under a scenario's overrides, and starts a host for it.
func (w World) Start(t testing.TB, overrides ...string) (*game.Game, engine.Host) {
	t.Helper()
	place := []world.Field{{Name: "x", Type: world.F32}, {Name: "z", Type: world.F32}}
	body := map[string]string{"x": "x", "z": "z"}
	definition := &world.Definition{
		Name: "slider",
		Schema: world.Schema{
			{Name: "sliders", Owned: true, Fields: append(place, world.Field{Name: "steer", Type: world.F32}), Body: body, Intents: []string{"steer"}},
			{Name: "crates", Fields: place, Body: body},
		},
		New:   func(context world.Context) world.Stepper { return &stepper{World: w, side: context.Side} },
		Rules: func(world.Context) world.Rules { return w.Rules },
	}
	scenario, err := scenarios.Parse("slider.yaml", []byte("{world: slider, server: {tick_rate: 50, snapshot_every: 1}}"), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.FromGo(definition, nil))
	if err != nil {
		t.Fatal(err)
	}
	host, err := g.StartHost()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	return g, host
}

type stepper struct {
	World
	side   world.Side
	bodies []*Body
}

func (s *stepper) CreateBody(collection, _ string, _ world.Record) world.Body {
	body := &Body{Crate: collection == "crates"}
	s.bodies = append(s.bodies, body)
	return body
}

func (s *stepper) RemoveBody(body world.Body) {
	s.bodies = slices.DeleteFunc(s.bodies, func(b *Body) bool { return b == body })
}

func (s *stepper) ReadPose(body world.Body, into *world.Pose) { *into = body.(*Body).Pose }
func (s *stepper) WritePose(body world.Body, pose world.Pose) { body.(*Body).Pose = pose }

func (s *stepper) ApplyIntent(_ string, body world.Body, record world.Record) {
	if b := body.(*Body); !b.Crate {
		b.steer = record.Get("steer")
	}
}

func (s *stepper) Step(dt float64) {
	for _, b := range s.bodies {
		b.X += float64(b.steer * (dt / Period.Seconds()))
	}
	if s.AfterMove != nil {
		s.AfterMove(s.side, s.bodies)
	}
}

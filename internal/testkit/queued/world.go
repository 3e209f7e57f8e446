// Package queued plays one player against a server that queues inputs and
// acknowledges the last one applied, with faults planted in it and with no clock.
// Only tests import it.
package queued

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Timestep is the client's.
const Timestep = 1.0 / 60

// State is a player, and Input how it steers along x and z.
type (
	State struct{ X, Z, VX, VZ, Count float64 }
	Input = [2]float64
)

// edge is where the floor ends.
const edge = 9.37

// Move is the step that both sides share. The fan, if there is one, blows harder the further out it stands.
func (m *Match) Move(s State, input Input, dt, fan float64) State {
	speed := m.Speed / max(1, math.Hypot(input[0], input[1]))
	if m.Counts {
		s.Count++
		speed *= 1 + math.Mod(s.Count, 7)/7
	}
	share := 1.0
	if m.Grip > 0 {
		share = m.Grip * dt
	}
	s.VX, s.VZ = s.VX*(1-share)+input[0]*speed*share, s.VZ*(1-share)+input[1]*speed*share
	s.X, s.Z = s.X+(s.VX+fan)*dt, s.Z+s.VZ*dt
	if m.Walls {
		s.X, s.Z = min(max(s.X, -edge), edge), min(max(s.Z, -edge), edge)
	}
	return s
}

// sendsVelocity is false where a step does not go on from the last one's.
func (m *Match) sendsVelocity() bool { return m.Grip > 0 && !m.Unsent }

// World is the client's half of the match's game.
func (m *Match) World() *world.Definition {
	kind := world.F64
	if m.Single {
		kind = world.F32
	}
	players := world.Collection{Name: "players", Owned: true, Body: map[string]string{"x": "x", "z": "z"}, Intents: []string{"right", "down"}}
	for _, name := range []string{"right", "down", "x", "z", "vx", "vz"} {
		players.Fields = append(players.Fields, world.Field{Name: name, Type: kind})
	}
	if m.sendsVelocity() {
		players.Body["vx"], players.Body["vz"] = "vx", "vz"
	}
	fans := world.Collection{Name: "fans", Fields: []world.Field{{Name: "x", Type: kind}}, Body: map[string]string{"x": "x"}}
	return &world.Definition{Name: "queued", Schema: world.Schema{players, fans}, New: func(world.Context) world.Stepper { return &stepper{match: m} }}
}

// Start resolves the match's game, and starts a host for it.
func (m *Match) Start(t testing.TB) (*game.Game, engine.Host) {
	t.Helper()
	model := "queue"
	if m.Numbered {
		model = "step"
	} else if m.Newest {
		model = "newest"
	}
	scenario, err := scenarios.Parse("queued.yaml", []byte("world: queued"), "server.inputs="+model, fmt.Sprint("server.snapshot_every=", m.Every),
		fmt.Sprint("prediction.epsilon=", cmp.Or(m.Epsilon, 0.01)))
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.FromGo(m.World(), nil))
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

type body struct {
	State
	input Input
	fan   bool
}

type stepper struct {
	match  *Match
	bodies []*body
}

func (s *stepper) CreateBody(collection, _ string, _ world.Record) world.Body {
	b := &body{fan: collection == "fans"}
	s.bodies = append(s.bodies, b)
	return b
}

func (s *stepper) RemoveBody(gone world.Body) {
	s.bodies = slices.DeleteFunc(s.bodies, func(b *body) bool { return b == gone })
}

func (s *stepper) ReadPose(of world.Body, into *world.Pose) {
	b := of.(*body)
	*into = world.Pose{X: b.X, Z: b.Z, VX: b.VX, VZ: b.VZ, QW: 1}
}

func (s *stepper) WritePose(of world.Body, pose world.Pose) {
	b := of.(*body)
	b.X, b.Z, b.VX, b.VZ = pose.X, pose.Z, pose.VX, pose.VZ
}

func (s *stepper) ApplyIntent(_ string, of world.Body, record world.Record) {
	if b := of.(*body); !b.fan {
		b.input = Input{record.Get("right"), record.Get("down")}
	}
}

func (s *stepper) Step(dt float64) {
	var fan float64
	for _, b := range s.bodies {
		if b.fan {
			fan = b.X
		}
	}
	for _, b := range s.bodies {
		if !b.fan {
			b.State = s.match.Move(b.State, b.input, dt, fan)
		}
	}
}

// Package recordingtest records runs of a toy world, for the tests of what reads recordings.
package recordingtest

import (
	"bytes"
	"slices"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Toy is a world of carts on a line, with faults to switch on. With none, a cart moves 0.1 a step.
type Toy struct {
	// Limp skips each third step, by a counter that is state only if the schema says so.
	Limp bool
	// Inertia makes the velocity matter.
	Inertia bool
	// Floor is the speed along z of a floor that only the server has.
	Floor float64
	// Pull draws a cart to the crates that a capped query returns, which the two sides order differently.
	Pull bool
	// Also is called for each cart after each step, with the steps that its world has taken.
	Also  func(steps int, cart *Cart)
	Rules func() world.Rules
}

// Cart is a body.
type Cart struct {
	world.Pose
	ID           string
	Steer, Count float64
	still        bool
}

const scenario = `{world: toy, bots: 3, ramp: 0s, warmup: 1s, duration: 2s, network: {rtt: 100ms},
behavior: {steer: {choose: [-1, 1], every: 200ms}},
schema: {
  carts: {owned: true, fields: {x: f32, z: f32, vx: f32, steer: i8, count: u8}, body: {x: x, z: z, vx: vx}, intents: [steer]},
  crates: {count: 4, fields: {x: f32}, body: {x: x}, spawn: {x: {between: [-9, 9]}}}}}`

// Game resolves the toy's scenario under some overrides.
func (t Toy) Game(tb testing.TB, overrides ...string) *game.Game {
	tb.Helper()
	definition := &world.Definition{Name: "toy", New: func(c world.Context) world.Stepper { return &track{Toy: t, context: c, gravity: 1} }}
	if t.Rules != nil {
		definition.Rules = func(world.Context) world.Rules { return t.Rules() }
	}
	s, err := scenarios.Parse("toy.yaml", []byte(scenario), overrides...)
	Must(tb, err)
	g, err := game.Resolve(s, game.FromGo(definition, nil))
	Must(tb, err)
	return g
}

// Record runs a game, in virtual time unless the options name a server.
func Record(tb testing.TB, g *game.Game, options run.Options) []byte {
	tb.Helper()
	var file bytes.Buffer
	w := recording.NewWriter(&file, recording.Describe(g, ".", false))
	options.Virtual, options.Checked, options.Journal = options.Server == nil, &report.Check{}, w
	session := run.New(g, options)
	_, err := session.Run(tb.Context())
	Must(tb, err)
	_, err = w.Finish(recording.EpisodesOf(g, session.Worst()), recording.Ending{})
	Must(tb, err)
	return file.Bytes()
}

// Open reads a recording.
func Open(tb testing.TB, file []byte) *recording.Recording {
	tb.Helper()
	r, err := recording.Read(bytes.NewReader(file))
	Must(tb, err)
	return r
}

// Must ends a test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Before is rules that change every cart before one step.
func Before(step int64, change func(world.Row)) func() world.Rules {
	return func() world.Rules {
		return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
			for _, row := range room.Rows("carts") {
				if room.Step()+1 == step {
					change(row)
				}
			}
		}}
	}
}

type track struct {
	Toy
	context       world.Context
	carts, crates []*Cart
	steps         int
	gravity       float64
}

func (t *track) CreateBody(collection, id string, _ world.Record) world.Body {
	c := &Cart{ID: id}
	if collection == "carts" {
		t.carts = append(t.carts, c)
	} else {
		t.crates = append(t.crates, c)
	}
	return c
}

func (t *track) RemoveBody(body world.Body) {
	gone := func(c *Cart) bool { return c == body }
	t.carts, t.crates = slices.DeleteFunc(t.carts, gone), slices.DeleteFunc(t.crates, gone)
}

func (t *track) Configure(settings world.Settings)           { t.gravity = settings.Gravity.Y }
func (t *track) ReadPose(b world.Body, into *world.Pose)     { *into = b.(*Cart).Pose }
func (t *track) WritePose(b world.Body, pose world.Pose)     { b.(*Cart).Pose = pose }
func (t *track) ReadState(b world.Body, into world.Record)   { into.Set("count", b.(*Cart).Count) }
func (t *track) WriteState(b world.Body, state world.Record) { b.(*Cart).Count = state.Get("count") }
func (t *track) SetKinematic(b world.Body, kinematic bool)   { b.(*Cart).still = kinematic }

func (t *track) ApplyIntent(_ string, b world.Body, record world.Record) {
	if record.Has("steer") {
		b.(*Cart).Steer = record.Get("steer")
	}
}

func (t *track) Step(dt float64) {
	t.steps++
	for _, c := range t.carts {
		if c.still {
			continue
		}
		if t.Inertia {
			c.VX = float64(c.VX*0.9) + float64(c.Steer*0.6)
		} else {
			c.VX = c.Steer * 6 * t.gravity
		}
		if c.Count = float64(int(c.Count+1) % 3); !t.Limp || c.Count != 0 {
			c.X += float64(c.VX * dt)
		}
		if t.context.Side == world.Server {
			c.Z += float64(t.Floor * dt)
		}
		if t.Pull {
			c.Z += float64(t.pull() * dt)
		}
		if t.Also != nil {
			t.Also(t.steps, c)
		}
	}
}

func (t *track) pull() (sum float64) {
	hits := slices.Clone(t.crates)
	if t.context.Side == world.Server {
		slices.Reverse(hits)
	}
	for _, crate := range world.Cap(t.context.Queries, "pull", hits) {
		sum += crate.X
	}
	return sum
}

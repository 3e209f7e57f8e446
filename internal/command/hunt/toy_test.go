package hunt_test

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

const toyScenario = `
world: toy
server: {query_cap: 3}
schema:
  walkers:
    owned: true
    fields: {x: f32, z: f32, east: i8, north: i8, a: u8, b: u8, c: u8, d: u8, combo: u8, held: u8, score: u8}
    body: {x: x, z: z}
    intents: [east, north, a, b, c, d]
    state: [combo, held]
  posts: {count: 1, fields: {x: f32}, body: {x: x}, spawn: {x: 100}}
behavior:
  a: {press: 50ms, every: 3s}
  b: {press: 50ms, every: 3s}
  c: {press: 50ms, every: 3s}
  d: {press: 50ms, every: 3s}
`

type walker struct {
	id                string
	post, proxy       bool
	x, z, combo, held float64
	charge            float64
}

// toy has walkers that go 6 units a second, and a lock that opens to c, a, c, b. A quirk runs on each walker after it moves.
type toy struct {
	world.Context
	bodies []*walker
	quirk  func(t *toy, w *walker)
}

func (t *toy) CreateBody(collection, id string, _ world.Record) world.Body {
	t.bodies = append(t.bodies, &walker{id: id, post: collection == "posts"})
	return t.bodies[len(t.bodies)-1]
}

func (t *toy) RemoveBody(body world.Body) {
	t.bodies = slices.DeleteFunc(t.bodies, func(w *walker) bool { return w == body })
}

func (*toy) ReadPose(body world.Body, into *world.Pose) {
	*into = world.Pose{X: body.(*walker).x, Z: body.(*walker).z, QW: 1}
}

func (*toy) WritePose(body world.Body, pose world.Pose) {
	body.(*walker).x, body.(*walker).z = pose.X, pose.Z
}

func (*toy) ReadState(body world.Body, into world.Record) {
	into.Set("combo", body.(*walker).combo)
	into.Set("held", body.(*walker).held)
}

func (*toy) WriteState(body world.Body, state world.Record) {
	body.(*walker).combo, body.(*walker).held = state.Get("combo"), state.Get("held")
}

func (*toy) SetKinematic(body world.Body, kinematic bool) { body.(*walker).proxy = kinematic }

func (*toy) ApplyIntent(_ string, body world.Body, record world.Record) {
	w := body.(*walker)
	if w.post {
		return
	}
	w.x += record.Get("east") / 10
	w.z += record.Get("north") / 10
	buttons := record.Get("a") + 2*record.Get("b") + 4*record.Get("c") + 8*record.Get("d")
	if buttons != 0 && buttons != w.held {
		if w.combo < 4 && buttons == []float64{4, 1, 4, 2}[int(w.combo)] {
			w.combo++
		} else {
			w.combo = 0
		}
	}
	w.held = buttons
}

func (t *toy) Step(float64) {
	for _, w := range t.bodies {
		if !w.post && !w.proxy && t.quirk != nil {
			t.quirk(t, w)
		}
	}
}

// variant is a toy with a quirk, or with room code that runs on each walker before each step.
type variant struct {
	quirk func(t *toy, w *walker)
	rule  func(room world.Room, row world.Row)
}

func (v variant) game(t testing.TB, overrides ...string) *game.Game {
	t.Helper()
	definition := world.Definition{Name: "toy", New: func(c world.Context) world.Stepper { return &toy{Context: c, quirk: v.quirk} }}
	if v.rule != nil {
		definition.Rules = func(world.Context) world.Rules {
			return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
				for _, row := range room.Rows("walkers") {
					v.rule(room, row)
				}
			}}
		}
	}
	return must(load.Game(t.Context(), must(scenarios.Parse("toy.yaml", []byte(toyScenario), overrides...)), []world.Definition{definition}))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

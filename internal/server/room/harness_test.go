package room_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// puck is the toy's body. Its push is its velocity, so it moves push/10 a step.
type puck struct {
	pose world.Pose
	// steps is state, and hidden is not.
	steps, hidden float64
}

type rink struct {
	pucks []*puck
	trace func(string)
}

func (k *rink) CreateBody(string, string, world.Record) world.Body {
	k.pucks = append(k.pucks, &puck{})
	return k.pucks[len(k.pucks)-1]
}

func (k *rink) RemoveBody(body world.Body) {
	k.pucks = slices.DeleteFunc(k.pucks, func(p *puck) bool { return p == body })
}
func (k *rink) ReadPose(b world.Body, into *world.Pose)    { *into = b.(*puck).pose }
func (k *rink) WritePose(b world.Body, pose world.Pose)    { b.(*puck).pose = pose }
func (k *rink) ReadState(b world.Body, into world.Record)  { into.Set("steps", b.(*puck).steps) }
func (k *rink) WriteState(b world.Body, from world.Record) { b.(*puck).steps = from.Get("steps") }
func (k *rink) Update(float64)                             { k.trace("stepper update") }
func (k *rink) PhysicsUpdate(float64)                      { k.trace("stepper physics update") }
func (k *rink) Configure(s world.Settings)                 { k.trace(fmt.Sprint("gravity ", s.Gravity.Y)) }

func (k *rink) ApplyIntent(_ string, b world.Body, row world.Record) {
	b.(*puck).pose.VX = row.Get("push")
}

func (k *rink) Step(dt float64) {
	k.trace("step")
	for _, p := range k.pucks {
		p.pose.X += float64(p.pose.VX * dt)
		p.pose.Y += float64(p.pose.VY * dt)
		p.steps++
		p.hidden++
	}
}

const toyScenario = `
world: toy
server: {tick_rate: 10, history: 3, callback_budget: 10ms, query_cap: 2}
schema:
  players:
    owned: true
    fields: &fields {x: f32, y: f32, push: f32, steps: u16, health: u8}
    body: {x: x, y: y}
    intents: [push]
    state: [steps]
    spawn: {health: 100}
  npcs:
    count: 2
    fields: *fields
    body: {x: x, y: y}
    intents: [push]
    state: [steps]
    spawn: {health: 100}
  scores:
    fields: {points: u8, luck: f64}
    spawn: {luck: {between: [0, 1]}}
`

// lateHost fills reads only at Collect, as a world in another process does.
type lateHost struct {
	engine.Host
	fills    []func()
	collects int
	fault    error
}

type lateWorld struct {
	engine.World
	host *lateHost
}

func (h *lateHost) Open(options engine.Options) engine.World {
	return lateWorld{h.Host.Open(options), h}
}

func (h *lateHost) Collect() error {
	for _, fill := range h.fills {
		fill()
	}
	h.fills, h.collects = nil, h.collects+1
	if h.fault != nil {
		return h.fault
	}
	return h.Host.Collect()
}

func (w lateWorld) Read(slot int, into layout.Vector) {
	read := slices.Clone(into)
	w.World.Read(slot, read)
	w.host.fills = append(w.host.fills, func() { copy(into, read) })
}

// fixture is a room, and its clock.
type fixture struct {
	*room.Room
	t       testing.TB
	host    *lateHost
	now     time.Duration
	trace   []string
	context world.Context
	// inputs, if set, runs as each pass begins.
	inputs func()
}

func (f *fixture) Now() time.Duration    { return f.now }
func (f *fixture) Spend(d time.Duration) { f.now += d }
func (f *fixture) note(line string)      { f.trace = append(f.trace, line) }

func resolve(t testing.TB, definition world.Definition, scenario *scenarios.Scenario) (*game.Game, engine.Host) {
	t.Helper()
	g, err := game.Resolve(scenario, game.FromGo(&definition, scenario.Params))
	must(t, err)
	host, err := g.StartHost()
	must(t, err)
	return g, host
}

// start opens the toy at step 100, with no rules at all if they are nil.
func (f *fixture) start(t testing.TB, rules *world.Rules, overrides ...string) (err error) {
	t.Helper()
	definition := world.Definition{Name: "toy", New: func(world.Context) world.Stepper { return &rink{trace: f.note} }}
	if rules != nil {
		definition.Rules = func(context world.Context) world.Rules {
			f.context = context
			return *rules
		}
	}
	scenario, err := scenarios.Parse("toy.yaml", []byte(toyScenario), overrides...)
	must(t, err)
	g, host := resolve(t, definition, scenario)
	f.t, f.host = t, &lateHost{Host: host}
	f.Room, err = room.New(room.Config{Game: g, Host: f.host, Step: 100, Clock: f})
	return err
}

func open(t testing.TB, rules *world.Rules, overrides ...string) *fixture {
	t.Helper()
	f := &fixture{}
	must(t, f.start(t, rules, overrides...))
	return f
}

func (f *fixture) tryTick(passes int) (err error) {
	then := func(next error) {
		if err == nil {
			err = next
		}
	}
	then(f.Update(1.0 / 60))
	then(f.DefaultSystems(1.0 / 60))
	then(f.Joins())
	then(f.Deaths())
	then(f.PushSettings())
	for range passes {
		if f.inputs != nil {
			f.inputs()
		}
		then(f.PhysicsUpdate())
		then(f.PhysicsSystems())
		then(f.Simulate())
	}
	then(f.Transforms())
	then(f.ClearEvents())
	then(f.Tail())
	return err
}

// ticks runs some ticks of one pass each.
func (f *fixture) ticks(count int) {
	for range count {
		must(f.t, f.tryTick(1))
	}
}

func (f *fixture) account() (tick measure.Tick) {
	f.Account(&tick)
	return tick
}

func (f *fixture) npc(id string) *room.Entity    { return f.Row("npcs", id).(*room.Entity) }
func (f *fixture) player(id string) *room.Entity { return f.Row("players", id).(*room.Entity) }

func (f *fixture) names() (names []string) {
	for _, e := range f.Entities() {
		names = append(names, fmt.Sprintf("%d %s/%s", e.Serial, e.Collection(), e.ID()))
	}
	return names
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	near := cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) < 1e-12 })
	if diff := cmp.Diff(want, got, near, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

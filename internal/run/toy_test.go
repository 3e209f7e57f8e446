package run

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// toy is a world of skaters on a line, with faults to switch on. With none, a
// skater moves 0.1 a step and touches nothing.
type toy struct {
	speed      float64 // units a second; 0 is 6
	inertia    float64 // the share of its velocity that a skater keeps each step
	origin     float64
	spread     float64 // of the spawn points
	floor      float64 // the speed of a floor that only the server has
	stamina    bool    // a counter outside the schema slows a skater now and then
	pushing    bool
	pulling    bool // each skater is drawn to the crates that a capped query returns
	crates     int
	predicted  bool // others' skaters are predicted too
	rules      func() world.Rules
	behavior   func() world.Behavior
	afterBirth func(side world.Side, body *skater) // called for every body in every step
}

type skater struct {
	id               string
	pose             world.Pose
	steer, fuel      float64
	tired            int
	kinematic, crate bool
}

type rink struct {
	toy
	context world.Context
	bodies  []*skater
}

func (t toy) definition() world.Definition {
	f32 := func(names ...string) (fields []world.Field) {
		for _, name := range names {
			fields = append(fields, world.Field{Name: name, Type: world.F32})
		}
		return fields
	}
	place := map[string]world.Range{"x": {Min: t.origin - t.spread, Max: t.origin + t.spread}}
	d := world.Definition{
		Name: "toy",
		Schema: world.Schema{{
			Name: "skaters", Owned: true, Predicted: t.predicted,
			Fields:  append(f32("x", "z", "vx", "vz", "qy", "qw", "steer"), world.Field{Name: "fuel", Type: world.U8}),
			Body:    map[string]string{"x": "x", "z": "z", "vx": "vx", "vz": "vz", "qy": "qy", "qw": "qw"},
			Intents: []string{"steer"}, State: []string{"fuel"}, Spawn: place,
		}, {
			Name: "crates", Count: t.crates, Predicted: t.predicted, Fields: f32("x", "z", "vx"),
			Body: map[string]string{"x": "x", "z": "z", "vx": "vx"}, Spawn: map[string]world.Range{"x": {Min: -5, Max: 5}, "z": {Min: -5, Max: 5}},
		}},
		New: func(context world.Context) world.Stepper { return &rink{toy: t, context: context} },
	}
	if t.rules != nil {
		d.Rules = func(world.Context) world.Rules { return t.rules() }
	}
	if t.behavior != nil {
		d.Behaviors = map[string]func() world.Behavior{"scripted": t.behavior}
	}
	return d
}

func (r *rink) CreateBody(collection, id string, _ world.Record) world.Body {
	body := &skater{id: id, crate: collection == "crates"}
	r.bodies = append(r.bodies, body)
	return body
}

func (r *rink) RemoveBody(body world.Body) {
	r.bodies = slices.DeleteFunc(r.bodies, func(b *skater) bool { return b == body })
}
func (r *rink) ReadPose(body world.Body, into *world.Pose)   { *into = body.(*skater).pose }
func (r *rink) WritePose(body world.Body, pose world.Pose)   { body.(*skater).pose = pose }
func (r *rink) ReadState(body world.Body, into world.Record) { into.Set("fuel", body.(*skater).fuel) }
func (r *rink) WriteState(body world.Body, from world.Record) {
	body.(*skater).fuel = from.Get("fuel")
}
func (r *rink) SetKinematic(body world.Body, kinematic bool) { body.(*skater).kinematic = kinematic }
func (r *rink) ApplyIntent(_ string, body world.Body, record world.Record) {
	if record.Has("steer") {
		body.(*skater).steer = record.Get("steer")
	}
}

func (r *rink) Step(dt float64) {
	speed := r.speed
	if speed == 0 {
		speed = 6
	}
	nudges := make([]float64, len(r.bodies))
	for i, b := range r.bodies {
		if r.afterBirth != nil {
			r.afterBirth(r.context.Side, b)
		}
		if !b.kinematic && !b.crate {
			nudges[i] = r.nudge(b, dt)
		}
	}
	for i, b := range r.bodies {
		if b.kinematic {
			continue
		}
		if !b.crate {
			b.pose.VX = b.pose.VX*r.inertia + b.steer*speed*(1-r.inertia)
		}
		if b.tired++; !r.stamina || b.tired%7 != 0 {
			b.pose.X += b.pose.VX*dt + nudges[i]
		}
		b.pose.Z += b.pose.VZ * dt
		if r.context.Side == world.Server {
			b.pose.Z += r.floor * dt
		}
	}
}

func (r *rink) nudge(b *skater, dt float64) (nudge float64) {
	var hits []*skater
	for _, other := range r.bodies {
		gap := b.pose.X - other.pose.X
		if other.crate && r.pulling {
			hits = append(hits, other)
		} else if r.pushing && other != b && !other.crate && math.Abs(gap) < 1 {
			share := 0.25
			if other.kinematic {
				share = 0.5
			}
			nudge += share * (math.Copysign(1, gap) - gap)
		}
	}
	if !r.pulling {
		return nudge
	}
	// Which hits a full buffer keeps is the engine's own business, and here the two sides' differ.
	if r.context.Side == world.Server {
		slices.Reverse(hits)
	}
	for _, hit := range world.Cap(r.context.Queries, "pull", hits) {
		nudge += hit.pose.Z * dt / 4
	}
	return nudge
}

// The test scenario's measured window is from step 60 to step 240.
const (
	windowStart = 60
	midRun      = 121
	toyScenario = "world: toy\nbots: 4\nramp: 0s\nwarmup: 1s\nduration: 3s\nnetwork: {rtt: 100ms}\nbehavior: {steer: {choose: [-1, 0, 1], every: 200ms}}\n"
)

func (t toy) game(tb testing.TB, overrides ...string) *game.Game {
	tb.Helper()
	scenario, err := scenarios.Parse("toy.yaml", []byte(toyScenario), overrides...)
	if err != nil {
		tb.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.FromGo(new(t.definition()), nil))
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// play runs a toy in virtual time. It skips the check, which would stop some faults short.
func (t toy) play(tb testing.TB, r rig, overrides ...string) *report.Report {
	tb.Helper()
	rep, err := Virtual(tb.Context(), t.game(tb, overrides...), Options{Checked: &report.Check{}, rig: r})
	if err != nil {
		tb.Fatal(err)
	}
	return rep
}

// eachSkater is rules that change every skater before the steps that match.
func eachSkater(when func(step int64) bool, change func(world.Row)) func() world.Rules {
	return func() world.Rules {
		return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
			if when(room.Step() + 1) {
				for _, row := range room.Rows("skaters") {
					change(row)
				}
			}
		}}
	}
}

func once(step int64) bool { return step == midRun }

func shove(by float64) func(world.Row) {
	return func(row world.Row) {
		pose := row.Pose()
		pose.X += by
		row.SetPose(pose)
	}
}

// reverseOnce is a behaviour that runs right, and from one step on left.
func reverseOnce() world.Behavior {
	return func(view *world.View, controls world.Controls) {
		controls.Set("steer", math.Copysign(1, float64(midRun-2-view.Step)))
	}
}

// relabel is a server that sends each step under the number of the one before.
func relabel(_ int, _ time.Duration, payload []byte) []byte {
	var header wire.Header
	entries, err := header.Decode(payload)
	if err != nil {
		panic(err)
	}
	header.Step--
	return append(header.Append(nil), entries...)
}

func near(got *float64, want float64) bool {
	return got != nil && math.Abs(*got-want) <= max(1e-9, want/500)
}

func describe(rep *report.Report) string {
	m := rep.Mispredictions
	if m == nil {
		return fmt.Sprint(rep.Verdict, rep.Reasons)
	}
	causes := map[string]int64{}
	for cause, count := range m.Causes {
		if count > 0 {
			causes[cause] = count
		}
	}
	longest := math.NaN()
	if m.Distance.Max != nil {
		longest = *m.Distance.Max
	}
	return fmt.Sprintf("%s %v: %d of %d mispredicted, longest %g, causes %v %v", rep.Verdict, rep.Reasons, m.Count, m.Judged, longest, causes, m.Mixed)
}

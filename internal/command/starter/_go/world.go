package main

import (
	"slices"

	"simulate.example/simulate/world"
)

const (
	thrust   = 30.0
	drag     = 3
	fullTank = 60
)

var skaters = world.Definition{
	Name: "skaters",
	Schema: world.Schema{{
		Name:  "skaters",
		Owned: true, // each bot steers one row
		Fields: []world.Field{
			{Name: "x", Type: world.F32}, {Name: "z", Type: world.F32},
			{Name: "vx", Type: world.F32}, {Name: "vz", Type: world.F32},
			{Name: "right", Type: world.I8}, {Name: "forward", Type: world.I8},
			{Name: "boost", Type: world.U8}, {Name: "fuel", Type: world.U8},
		},
		Body:    map[string]string{"x": "x", "z": "z", "vx": "vx", "vz": "vz"},
		Intents: []string{"right", "forward", "boost"},
		State:   []string{"fuel"},
		Spawn: map[string]world.Range{
			"x": {Min: -20, Max: 20}, "z": {Min: -20, Max: 20}, "fuel": {Min: fullTank, Max: fullTank},
		},
	}},
	New:    func(world.Context) world.Stepper { return &rink{} },
	Tuning: world.Tuning{Timestep: 1.0 / 60},
}

// rink is the physics that the server and every predicting client run. It must
// give the same numbers on both: no randomness, clock, map order or package-level state.
type rink struct{ skaters []*skater }

type skater struct {
	x, z, vx, vz float64
	fuel         float64 // outlives a step, so the schema lists it under State
	ax, az       float64 // set by ApplyIntent before every step
}

func (r *rink) CreateBody(collection, id string, record world.Record) world.Body {
	s := &skater{}
	r.skaters = append(r.skaters, s)
	return s
}

func (r *rink) RemoveBody(body world.Body) {
	r.skaters = slices.DeleteFunc(r.skaters, func(s *skater) bool { return s == body })
}

func (r *rink) ReadPose(body world.Body, into *world.Pose) {
	s := body.(*skater)
	*into = world.Pose{X: s.x, Z: s.z, QW: 1, VX: s.vx, VZ: s.vz}
}

func (r *rink) WritePose(body world.Body, pose world.Pose) {
	s := body.(*skater)
	s.x, s.z, s.vx, s.vz = pose.X, pose.Z, pose.VX, pose.VZ
}

func (r *rink) ReadState(body world.Body, into world.Record) {
	into.Set("fuel", body.(*skater).fuel)
}

func (r *rink) WriteState(body world.Body, state world.Record) {
	body.(*skater).fuel = state.Get("fuel")
}

func (r *rink) ApplyIntent(collection string, body world.Body, record world.Record) {
	s, push := body.(*skater), thrust
	if record.Get("boost") != 0 && s.fuel >= 2 {
		s.fuel, push = s.fuel-2, 2*thrust
	} else {
		s.fuel = min(s.fuel+1, fullTank)
	}
	s.ax, s.az = record.Get("right")*push, record.Get("forward")*push
}

// Step has a float64 around each product. Without it some processors fuse the
// product with the sum, and get other numbers than the rest.
func (r *rink) Step(dt float64) {
	for _, s := range r.skaters {
		s.vx += float64((s.ax - float64(s.vx*drag)) * dt)
		s.vz += float64((s.az - float64(s.vz*drag)) * dt)
		s.x += float64(s.vx * dt)
		s.z += float64(s.vz * dt)
	}
}

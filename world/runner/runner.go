// Package runner is the control among the built-in worlds: characters run and
// jump on an endless floor and never touch. With inputs on time it mispredicts
// nothing, so whatever a run reports comes from the network or the server.
package runner

import (
	"slices"

	"simulate.example/simulate/world"
)

// Speeds are in units a second.
const (
	runSpeed  = 6
	jumpSpeed = 8
	gravity   = -20
)

// World returns the game.
func World() world.Definition {
	return world.Definition{
		Name: "runner",
		Schema: world.Schema{{
			Name:  "runners",
			Owned: true,
			Fields: []world.Field{
				{Name: "x", Type: world.F32}, {Name: "y", Type: world.F32},
				{Name: "vx", Type: world.F32}, {Name: "vy", Type: world.F32},
				{Name: "move", Type: world.I8}, {Name: "jump", Type: world.U8},
			},
			Body:    map[string]string{"x": "x", "y": "y", "vx": "vx", "vy": "vy"},
			Intents: []string{"move", "jump"},
			Spawn:   map[string]world.Range{"x": {Min: -50, Max: 50}},
		}},
		New:    func(world.Context) world.Stepper { return &track{} },
		Params: map[string]world.Range{},
	}
}

type runner struct {
	x, y, vx, vy float64
	proxy        bool
}

type track struct{ runners []*runner }

func (t *track) CreateBody(string, string, world.Record) world.Body {
	r := &runner{}
	t.runners = append(t.runners, r)
	return r
}

func (t *track) RemoveBody(body world.Body) {
	t.runners = slices.DeleteFunc(t.runners, func(r *runner) bool { return r == body })
}

func (t *track) ReadPose(body world.Body, into *world.Pose) {
	r := body.(*runner)
	*into = world.Pose{X: r.x, Y: r.y, QW: 1, VX: r.vx, VY: r.vy}
}

func (t *track) WritePose(body world.Body, pose world.Pose) {
	r := body.(*runner)
	r.x, r.y, r.vx, r.vy = pose.X, pose.Y, pose.VX, pose.VY
}

func (t *track) SetKinematic(body world.Body, kinematic bool) { body.(*runner).proxy = kinematic }

// ProxyRange is 0, since runners never touch.
func (t *track) ProxyRange() float64 { return 0 }

func (t *track) ApplyIntent(_ string, body world.Body, record world.Record) {
	r := body.(*runner)
	r.vx = min(max(record.Get("move"), -1), 1) * runSpeed
	if record.Get("jump") != 0 && r.y <= 0 {
		r.vy = jumpSpeed
	}
}

func (t *track) Step(dt float64) {
	for _, r := range t.runners {
		if r.proxy {
			continue
		}
		r.vy = single(r.vy + float64(gravity*dt))
		r.x = single(r.x + float64(r.vx*dt))
		r.y = single(r.y + float64(r.vy*dt))
		if r.y <= 0 {
			r.y, r.vy = 0, 0
		}
	}
}

// single rounds as the wire does. A client that rebases then holds exactly what
// the server holds, and cannot land a step apart from it. The float64 around
// each product above keeps a processor from fusing it with the sum.
func single(value float64) float64 { return float64(float32(value)) }

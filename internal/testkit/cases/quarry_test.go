package cases_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"

	"simulate.example/simulate/world"
)

// quarry is a generated world of carts on a line, among belts and posts. All its variables change in
// play, all its belts and posts are moved, and all its room code writes. A fault makes one of them matter.
type quarry struct {
	speed, inertia float64
	// push is what a fault adds to a cart's velocity in a step.
	push func(w *pit, c *cart) float64
	// after is what a fault does to a cart at the end of a step.
	after func(w *pit, c *cart)
	// cools says that update lowers each cart's heat.
	cools bool
	// shover is the hook that moves carts, and line is where it does.
	shover string
	line   *string
}

const belts, posts = 4, 6

var quarryScenario = fmt.Sprintf(`
world: quarry
bots: 4
ramp: 0s
warmup: 1s
duration: 3s
schema:
  carts:
    owned: true
    fields: {x: f32, z: f32, vx: f32, steer: i8, fire: u8, heat: u8, load: u8, paint: u8, score: u16}
    body: {x: x, z: z, vx: vx}
    intents: [steer, fire]
    state: [heat, load, paint]
    spawn: {x: {between: [-2, 2]}}
  belts: {count: %d, fields: {x: f32, vx: f32, power: u8, size: u8}, body: {x: x, vx: vx}, state: [power, size], spawn: {x: {between: [8, 20]}}}
  posts: {count: %d, fields: {x: f32}, body: {x: x}, spawn: {x: {between: [-3, 3]}}}
`, belts, posts)

// cart is any body of a quarry.
type cart struct {
	name             string
	pose             world.Pose
	state            map[string]float64
	steer, fire      float64
	proxy, isCart    bool
	timer, shots     int
	charge, odometer float64
	gear             bool
	gun              *gun
}

type gun struct{ ammo, jams int }

type pit struct {
	*quarry
	side                world.Side
	bodies              []*cart
	gusts               int
	cooldowns           map[string]float64
	frameTime, drawTime float64
}

func (q *quarry) definition() world.Definition {
	return world.Definition{
		Name: "quarry",
		New: func(c world.Context) world.Stepper {
			return &pit{quarry: q, side: c.Side, cooldowns: map[string]float64{}, frameTime: 1.0 / 60}
		},
		Rules: func(world.Context) world.Rules {
			hook := func(name string) func(world.Room, float64) {
				return func(room world.Room, _ float64) { q.write(name, room) }
			}
			system := func(name string, phase world.Phase) world.System {
				return world.System{Name: name, Phase: phase, Run: func(room world.Room, _ world.Query, _ float64) { q.write(name, room) }}
			}
			return world.Rules{
				Update: hook("update"), PhysicsUpdate: hook("physics-update"),
				Systems: []world.System{system("tolls", world.DefaultPhase), system("magnets", world.PhysicsPhase), {Name: "scenery", Run: moveScenery}},
			}
		},
	}
}

// write is the body of every hook. Each keeps score and writes a pose, but only the shover's changes it.
func (q *quarry) write(hook string, room world.Room) {
	for _, row := range room.Rows("carts") {
		row.Set("score", float64(room.Step()))
		if room.Step()%37 != 0 {
			continue
		}
		if hook != q.shover {
			row.SetPose(row.Pose())
			continue
		}
		_, file, line, _ := runtime.Caller(0)
		row.Set("x", row.Get("x")+1)
		*q.line = file + ":" + strconv.Itoa(line+1)
	}
}

func moveScenery(room world.Room, _ world.Query, _ float64) {
	for i, belt := range room.Rows("belts") {
		if room.Step()%40 == 0 {
			turn := room.Step()/40 + int64(i)
			belt.Set("vx", float64(turn%2*6-3))
			belt.Set("power", float64(turn%3*3))
		}
	}
	for _, post := range room.Rows("posts") {
		post.Set("x", 6*room.Random()-3)
	}
}

func (w *pit) CreateBody(collection, id string, _ world.Record) world.Body {
	c := &cart{name: collection + "/" + id, isCart: collection == "carts", state: map[string]float64{}, gun: &gun{ammo: 12}}
	w.bodies = append(w.bodies, c)
	return c
}

func (w *pit) RemoveBody(body world.Body) {
	w.bodies = slices.DeleteFunc(w.bodies, func(c *cart) bool { return c == body })
}

// find returns a body, or one at rest if the world lacks it.
func (w *pit) find(name string) *cart {
	if at := slices.IndexFunc(w.bodies, func(c *cart) bool { return c.name == name }); at >= 0 {
		return w.bodies[at]
	}
	return &cart{}
}

var stateFields = []string{"heat", "load", "paint", "power", "size"}

func (*pit) ReadPose(body world.Body, into *world.Pose)   { *into = body.(*cart).pose }
func (*pit) WritePose(body world.Body, pose world.Pose)   { body.(*cart).pose = pose }
func (*pit) SetKinematic(body world.Body, kinematic bool) { body.(*cart).proxy = kinematic }

func (*pit) ReadState(body world.Body, into world.Record) {
	for _, field := range stateFields {
		if into.Has(field) {
			into.Set(field, body.(*cart).state[field])
		}
	}
}

func (*pit) WriteState(body world.Body, from world.Record) {
	for _, field := range stateFields {
		if from.Has(field) {
			body.(*cart).state[field] = from.Get(field)
		}
	}
}

func (*pit) ApplyIntent(_ string, body world.Body, record world.Record) {
	if c := body.(*cart); c.isCart {
		c.steer, c.fire = record.Get("steer"), record.Get("fire")
	}
}

func (w *pit) Update(dt float64) {
	w.frameTime, w.drawTime = dt, w.drawTime+dt
	for _, c := range w.bodies {
		if w.cools && c.isCart && !c.proxy {
			c.state["heat"] = max(0, c.state["heat"]-1)
		}
	}
}

func (w *pit) Step(dt float64) {
	w.gusts = (w.gusts + 1) % 50
	for _, c := range w.bodies {
		if c.proxy {
			continue
		}
		if c.isCart {
			w.drive(c, dt)
		}
		if w.after != nil {
			w.after(w, c)
		}
	}
}

func (w *pit) drive(c *cart, dt float64) {
	c.timer, c.charge, c.odometer = (c.timer+1)%31, 0.95*c.charge+0.05*c.steer, c.odometer+math.Abs(c.pose.VX)*dt
	w.cooldowns[c.name] = max(0, w.cooldowns[c.name]-1)
	if c.fire > 0 {
		c.shots, c.gear, c.gun.ammo, c.gun.jams = c.shots+1, !c.gear, max(0, c.gun.ammo-1), c.gun.jams+c.shots%2
		if w.cooldowns[c.name] == 0 {
			w.cooldowns[c.name] = 20
		}
	} else if c.gun.ammo == 0 {
		c.gun.ammo = 12
	}
	c.pose.VX = c.pose.VX*w.inertia + c.steer*w.speed*(1-w.inertia)
	if c.pose.X += c.pose.VX * dt; w.push != nil {
		c.pose.X += w.push(w, c) * dt
	}
}

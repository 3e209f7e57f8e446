package arena

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/base/pool"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/space"
)

// Products are wrapped in float64 so that no processor fuses them with a sum.

// Lengths are in units and times in seconds.
const (
	radius    = 0.5
	runSpeed  = 6
	jumpSpeed = 8
	gravity   = -20
	// Grip is how fast velocity follows the intent, and pushRate how fast a
	// character gives way to an overlap, both per second.
	groundGrip, airGrip = 12, 2
	pushRate            = 15
	// restSpeed is where braking ends, so that a standing character costs no bytes.
	restSpeed = 0.01
)

type character struct {
	at, velocity world.Vec3
	// stun is the steps left in which intents do nothing.
	stun  float64
	proxy bool

	// These are set afresh in every step.
	moveX, moveZ, pushX, pushZ float64
	jump                       bool
}

// floor is the stepper that the server and the clients share.
type floor struct {
	edge       float64
	characters []*character
	spare      pool.Pool[character]
	index      *space.Index[*character]
}

func newFloor(context world.Context) world.Stepper {
	return &floor{edge: edgeOf(context), index: space.New[*character](context.Queries, 4*radius)}
}

func (f *floor) CreateBody(collection, _ string, _ world.Record) world.Body {
	if collection != players && collection != npcs {
		return nil
	}
	c := f.spare.Get()
	*c = character{}
	f.characters = append(f.characters, c)
	return c
}

func (f *floor) RemoveBody(body world.Body) {
	f.characters = slices.DeleteFunc(f.characters, func(c *character) bool { return c == body })
	f.spare.Put(body.(*character))
}

func (f *floor) ReadPose(body world.Body, into *world.Pose) {
	c := body.(*character)
	*into = world.Pose{X: c.at.X, Y: c.at.Y, Z: c.at.Z, QW: 1, VX: c.velocity.X, VY: c.velocity.Y, VZ: c.velocity.Z}
}

func (f *floor) WritePose(body world.Body, pose world.Pose) {
	c := body.(*character)
	c.at, c.velocity = world.Vec3{X: pose.X, Y: pose.Y, Z: pose.Z}, world.Vec3{X: pose.VX, Y: pose.VY, Z: pose.VZ}
}

func (f *floor) ReadState(body world.Body, into world.Record) {
	into.Set("stun", body.(*character).stun)
}

func (f *floor) WriteState(body world.Body, state world.Record) {
	if c := body.(*character); !c.proxy { // most writes are to proxies, which are never steered
		c.stun = state.Get("stun")
	}
}

func (f *floor) SetKinematic(body world.Body, kinematic bool) { body.(*character).proxy = kinematic }

// ProxyRange is where two characters touch, with room for rounding.
func (f *floor) ProxyRange() float64 { return 3 * radius }

func (f *floor) ApplyIntent(_ string, body world.Body, record world.Record) {
	c := body.(*character)
	c.moveX, c.moveZ, c.jump = record.Get("move_x"), record.Get("move_z"), record.Get("jump") != 0
	if length := math.Sqrt(float64(c.moveX*c.moveX) + float64(c.moveZ*c.moveZ)); length > 1 {
		c.moveX, c.moveZ = c.moveX/length, c.moveZ/length
	}
}

// Step measures every push before anyone moves, so creation order does not matter.
func (f *floor) Step(dt float64) {
	f.index.Reset()
	for _, c := range f.characters {
		f.index.AddSphere(c, c.at, radius, 0)
	}
	for _, c := range f.characters {
		if !c.proxy {
			c.feel(f.index.OverlapSphere("contacts", c.at, radius, space.Filter[*character]{Ignore: []*character{c}}))
		}
	}
	for _, c := range f.characters {
		if !c.proxy {
			c.steer(dt)
			c.move(dt, f.edge)
		}
	}
}

// feel sums how deep the others stand in the character, along the floor.
func (c *character) feel(others []*character) {
	c.pushX, c.pushZ = 0, 0
	for _, other := range others {
		away, distance := between(other.at, c.at)
		depth := 2*radius - distance
		c.pushX += float64(away.X * depth)
		c.pushZ += float64(away.Z * depth)
	}
}

func (c *character) steer(dt float64) {
	if c.stun > 0 {
		c.stun--
		c.moveX, c.moveZ, c.jump = 0, 0, false
	}
	grip := float64(airGrip)
	if c.at.Y <= 0 && c.velocity.Y <= 0 {
		grip = groundGrip
		if c.jump {
			c.velocity.Y = jumpSpeed
		}
	}
	share := min(float64(grip*dt), 1)
	c.velocity.X = approach(c.velocity.X, float64(c.moveX*runSpeed), share)
	c.velocity.Z = approach(c.velocity.Z, float64(c.moveZ*runSpeed), share)
	c.velocity.Y = single(c.velocity.Y + float64(gravity*dt))
}

func approach(speed, wanted, share float64) float64 {
	if math.Abs(wanted-speed) < restSpeed {
		return single(wanted)
	}
	return single(speed + float64((wanted-speed)*share))
}

func (c *character) move(dt, edge float64) {
	give := min(float64(pushRate*dt), 0.5)
	c.at.X, c.velocity.X = slide(c.at.X+float64(c.pushX*give), c.velocity.X, dt, -edge, edge)
	c.at.Z, c.velocity.Z = slide(c.at.Z+float64(c.pushZ*give), c.velocity.Z, dt, -edge, edge)
	c.at.Y, c.velocity.Y = slide(c.at.Y, c.velocity.Y, dt, 0, math.MaxFloat32)
}

// slide moves along one axis, and stops at either end.
func slide(at, speed, dt, low, high float64) (newAt, newSpeed float64) {
	switch at = single(at + float64(speed*dt)); {
	case at <= low:
		return low, max(speed, 0)
	case at >= high:
		return high, min(speed, 0)
	}
	return at, speed
}

// between returns the way from one point to another, which is zero if they coincide.
func between(from, to world.Vec3) (direction world.Vec3, distance float64) {
	x, y, z := to.X-from.X, to.Y-from.Y, to.Z-from.Z
	if distance = math.Sqrt(float64(x*x) + float64(y*y) + float64(z*z)); distance == 0 {
		return direction, 0
	}
	return world.Vec3{X: x / distance, Y: y / distance, Z: z / distance}, distance
}

package luascript

import (
	"cmp"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// A world knows only poses. So a push is a change of velocity, and a body
// that is not dynamic is put back where it was after each step.

// promotedTicks is how long an anchored body stays kinematic after it is moved.
const promotedTicks = 8

type motion struct {
	anchored, kinematic bool
	// madeStatic says that only its motion type anchors it, so that another type frees it.
	madeStatic bool
	// movedIn is the tick of the last write to the transform.
	movedIn int
	// heldAt is where a body that is not dynamic began the last step.
	heldAt world.Pose
	// gained is the velocity that forces add in the next step.
	gained world.Vec3
	// heldBy and pushedBy are the lines to blame for those writes.
	heldBy, pushedBy author
}

type author struct{ hook, location string }

func (s *Scripts) author() author { return author{s.running.name, s.vm.Location()} }

func velocityOf(p world.Pose) world.Vec3 { return world.Vec3{X: p.VX, Y: p.VY, Z: p.VZ} }

func motionMembers() map[string]member {
	setVelocity := func(l *lua.LState, e *entity, first int, to world.Vec3) {
		if e.takes(l, "a velocity") {
			e.writeVector(l, first, to)
		}
	}
	return map[string]member{
		"Velocity": {
			func(_ *lua.LState, e *entity) lua.LValue { return e.scripts.vm.Vector(velocityOf(e.row.Pose())) },
			func(l *lua.LState, e *entity) { setVelocity(l, e, layout.VX, luavm.CheckVector(l, 3)) },
		},
		"SetVelocity": method(func(l *lua.LState, e *entity) { setVelocity(l, e, layout.VX, luavm.CheckVector(l, 2)) }),
		"AngularVelocity": {
			func(_ *lua.LState, e *entity) lua.LValue {
				pose := e.row.Pose()
				return e.scripts.vm.Vector(world.Vec3{X: pose.WX, Y: pose.WY, Z: pose.WZ})
			},
			func(l *lua.LState, e *entity) { setVelocity(l, e, layout.WX, luavm.CheckVector(l, 3)) },
		},
		"ApplyImpulse": method(func(l *lua.LState, e *entity) {
			if change := e.perMass(l); e.takes(l, "an impulse") {
				e.writeVector(l, layout.VX, vec.Add(velocityOf(e.row.Pose()), change))
			}
		}),
		"ApplyForce": method(applyForce),
		"Anchored": {
			func(_ *lua.LState, e *entity) lua.LValue { return lua.LBool(e.anchored) },
			func(l *lua.LState, e *entity) { e.setMotion(l.CheckBool(3), e.kinematic); e.madeStatic = false },
		},
		"BodyMotion": {get: func(_ *lua.LState, e *entity) lua.LValue { return lua.LString(e.motionType()) }},
		"SetBodyMotion": method(func(l *lua.LState, e *entity) {
			switch kind := l.CheckString(2); kind {
			case "static":
				e.madeStatic = e.madeStatic || !e.anchored
				e.setMotion(true, false)
			case "dynamic", "kinematic":
				e.setMotion(e.anchored && !e.madeStatic, kind == "kinematic")
				e.madeStatic = false
			default:
				luavm.Fail(l, "%s", suggest.Unknown("motion type", kind, []string{"dynamic", "kinematic", "static"}))
			}
		}),
	}
}

func (e *entity) dynamic() bool { return !e.anchored && !e.kinematic }

func (e *entity) motionType() string {
	switch promoted := e.movedIn > 0 && e.scripts.ticks-e.movedIn <= promotedTicks; {
	case e.dynamic():
		return "dynamic"
	case e.anchored && !promoted:
		return "static"
	}
	return "kinematic"
}

// takes reports whether the body is dynamic. It is an error if nothing could move it.
func (e *entity) takes(l *lua.LState, what string) bool {
	switch {
	case !e.scripts.game.Predicts:
		luavm.Fail(l, "this world cannot take %s: it has no physics", what)
	case !slices.Contains(e.collection.mapped[layout.VX:], true):
		luavm.Fail(l, "this world cannot take %s: %s has no velocity under `body`", what, e.collection.Name)
	case !e.dynamic():
		e.scripts.warn("%v is %s, so %s does nothing", e, e.motionType(), what)
	}
	return e.dynamic()
}

// perMass is the second argument over the collection's mass.
func (e *entity) perMass(l *lua.LState) world.Vec3 {
	return vec.Scale(luavm.CheckVector(l, 2), 1/cmp.Or(e.collection.Mass, 1))
}

func applyForce(l *lua.LState, e *entity) {
	s, change := e.scripts, vec.Scale(e.perMass(l), float64(e.scripts.game.Timestep))
	if !e.takes(l, "a force") {
		return
	}
	e.writeVector(l, layout.VX, velocityOf(e.row.Pose())) // to be refused now, if at all
	for axis, part := range [...]float64{change.X, change.Y, change.Z} {
		if channel := layout.VX + axis; part != 0 && !e.collection.mapped[channel] {
			e.refuseChannel(l, channel)
		}
	}
	if e.pushedBy == (author{}) {
		s.pushed = append(s.pushed, e)
	}
	e.gained, e.pushedBy = vec.Add(e.gained, change), s.author()
}

func (e *entity) setMotion(anchored, kinematic bool) {
	s := e.scripts
	if anchored && !e.anchored {
		e.movedIn = 0
	}
	if e.anchored, e.kinematic = anchored, kinematic; e.dynamic() {
		return
	}
	if e.heldBy == (author{}) {
		s.held, e.heldAt = append(s.held, e), e.row.Pose()
		if at, stepped := e.row.Rested(); stepped {
			e.heldAt.X, e.heldAt.Y, e.heldAt.Z = at.X, at.Y, at.Z
		}
	}
	e.heldBy = s.author()
	e.row.SetPose(atRest(e.row.Pose()))
}

func atRest(p world.Pose) world.Pose {
	p.VX, p.VY, p.VZ, p.WX, p.WY, p.WZ = 0, 0, 0, 0, 0, 0
	return p
}

// ApplyForces turns the forces since the last step into velocity, as the next is about to begin.
func (s *Scripts) ApplyForces() {
	for _, e := range s.pushed {
		if e.dynamic() && !e.row.Removed() {
			pose := e.row.Pose()
			pose.VX, pose.VY, pose.VZ = pose.VX+e.gained.X, pose.VY+e.gained.Y, pose.VZ+e.gained.Z
			s.room.Attribute(e.pushedBy.hook, e.pushedBy.location)
			e.row.SetPose(pose)
		}
		e.gained, e.pushedBy = world.Vec3{}, author{}
	}
	s.pushed = s.pushed[:0]
}

// BeforeStep notes where the bodies that are not dynamic stand.
func (s *Scripts) BeforeStep() {
	s.held = slices.DeleteFunc(s.held, func(e *entity) bool {
		if e.heldAt = e.row.Pose(); e.dynamic() || e.row.Removed() {
			e.heldBy = author{}
		}
		return e.heldBy == author{}
	})
}

// AfterStep puts them back there.
func (s *Scripts) AfterStep() {
	for _, e := range s.held {
		s.room.Attribute(e.heldBy.hook, e.heldBy.location)
		e.row.SetPose(atRest(e.heldAt))
	}
}

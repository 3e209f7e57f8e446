package luascript

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

func transformMembers() map[string]member {
	return map[string]member{
		"Position": {
			func(_ *lua.LState, e *entity) lua.LValue { return e.scripts.vm.Vector(e.local().Position()) },
			func(l *lua.LState, e *entity) { e.writeVector(l, layout.X, luavm.CheckVector(l, 3)); e.moved() },
		},
		"WorldPosition": {get: func(_ *lua.LState, e *entity) lua.LValue { return e.scripts.vm.Vector(e.row.Pose().Position()) }},
		"Rotation": {
			func(_ *lua.LState, e *entity) lua.LValue { return quaternion(vec.RotationOf(e.local())) },
			func(l *lua.LState, e *entity) { e.turn(l, checkQuaternion(l, 3)) },
		},
		"Orientation": {
			func(_ *lua.LState, e *entity) lua.LValue {
				return e.scripts.vm.Vector(toDegrees(vec.RotationOf(e.local())))
			},
			func(l *lua.LState, e *entity) { e.turn(l, fromDegrees(luavm.CheckVector(l, 3))) },
		},
		"Rotate": method(func(l *lua.LState, e *entity) {
			e.turn(l, vec.RotationOf(e.local()).Times(fromDegrees(luavm.CheckVector(l, 2))))
		}),
		"Parent": {
			func(_ *lua.LState, e *entity) lua.LValue { return e.scripts.valueOf(e.parent()) },
			// The numbers stay, and now count from the parent.
			func(l *lua.LState, e *entity) { e.row.SetParent(optionalRow(l, 3), e.local()) },
		},
		"Weld": method(func(l *lua.LState, e *entity) { e.row.Weld(optionalRow(l, 2)) }),
	}
}

func (e *entity) parent() world.Row {
	if leader, _, welded := e.row.Leader(); !welded {
		return leader
	}
	return nil
}

// local is the pose in the parent's frame, if there is one.
func (e *entity) local() world.Pose {
	if leader, local, welded := e.row.Leader(); leader != nil && !welded {
		return local
	}
	return e.row.Pose()
}

func (e *entity) moved() { e.movedAfter, e.movedIn = e.scripts.room.Step(), e.scripts.ticks }

func (e *entity) turn(l *lua.LState, to vec.Rotation) {
	e.write(l, layout.QX, to.Axis.X, to.Axis.Y, to.Axis.Z, to.W)
	e.movedIn = e.scripts.ticks
}

func (e *entity) writeVector(l *lua.LState, first int, v world.Vec3) {
	e.write(l, first, v.X, v.Y, v.Z)
}

// write sets some pose channels in a row. It refuses to change one that the collection does not carry.
func (e *entity) write(l *lua.LState, first int, values ...float64) {
	// A rotation about one axis leaves this much on the others.
	const residue = 1e-9
	parent, pose := e.parent(), e.local()
	var channels [layout.PoseChannels]float64
	layout.Vector(channels[:]).SetPose(&pose)
	for i, value := range values {
		switch channel := first + i; {
		case e.collection.mapped[channel]:
			channels[channel] = value
		case !(math.Abs(value-channels[channel]) <= residue):
			e.refuseChannel(l, channel)
		}
	}
	leader, _, welded := e.row.Leader()
	switch pose = layout.Vector(channels[:]).Pose(); {
	case leader != nil && (welded || first >= layout.VX):
		luavm.Fail(l, "%v moves with %v, so it cannot take that; free it first", e, e.scripts.entityOf(leader))
	case parent != nil:
		e.row.SetParent(parent, pose)
	default:
		e.row.SetPose(pose)
	}
}

func (e *entity) refuseChannel(l *lua.LState, channel int) {
	luavm.Fail(l, "this world cannot take that: %s has no %s under `body`", e.collection.Name, layout.ChannelNames[channel])
}

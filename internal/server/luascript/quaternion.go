package luascript

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// Products are wrapped in float64 so that no processor fuses them with a sum.

var quaternionMetatable *lua.LTable

func init() {
	quaternionMetatable = luavm.Metatable("Quaternion", luavm.Functions{
		"__index": func(l *lua.LState) int {
			q := checkQuaternion(l, 1)
			part, found := map[string]float64{"X": q.Axis.X, "Y": q.Axis.Y, "Z": q.Axis.Z, "W": q.W}[l.ToString(2)]
			if !found {
				return luavm.Fail(l, "a Quaternion has no %.60q; it has X, Y, Z and W", l.ToString(2))
			}
			return luavm.Return(l, lua.LNumber(part))
		},
		"__mul": func(l *lua.LState) int {
			if v, ok := luavm.AsVector(l.Get(2)); ok {
				return luavm.Return(l, luavm.Of(l).Vector(checkQuaternion(l, 1).Apply(v)))
			}
			return luavm.Return(l, quaternion(checkQuaternion(l, 1).Times(checkQuaternion(l, 2))))
		},
		"__eq": func(l *lua.LState) int {
			return luavm.Return(l, lua.LBool(checkQuaternion(l, 1) == checkQuaternion(l, 2)))
		},
		"__tostring": func(l *lua.LState) int {
			q := checkQuaternion(l, 1)
			return luavm.Return(l, lua.LString(fmt.Sprintf("%v, %v, %v, %v", q.Axis.X, q.Axis.Y, q.Axis.Z, q.W)))
		},
	})
}

func quaternionLibrary() *lua.LTable {
	return service("Quaternion", luavm.Functions{"new": func(l *lua.LState) int {
		axis, w := world.Vec3{X: checkFinite(l, 1), Y: checkFinite(l, 2), Z: checkFinite(l, 3)}, checkFinite(l, 4)
		length := math.Sqrt(vec.Dot(axis, axis) + float64(w*w))
		if length == 0 {
			return luavm.Fail(l, "a Quaternion cannot be all zero; for no rotation, write Quaternion.new(0, 0, 0, 1)")
		}
		return luavm.Return(l, quaternion(vec.Rotation{Axis: vec.Scale(axis, 1/length), W: w / length}))
	}}, nil)
}

func quaternion(q vec.Rotation) lua.LValue { return wrap(q, quaternionMetatable) }

func checkQuaternion(l *lua.LState, argument int) vec.Rotation {
	return luavm.Check[vec.Rotation](l, argument, "a Quaternion")
}

const degree = math.Pi / 180

// fromDegrees turns about Z, then X, then Y.
func fromDegrees(angles world.Vec3) vec.Rotation {
	about := func(axis world.Vec3, angle float64) vec.Rotation {
		sin, cos := math.Sincos(angle * degree / 2)
		return vec.Rotation{Axis: vec.Scale(axis, sin), W: cos}
	}
	return about(world.Vec3{Y: 1}, angles.Y).Times(about(world.Vec3{X: 1}, angles.X)).Times(about(world.Vec3{Z: 1}, angles.Z))
}

func toDegrees(q vec.Rotation) world.Vec3 {
	right, up, forward := q.Apply(world.Vec3{X: 1}), q.Apply(world.Vec3{Y: 1}), q.Apply(world.Vec3{Z: 1})
	level := math.Hypot(forward.X, forward.Z)
	angles := world.Vec3{X: math.Atan2(-forward.Y, level), Y: math.Atan2(forward.X, forward.Z), Z: math.Atan2(right.Y, up.Y)}
	if level < 1e-9 { // straight up or down, where Y and Z are one axis
		angles.Y, angles.Z = math.Atan2(-right.Z, right.X), 0
	}
	return vec.Scale(angles, 1/degree)
}

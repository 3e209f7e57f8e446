package luavm

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// vector is a Vector3, which never changes, in one allocation.
type vector struct {
	lua.LUserData
	value world.Vec3
}

// Vector makes a Vector3.
func (vm *VM) Vector(value world.Vec3) lua.LValue {
	vm.made += objectBytes
	v := &vector{value: value}
	v.Value, v.Metatable = &v.value, vm.vectors
	return &v.LUserData
}

// AsVector reads a Vector3.
func AsVector(value lua.LValue) (world.Vec3, bool) {
	if v, ok := As[*world.Vec3](value); ok {
		return *v, true
	}
	return world.Vec3{}, false
}

// As reads the Go value behind a userdata.
func As[T any](value lua.LValue) (held T, ok bool) {
	if data, isData := value.(*lua.LUserData); isData {
		held, ok = data.Value.(T)
	}
	return held, ok
}

// Check is As for an argument, which must be of the type that scripts know by a name.
func Check[T any](l *lua.LState, argument int, name string) T {
	held, ok := As[T](l.Get(argument))
	if !ok {
		Fail(l, "expected %s, and got a %s", name, l.Get(argument).Type())
	}
	return held
}

// CheckVector reads an argument that must be a Vector3.
func CheckVector(l *lua.LState, argument int) world.Vec3 {
	return *Check[*world.Vec3](l, argument, "a Vector3")
}

// Metatable holds some metamethods, and is hidden from scripts behind a name.
func Metatable(name string, methods Functions) *lua.LTable {
	table := methods.Fill(NewTable())
	table.RawSetString("__metatable", lua.LString(name))
	return table
}

func returnVector(l *lua.LState, value world.Vec3) int { return Return(l, Of(l).Vector(value)) }

func (vm *VM) openVectors() {
	vm.vectors = vectorMetatable
	library := Functions{"new": func(l *lua.LState) int {
		return returnVector(l, world.Vec3{X: float64(l.OptNumber(1, 0)), Y: float64(l.OptNumber(2, 0)), Z: float64(l.OptNumber(3, 0))})
	}}.Fill(NewTable())
	library.RawSetString("zero", vm.Vector(world.Vec3{}))
	library.RawSetString("one", vm.Vector(world.Vec3{X: 1, Y: 1, Z: 1}))
	vm.Globals.RawSetString("Vector3", library)
}

// Scripts cannot reach these two tables, so all VMs share them.
var (
	vectorMetatable = Metatable("Vector3", Functions{
		"__index":    vectorMember,
		"__newindex": func(l *lua.LState) int { return Fail(l, "a Vector3 cannot be changed; make another with Vector3.new") },
		"__add":      func(l *lua.LState) int { return returnVector(l, vec.Add(CheckVector(l, 1), CheckVector(l, 2))) },
		"__sub":      func(l *lua.LState) int { return returnVector(l, vec.Subtract(CheckVector(l, 1), CheckVector(l, 2))) },
		"__unm":      func(l *lua.LState) int { return returnVector(l, vec.Scale(CheckVector(l, 1), -1)) },
		"__eq":       func(l *lua.LState) int { return Return(l, lua.LBool(CheckVector(l, 1) == CheckVector(l, 2))) },
		"__mul": func(l *lua.LState) int {
			a, b := factor(l, 1), factor(l, 2)
			return returnVector(l, world.Vec3{X: a.X * b.X, Y: a.Y * b.Y, Z: a.Z * b.Z})
		},
		"__div": func(l *lua.LState) int { return returnVector(l, divide(factor(l, 1), factor(l, 2))) },
		"__tostring": func(l *lua.LState) int {
			v := CheckVector(l, 1)
			return Return(l, lua.LString(fmt.Sprintf("%v, %v, %v", v.X, v.Y, v.Z)))
		},
	})
	vectorMethods = Functions{
		"Dot":   func(l *lua.LState) int { return Return(l, lua.LNumber(vec.Dot(CheckVector(l, 1), CheckVector(l, 2)))) },
		"Cross": func(l *lua.LState) int { return returnVector(l, vec.Cross(CheckVector(l, 1), CheckVector(l, 2))) },
		"Lerp": func(l *lua.LState) int {
			from := CheckVector(l, 1)
			return returnVector(l, vec.Add(from, vec.Scale(vec.Subtract(CheckVector(l, 2), from), float64(l.CheckNumber(3)))))
		},
	}.Fill(NewTable())
)

// factor is a vector, or a number on every axis.
func factor(l *lua.LState, argument int) world.Vec3 {
	if number, ok := l.Get(argument).(lua.LNumber); ok {
		return world.Vec3{X: float64(number), Y: float64(number), Z: float64(number)}
	}
	return CheckVector(l, argument)
}

func divide(a, b world.Vec3) world.Vec3 { return world.Vec3{X: a.X / b.X, Y: a.Y / b.Y, Z: a.Z / b.Z} }

func vectorMember(l *lua.LState) int {
	v, name := CheckVector(l, 1), l.ToString(2)
	switch name {
	case "X", "x":
		return Return(l, lua.LNumber(v.X))
	case "Y", "y":
		return Return(l, lua.LNumber(v.Y))
	case "Z", "z":
		return Return(l, lua.LNumber(v.Z))
	case "Magnitude":
		return Return(l, lua.LNumber(math.Sqrt(vec.Dot(v, v))))
	case "Unit":
		if length := math.Sqrt(vec.Dot(v, v)); length != 0 {
			v = divide(v, world.Vec3{X: length, Y: length, Z: length})
		}
		return returnVector(l, v)
	}
	if method := vectorMethods.RawGetString(name); method != lua.LNil {
		return Return(l, method)
	}
	return Fail(l, "a Vector3 has no %.60q; it has X, Y, Z, Magnitude, Unit, Dot, Cross and Lerp", name)
}

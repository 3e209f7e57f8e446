package luavm

import (
	"errors"
	"reflect"
	"sync"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua does not export where it is in the code, or how large a table has grown, and its debug
// calls allocate. So this file reaches those fields, once checkInternals has found them as expected.

// frame is how the VM's record of a call begins.
type frame struct {
	Idx    int
	Fn     *lua.LFunction
	Parent *frame
	Pc     int

	Base, LocalBase, ReturnBase, NArgs, NRet int
}

// running is the instruction that a Lua function's frame is at.
func (f *frame) running() instruction { return instruction(f.Fn.Proto.Code[f.Pc-1]) }

// registers is how a thread's stack of values begins.
type registers struct {
	array []lua.LValue
	top   int
}

var (
	frameField, _     = reflect.TypeFor[lua.LState]().FieldByName("currentFrame")
	registersField, _ = reflect.TypeFor[lua.LState]().FieldByName("reg")
	arrayField, _     = reflect.TypeFor[lua.LTable]().FieldByName("array")
	keysField, _      = reflect.TypeFor[lua.LTable]().FieldByName("keys")
)

var checkInternals = sync.OnceValue(func() error {
	values := reflect.TypeFor[[]lua.LValue]()
	if !pointsTo[frame](frameField) || !pointsTo[registers](registersField) || arrayField.Type != values || keysField.Type != values {
		return errors.New("this program was built with a gopher-lua whose instructions cannot be counted; build it with " + Runtime)
	}
	return nil
})

// pointsTo reports whether a field points to a struct that begins as T does.
func pointsTo[T any](pointer reflect.StructField) bool {
	if pointer.Type == nil || pointer.Type.Kind() != reflect.Pointer {
		return false
	}
	for ours := range reflect.TypeFor[T]().Fields() {
		if theirs, found := pointer.Type.Elem().FieldByName(ours.Name); !found || theirs.Offset != ours.Offset || theirs.Type.Kind() != ours.Type.Kind() {
			return false
		}
	}
	return true
}

func frameOf(l *lua.LState) *frame {
	return *(**frame)(unsafe.Add(unsafe.Pointer(l), frameField.Offset))
}

// stackOf may hold Go's nil.
func stackOf(l *lua.LState) []lua.LValue {
	r := *(**registers)(unsafe.Add(unsafe.Pointer(l), registersField.Offset))
	return r.array[:r.top]
}

// arrayOf has a slot for each whole key up to the greatest that a table has had.
func arrayOf(t *lua.LTable) *[]lua.LValue {
	return (*[]lua.LValue)(unsafe.Add(unsafe.Pointer(t), arrayField.Offset))
}

// keysOf is every other key that a table has had, since the VM never forgets one.
func keysOf(t *lua.LTable) []lua.LValue {
	return *(*[]lua.LValue)(unsafe.Add(unsafe.Pointer(t), keysField.Offset))
}

package luavm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	lua "github.com/yuin/gopher-lua"
)

// Functions are Go functions by name.
type Functions map[string]lua.LGFunction

// Fill sets them in a table in order of name, since that is the order in which pairs will give them.
func (f Functions) Fill(table *lua.LTable) *lua.LTable {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		table.RawSetString(name, Function(f[name]))
	}
	return table
}

// NewTable returns an empty table.
func NewTable() *lua.LTable { return &lua.LTable{Metatable: lua.LNil} }

// stock holds gopher-lua's own libraries. Scripts get only those functions whose cost is bounded.
var stock = sync.OnceValue(func() *lua.LTable {
	l := lua.NewState(lua.Options{SkipOpenLibs: true})
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenMath, lua.OpenString, lua.OpenCoroutine} {
		open(l)
	}
	return l.G.Global
})

func stockFunction(library, name string) *lua.LFunction {
	return stock().RawGetString(library).(*lua.LTable).RawGetString(name).(*lua.LFunction)
}

func (vm *VM) openLibraries() {
	open := func(name, borrowed string, own Functions) *lua.LTable {
		library := vm.Globals
		if name != "_G" {
			library = NewTable()
		}
		for function := range strings.FieldsSeq(borrowed) {
			library.RawSetString(function, stockFunction(name, function))
		}
		vm.Globals.RawSetString(name, own.Fill(library))
		return library
	}
	open("_G", "assert getfenv getmetatable next pairs rawequal rawget select setfenv type", baseFunctions).
		RawSetString("_VERSION", lua.LString(lua.LuaVersion))
	numbers := open("math", "abs acos asin atan2 ceil cos cosh deg exp floor fmod frexp ldexp max min modf pow rad sin sinh sqrt tan tanh",
		mathFunctions)
	numbers.RawSetString("mod", numbers.RawGetString("fmod"))
	numbers.RawSetString("pi", lua.LNumber(math.Pi))
	numbers.RawSetString("huge", lua.LNumber(math.Inf(1)))
	ofStrings := NewTable()
	ofStrings.RawSetString("__index", open("string", "char len", stringFunctions))
	vm.state.SetMetatable(lua.LString(""), ofStrings)
	open("table", "", tableFunctions)
	open("coroutine", "running", coroutineFunctions)
	open("debug", "", Functions{"traceback": func(l *lua.LState) int { return Return(l, lua.LString(l.OptString(1, ""))) }})
	for _, name := range []string{"io", "os"} {
		open(name, "", nil).Metatable = Functions{"__index": func(l *lua.LState) int {
			return Fail(l, "there is no %s.%s: scripts have no files, processes or real clock", name, l.ToString(2))
		}}.Fill(NewTable())
	}
	vm.openVectors()
}

// Return ends a Go function with some results.
func Return(l *lua.LState, values ...lua.LValue) int {
	for _, value := range values {
		l.Push(value)
	}
	return len(values)
}

// Fail ends a Go function with an error at the script's line.
func Fail(l *lua.LState, format string, values ...any) int {
	l.RaiseError("%s", fmt.Sprintf(format, values...))
	return 0
}

// These are the iterators of ipairs. A column is the API's stand-in for a list.
var (
	nextOfList   = iterator(func(l *lua.LState, i int) lua.LValue { return l.CheckTable(1).RawGetInt(i) })
	nextOfColumn = iterator(func(l *lua.LState, i int) lua.LValue { return l.GetTable(l.Get(1), lua.LNumber(i)) })
)

func iterator(item func(l *lua.LState, i int) lua.LValue) *lua.LFunction {
	return Function(func(l *lua.LState) int {
		i := l.CheckInt(2) + 1
		if value := item(l, i); value != lua.LNil {
			return Return(l, lua.LNumber(i), value)
		}
		return 0
	})
}

var baseFunctions = Functions{
	"pcall": protectedCall, "require": require, "tonumber": toNumber, "unpack": unpack, "print": printLine, "warn": printLine,
	"tostring": func(l *lua.LState) int { return Return(l, lua.LString(toString(l, l.CheckAny(1)))) },
	"ipairs": func(l *lua.LState) int {
		if list, ok := l.Get(1).(*lua.LUserData); ok && l.GetMetaField(list, "__len") != lua.LNil {
			return Return(l, nextOfColumn, list, lua.LNumber(0))
		}
		return Return(l, nextOfList, l.CheckTable(1), lua.LNumber(0))
	},
	"xpcall": func(l *lua.LState) int {
		handler := l.CheckFunction(2)
		l.Remove(2)
		if protectedCall(l); l.Get(1) == lua.LFalse {
			l.Insert(handler, 2)
			l.Insert(shielded, 2)
			if err := l.PCall(2, 1, nil); err != nil {
				l.Push(thrown(err))
			}
		}
		return l.GetTop()
	},
	"error": func(l *lua.LState) int {
		level := l.OptInt(2, 1)
		if level > 0 {
			level++ // the VM counts this function
		}
		l.Error(l.Get(1), level)
		return 0
	},
	"setmetatable": func(l *lua.LState) int {
		l.CheckTable(1)
		return stockFunction("_G", "setmetatable").GFunction(l)
	},
	"rawset": func(l *lua.LState) int {
		Of(l).store(l.CheckTable(1), l.CheckAny(2))
		Charge(l, 0)
		l.RawSet(l.CheckTable(1), l.Get(2), l.CheckAny(3))
		return Return(l, l.Get(1))
	},
	"collectgarbage": func(l *lua.LState) int { return Return(l, lua.LNumber(Of(l).held)/1024) },
}

func protectedCall(l *lua.LState) int {
	l.CheckAny(1)
	l.Insert(shielded, 1)
	if err := l.PCall(l.GetTop()-1, lua.MultRet, nil); err != nil {
		return Return(l, lua.LFalse, thrown(err))
	}
	l.Insert(lua.LTrue, 1)
	return l.GetTop()
}

func require(l *lua.LState) int {
	vm, name := Of(l), l.CheckString(1)
	var file *File
	if vm.proto != nil {
		file = vm.program.file(vm.proto.SourceName).requires[name]
	}
	if file == nil {
		return Fail(l, "module %.100q was not found; require takes the name, spelled out, of a .lua file beside this one or the scenario", name)
	}
	if loaded, begun := vm.modules[file]; loaded != nil {
		return Return(l, loaded)
	} else if begun {
		return Fail(l, "%s requires itself, or has already failed to load", file.Name)
	}
	vm.modules[file] = nil
	l.Push(vm.Main(file, vm.Globals))
	l.Push(lua.LString(name))
	l.Call(1, 1)
	if vm.modules[file] = l.Get(-1); l.Get(-1) == lua.LNil {
		vm.modules[file] = lua.LTrue
	}
	return Return(l, vm.modules[file])
}

func toNumber(l *lua.LState) int {
	text, isText := l.CheckAny(1).(lua.LString)
	Charge(l, len(text)/bytesPerInstruction)
	// The VM's own reads an exponent only after a decimal point.
	if trimmed := strings.TrimSpace(string(text)); isText && l.Get(2) == lua.LNil && !strings.ContainsAny(trimmed, "nNxX_") {
		if number, err := strconv.ParseFloat(trimmed, 64); err == nil {
			return Return(l, lua.LNumber(number))
		}
	}
	return stockFunction("_G", "tonumber").GFunction(l)
}

func toString(l *lua.LState, value lua.LValue) string {
	var object any
	switch v := value.(type) {
	case *lua.LTable:
		object = weak.Make(v)
	case *lua.LFunction:
		object = weak.Make(v)
	case *lua.LState:
		object = weak.Make(v)
	case *lua.LUserData:
		object = weak.Make(v)
	}
	if object == nil || l.GetMetaField(value, "__tostring") != lua.LNil {
		return l.ToStringMeta(value).String()
	}
	vm := Of(l)
	if vm.numbers[object] == 0 {
		vm.allocate(objectBytes)
		vm.numbers[object] = len(vm.numbers) + 1
	}
	return fmt.Sprintf("%s: 0x%08x", value.Type(), vm.numbers[object])
}

func printLine(l *lua.LState) int {
	parts := make([]string, l.GetTop())
	for i := range parts {
		parts[i] = toString(l, l.Get(i+1))
		Charge(l, len(parts[i])/bytesPerInstruction)
	}
	Of(l).Print("%s", strings.Join(parts, " "))
	return 0
}

// integer is an optional argument, held within a range that no sum of two can leave.
func integer(l *lua.LState, at, fallback int) int {
	if l.Get(at) == lua.LNil {
		return fallback
	}
	number := float64(l.CheckNumber(at))
	if math.IsNaN(number) {
		return 0
	}
	return int(min(max(number, -1e9), 1e9))
}

package luascript

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
)

// property is a member of a service that is worked out on each use. A setter's value is its third argument.
type property struct {
	get func(l *lua.LState) lua.LValue
	set func(l *lua.LState)
}

// service is a table of the API. Reading what it lacks is an error, and not nil.
func service(name string, functions luavm.Functions, properties map[string]property) *lua.LTable {
	table := functions.Fill(luavm.NewTable())
	find := func(l *lua.LState) property {
		found, ok := properties[l.ToString(2)]
		if !ok {
			known := slices.Sorted(maps.Keys(properties))
			for key := range luavm.Pairs(table) {
				known = append(known, key.String())
			}
			luavm.Fail(l, "%s", suggest.Unknown("member of "+name, l.ToString(2), known))
		}
		return found
	}
	table.Metatable = luavm.Metatable(name, luavm.Functions{
		"__index": func(l *lua.LState) int { return luavm.Return(l, find(l).get(l)) },
		"__newindex": func(l *lua.LState) int {
			found := find(l)
			if found.set == nil {
				return luavm.Fail(l, "%s.%s cannot be set", name, l.ToString(2))
			}
			found.set(l)
			return 0
		},
	})
	return table
}

func (s *Scripts) openAPI() {
	root, globals := service("game", luavm.Functions{"EventTable": s.eventTableNamed}, nil), s.vm.Globals
	session, world, physics := service("Session", nil, nil), s.worldService(), s.physicsService()
	for signal, owner := range [...]*lua.LTable{playerJoined: session, playerLeft: session, died: world, respawned: world} {
		owner.RawSetString(signalNames[signal], s.signal(signal))
	}
	for _, part := range []struct {
		name  string
		table *lua.LTable
	}{{"World", world}, {"Physics", physics}, {"Session", session}} {
		root.RawSetString(part.name, part.table)
		globals.RawSetString(part.name, part.table)
	}
	root.RawSetString("Profiler", service("Profiler", luavm.Functions{"Frame": s.profileFrame, "Scripts": s.profileScripts}, nil))
	root.RawSetString("Metrics", service("Metrics", luavm.Functions{"Count": metric(s.meter.Count), "Gauge": metric(s.meter.Gauge)}, nil))
	root.RawSetString("Params", luavm.FromJSON(s.game.Scenario.Params))
	globals.RawSetString("game", root)
	globals.RawSetString("Quaternion", quaternionLibrary())
	for _, name := range s.game.EventTables {
		globals.RawSetString(name, s.eventTable(name).value)
	}
}

// maxNameBytes bounds the names that scripts invent.
const maxNameBytes = 100

func checkName(l *lua.LState, argument int) string {
	name := l.CheckString(argument)
	if name == "" || len(name) > maxNameBytes {
		luavm.Fail(l, "a name has 1 to %d bytes", maxNameBytes)
	}
	return name
}

func metric(record func(name string, value float64)) lua.LGFunction {
	return func(l *lua.LState) int {
		record(checkName(l, 1), checkFinite(l, 2))
		return 0
	}
}

func checkFinite(l *lua.LState, argument int) float64 {
	number := float64(l.CheckNumber(argument))
	if number-number != 0 {
		luavm.Fail(l, "expected a finite number, and got %v", number)
	}
	return number
}

// wrap gives scripts a Go value.
func wrap(value any, metatable *lua.LTable) *lua.LUserData {
	return &lua.LUserData{Value: value, Metatable: metatable}
}

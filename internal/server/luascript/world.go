package luascript

import (
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/world"
)

// maxHandlers bounds the systems, and the functions that are connected to one signal.
const maxHandlers = 200

func (s *Scripts) worldService() *lua.LTable {
	return service("World", luavm.Functions{
		"Query": s.newQuery, "System": s.addSystem, "Spawn": s.spawn, "Mortal": s.addMortal,
		"Find": func(l *lua.LState) int {
			return luavm.Return(l, s.valueOf(s.room.Row(s.checkCollection(l, 1).Name, l.CheckString(2))))
		},
	}, map[string]property{
		"Step":                   {get: func(*lua.LState) lua.LValue { return lua.LNumber(s.room.Step()) }},
		"SleepVelocityThreshold": s.sleepSpeed(),
	})
}

func (s *Scripts) addSystem(l *lua.LState) int {
	name, function, stage := checkName(l, 1), l.CheckFunction(3), DefaultSystems
	luavm.Check[*query](l, 2, "a query")
	switch phase := l.OptString(4, "Default"); {
	case strings.EqualFold(phase, "Physics"):
		stage = PhysicsSystems
	case !strings.EqualFold(phase, "Default"):
		return luavm.Fail(l, "%s", suggest.Unknown("phase", phase, []string{"Default", "Physics"}))
	}
	if len(s.systems) == maxHandlers {
		return luavm.Fail(l, "a room has at most %d systems", maxHandlers)
	}
	c, err := s.callback(s.running.script, name, stage)
	if err != nil || slices.ContainsFunc(s.systems, func(other handler) bool { return other.name == name }) {
		return luavm.Fail(l, "there is already a system or hook called %q; give this one a name of its own", name)
	}
	s.systems = append(s.systems, handler{c, function, l.Get(2)})
	return 0
}

func (s *Scripts) spawn(l *lua.LState) int {
	c, values, given := s.checkCollection(l, 1), map[string]float64{}, l.OptTable(2, luavm.NewTable())
	if c.Owned {
		return luavm.Fail(l, "%s belongs to the players, and its rows come and go with them", c.Name)
	}
	for key, value := range luavm.Pairs(given) {
		if field, ok := c.fields[key.String()]; ok {
			values[key.String()] = c.fromLua(l, field, value)
		}
	}
	s.attribute()
	e := s.entityOf(s.room.Add(c.Name, lua.LVAsString(given.RawGetString("Name")), values))
	s.indexedIn = 0
	for key, value := range luavm.Pairs(given) {
		if _, done := values[key.String()]; !done && key.String() != "Name" {
			l.SetField(&e.value, key.String(), value)
		}
	}
	return luavm.Return(l, &e.value)
}

func (s *Scripts) addMortal(l *lua.LState) int {
	checks := world.Mortal{Collection: s.checkCollection(l, 1).Name, RespawnAfter: -1}
	for key, value := range luavm.Pairs(l.OptTable(2, luavm.NewTable())) {
		switch l.Push(value); key.String() {
		case "Health":
			checks.Health = value.String()
		case "RespawnAfter":
			checks.RespawnAfter = checkSeconds(l, l.GetTop())
		default:
			return luavm.Fail(l, "%s", suggest.Unknown("option", key.String(), []string{"Health", "RespawnAfter"}))
		}
	}
	return failIf(l, s.room.Mortal(checks))
}

func failIf(l *lua.LState, err error) int {
	if err != nil {
		return luavm.Fail(l, "%v", err)
	}
	return 0
}

func checkSeconds(l *lua.LState, argument int) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(max(checkFinite(l, argument), 0), century) * float64(time.Second))
}

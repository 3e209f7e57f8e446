package luascript

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/world"
)

// The fields through which a world learns a body's group, and tells of its sleep.
const (
	groupField    = "collision_group"
	sleepingField = "sleeping"
)

const defaultSleepSpeed = 0.6

func (s *Scripts) physicsService() *lua.LTable {
	fallHeight := lua.LNil
	return service("Physics", luavm.Functions{
		"Raycast": s.raycast, "OverlapSphere": s.overlapSphere, "OverlapBox": s.overlapBox, "Shapecast": s.shapecast,
		"RegisterCollisionGroup": s.registerGroup, "SetCollisionRule": s.setCollisionRule,
		"IsSleeping": func(l *lua.LState) int {
			e := checkEntity(l, 1)
			e.requireField(l, sleepingField, "tell whether a body sleeps")
			return luavm.Return(l, lua.LBool(e.row.Get(sleepingField) != 0))
		},
	}, map[string]property{
		"Gravity": {
			func(l *lua.LState) lua.LValue { return s.vm.Vector(s.settings(l).Gravity) },
			func(l *lua.LState) {
				gravity := checkPoint(l, 3)
				kept, err := s.room.Settings()
				if failIf(l, err); *kept == nil {
					*kept = &world.Settings{SleepSpeed: defaultSleepSpeed}
				}
				(*kept).Gravity = gravity
			},
		},
		"FallenPartsDestroyHeight": {
			func(*lua.LState) lua.LValue { return fallHeight },
			func(l *lua.LState) {
				failIf(l, s.room.SetFallHeight(checkFinite(l, 3)))
				fallHeight = l.Get(3)
			},
		},
	})
}

func (s *Scripts) sleepSpeed() property {
	return property{
		func(l *lua.LState) lua.LValue { return lua.LNumber(s.settings(l).SleepSpeed) },
		func(l *lua.LState) { s.settings(l).SleepSpeed = checkSize(l, 3) },
	}
}

func (s *Scripts) settings(l *lua.LState) *world.Settings {
	kept, err := s.room.Settings()
	if failIf(l, err); *kept == nil {
		luavm.Fail(l, "the world is given all its settings at once, and its own gravity is not known; set Physics.Gravity first")
	}
	return *kept
}

func (e *entity) requireField(l *lua.LState, field, purpose string) {
	if !e.collection.holds(field) {
		luavm.Fail(l, "this world cannot %s: %s has no field %q", purpose, e.collection.Name, field)
	}
}

func (s *Scripts) registerGroup(l *lua.LState) int {
	if name := checkName(l, 1); !slices.Contains(s.groups, name) {
		if most := len(world.Settings{}.Ignores); len(s.groups) == most {
			return luavm.Fail(l, "there are at most %d collision groups", most)
		}
		s.groups = append(s.groups, name)
	}
	return 0
}

func (s *Scripts) checkGroup(l *lua.LState, argument int) int {
	group := slices.Index(s.groups, l.CheckString(argument))
	if group < 0 {
		luavm.Fail(l, "%s", suggest.Unknown("collision group", l.CheckString(argument), s.groups))
	}
	return group
}

func (s *Scripts) setCollisionRule(l *lua.LState) int {
	a, b, ignores := s.checkGroup(l, 1), s.checkGroup(l, 2), &s.settings(l).Ignores
	if l.CheckBool(3) {
		ignores[a] &^= 1 << b
		ignores[b] &^= 1 << a
	} else {
		ignores[a] |= 1 << b
		ignores[b] |= 1 << a
	}
	return 0
}

func collisionGroup(l *lua.LState, e *entity) lua.LValue {
	e.requireField(l, groupField, "take a collision group")
	if group := int(e.row.Get(groupField)); group >= 0 && group < len(e.scripts.groups) {
		return lua.LString(e.scripts.groups[group])
	}
	return lua.LNil
}

func setCollisionGroup(l *lua.LState, e *entity) {
	e.requireField(l, groupField, "take a collision group")
	e.row.Set(groupField, float64(e.scripts.checkGroup(l, 3)))
}

package luascript

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/world"
)

// entity is a row as scripts hold it. A row has one, so it can be compared, and be a table's key.
type entity struct {
	value      lua.LUserData
	scripts    *Scripts
	key        world.Row
	row        Row
	collection *collection
	// movedAfter is the step after which a script last set the position.
	movedAfter int64
	motion
}

func (s *Scripts) entityOf(row world.Row) *entity {
	e := s.entities[row]
	if e == nil {
		e = &entity{scripts: s, key: row, row: row.(Row), collection: s.collections[row.Collection()], movedAfter: -1}
		e.value, s.entities[row] = lua.LUserData{Value: e, Metatable: entityMetatable}, e
	}
	return e
}

func (s *Scripts) valueOf(row world.Row) lua.LValue {
	if row == nil {
		return lua.LNil
	}
	return &s.entityOf(row).value
}

// forgetRemoved runs now and then. The order in which it meets the rows changes nothing.
func (s *Scripts) forgetRemoved() {
	const everyTicks = 64
	if s.ticks%everyTicks == 0 {
		maps.DeleteFunc(s.entities, func(_ world.Row, e *entity) bool { return e.row.Removed() })
	}
}

func (e *entity) String() string { return engine.BodyName(e.collection.Name, e.row.ID()) }

func checkEntity(l *lua.LState, argument int) *entity {
	return luavm.Check[*entity](l, argument, "an entity")
}

// optionalRow is an argument that is an entity or nil.
func optionalRow(l *lua.LState, argument int) world.Row {
	if l.Get(argument) == lua.LNil {
		return nil
	}
	return checkEntity(l, argument).key
}

// member is what an entity has besides its fields. A setter's value is its third argument.
type member struct {
	get func(l *lua.LState, e *entity) lua.LValue
	set func(l *lua.LState, e *entity)
}

func method(body func(l *lua.LState, e *entity)) member {
	function := luavm.Function(func(l *lua.LState) int {
		e := luavm.Check[*entity](l, 1, "an entity before a colon")
		e.scripts.attribute()
		body(l, e)
		return 0
	})
	return member{get: func(*lua.LState, *entity) lua.LValue { return function }}
}

// These refer to each other, so they are made in init.
var (
	members         map[string]member
	entityMetatable *lua.LTable
)

func init() {
	members = map[string]member{
		"Name":       {get: func(_ *lua.LState, e *entity) lua.LValue { return lua.LString(e.row.ID()) }},
		"Collection": {get: func(_ *lua.LState, e *entity) lua.LValue { return lua.LString(e.collection.Name) }},
		"Dead":       {get: func(_ *lua.LState, e *entity) lua.LValue { return lua.LBool(e.row.Dead()) }},
		"Destroyed":  {get: func(_ *lua.LState, e *entity) lua.LValue { return lua.LBool(e.row.Removed()) }},
		"Player": {get: func(_ *lua.LState, e *entity) lua.LValue {
			if number, owned := e.row.Owner(); owned {
				return lua.LNumber(number)
			}
			return lua.LNil
		}},
		"Destroy":        method(func(_ *lua.LState, e *entity) { e.row.Remove() }),
		"SetLifetime":    method(func(l *lua.LState, e *entity) { e.row.SetLifetime(checkSeconds(l, 2)) }),
		"CollisionGroup": {collisionGroup, setCollisionGroup},
	}
	maps.Copy(members, transformMembers())
	maps.Copy(members, motionMembers())
	entityMetatable = luavm.Metatable("Entity", luavm.Functions{
		"__index":    func(l *lua.LState) int { return luavm.Return(l, checkEntity(l, 1).get(l, l.ToString(2))) },
		"__newindex": func(l *lua.LState) int { checkEntity(l, 1).set(l, l.ToString(2)); return 0 },
		"__tostring": func(l *lua.LState) int { return luavm.Return(l, lua.LString(checkEntity(l, 1).String())) },
	})
}

func (e *entity) get(l *lua.LState, name string) lua.LValue {
	if field, ok := e.collection.fields[name]; ok {
		return e.collection.toLua(field, e.row.Get(name))
	}
	return e.member(l, name).get(l, e)
}

func (e *entity) set(l *lua.LState, name string) {
	e.scripts.attribute()
	if field, ok := e.collection.fields[name]; ok {
		e.setField(l, field, e.collection.fromLua(l, field, l.Get(3)))
	} else if set := e.member(l, name).set; set != nil {
		set(l, e)
	} else {
		luavm.Fail(l, "an entity's %s cannot be set", name)
	}
}

func (e *entity) setField(l *lua.LState, field int, value float64) {
	declared := e.collection.Fields[field]
	if rounded := declared.Type.Round(value); rounded-rounded != 0 {
		luavm.Fail(l, "%s of %v cannot be %v", declared.Name, e, rounded)
	}
	before := e.row.Pose().Position()
	if e.row.Set(declared.Name, value); e.row.Pose().Position() != before {
		e.moved()
	}
}

func (e *entity) member(l *lua.LState, name string) member {
	found, ok := members[name]
	if !ok {
		known := slices.Concat(e.collection.fieldNames(), slices.Sorted(maps.Keys(members)))
		luavm.Fail(l, "%v: %s", e, suggest.Unknown("field", name, known))
	}
	return found
}

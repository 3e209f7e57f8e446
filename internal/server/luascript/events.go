package luascript

import (
	"encoding/json"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/luavm"
)

const maxEventTables = 1000

// eventTable is this tick's events of one name, as columns.
type eventTable struct {
	value   *lua.LUserData
	rows    []eventRow
	columns map[string]lua.LValue
}

type eventRow struct{ sender, data lua.LValue }

func (s *Scripts) eventTable(name string) *eventTable {
	if s.tables[name] == nil {
		t := &eventTable{columns: map[string]lua.LValue{}}
		t.value, s.tables[name] = wrap(t, eventTableMetatable), t
	}
	return s.tables[name]
}

func (s *Scripts) eventTableNamed(l *lua.LState) int {
	name := checkName(l, l.GetTop())
	if s.tables[name] == nil {
		if len(s.tables) == maxEventTables {
			return luavm.Fail(l, "a room has at most %d event tables", maxEventTables)
		}
		s.eventTable(name)
		s.fillTables()
	}
	return luavm.Return(l, s.tables[name].value)
}

// ClearEvents empties the event tables.
func (s *Scripts) ClearEvents() {
	for _, t := range s.tables { // in any order
		t.rows = t.rows[:0]
	}
}

func (s *Scripts) fillTables() {
	s.ClearEvents()
	for _, event := range s.room.Events() {
		if t := s.tables[event.Name]; t != nil {
			var data any
			_ = json.Unmarshal(event.Data, &data) // an event may have none
			t.rows = append(t.rows, eventRow{s.player(event.Player), luavm.FromJSON(data)})
		}
	}
}

var eventTableMetatable = luavm.Metatable("EventTable", luavm.Functions{"__index": func(l *lua.LState) int {
	t, name := luavm.Check[*eventTable](l, 1, "an event table"), checkName(l, 2)
	if name == "count" {
		return luavm.Return(l, lua.LNumber(len(t.rows)))
	}
	found := t.columns[name]
	if found == nil {
		found = wrap(&column{length: func() int { return len(t.rows) }, get: func(_ *lua.LState, i int) lua.LValue { return t.rows[i].cell(name) }}, columnMetatable)
		if len(t.columns) < maxHandlers {
			t.columns[name] = found
		}
	}
	return luavm.Return(l, found)
}})

func (r eventRow) cell(name string) lua.LValue {
	if name == "sender" {
		return r.sender
	}
	if fields, ok := r.data.(*lua.LTable); ok && fields.RawGetString(name) != lua.LNil {
		return fields.RawGetString(name)
	}
	if name == "data" {
		return r.data
	}
	return lua.LNil
}

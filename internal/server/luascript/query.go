package luascript

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
)

// query is the rows of the collections that have all of some names.
type query struct {
	scripts     *Scripts
	collections []*collection
	names       []string
	columns     map[string]lua.LValue
	// rows stay as they are for one call, so that a loop may spawn and destroy.
	rows     []*entity
	listedIn int
}

func (s *Scripts) newQuery(l *lua.LState) int {
	q := &query{scripts: s, columns: map[string]lua.LValue{}}
	q.collections = slices.Clone(s.ordered)
	for i := range max(l.GetTop(), 1) {
		name := l.CheckString(i + 1)
		if !slices.ContainsFunc(s.ordered, func(c *collection) bool { return c.has(name) }) {
			return luavm.Fail(l, "%s", suggest.Unknown("collection or field", name, s.queryNames()))
		}
		q.collections = slices.DeleteFunc(q.collections, func(c *collection) bool { return !c.has(name) })
		q.names = append(q.names, name)
	}
	if len(q.collections) == 0 {
		return luavm.Fail(l, "no collection has all of %s", strings.Join(q.names, ", "))
	}
	q.addColumn("Entity", func(_ *lua.LState, e *entity) lua.LValue { return &e.value }, nil)
	for _, name := range q.names {
		if !slices.ContainsFunc(q.collections, func(c *collection) bool { return !c.holds(name) }) {
			q.addColumn(name, func(l *lua.LState, e *entity) lua.LValue { return e.get(l, name) }, func(l *lua.LState, e *entity) { e.set(l, name) })
		}
	}
	return luavm.Return(l, wrap(q, queryMetatable))
}

func (s *Scripts) queryNames() (names []string) {
	for _, c := range s.ordered {
		for _, name := range slices.Concat([]string{c.Name}, c.fieldNames(), componentNames) {
			if c.has(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (q *query) addColumn(name string, get func(*lua.LState, *entity) lua.LValue, set func(*lua.LState, *entity)) {
	c := &column{length: func() int { return len(q.list()) }, get: func(l *lua.LState, i int) lua.LValue { return get(l, q.rows[i]) }}
	if set != nil {
		c.set = func(l *lua.LState, i int) { set(l, q.rows[i]) }
	}
	q.columns[name] = wrap(c, columnMetatable)
}

func (q *query) list() []*entity {
	if s := q.scripts; q.listedIn != s.calls {
		q.listedIn, q.rows = s.calls, q.rows[:0]
		for _, c := range q.collections {
			q.rows = append(q.rows, s.entitiesOf(c)...)
		}
	}
	return q.rows
}

var queryMetatable = luavm.Metatable("Query", luavm.Functions{"__index": func(l *lua.LState) int {
	q, name := luavm.Check[*query](l, 1, "a query"), l.ToString(2)
	if name == "count" {
		return luavm.Return(l, lua.LNumber(len(q.list())))
	}
	if found := q.columns[name]; found != nil {
		return luavm.Return(l, found)
	}
	return luavm.Fail(l, "the query has no column %.100q; it has count, Entity, and the fields among its names: %s", name, strings.Join(q.names, ", "))
}})

// column is a list that is read from its rows. Its functions count from 0, and set's value is the third argument.
type column struct {
	length func() int
	get    func(l *lua.LState, i int) lua.LValue
	set    func(l *lua.LState, i int)
}

// cell returns -1 for an index outside the column.
func cell(l *lua.LState) (c *column, i int) {
	c, index := luavm.Check[*column](l, 1, "a column"), l.CheckNumber(2)
	if index >= 1 && index <= lua.LNumber(c.length()) && index == lua.LNumber(int(index)) {
		return c, int(index) - 1
	}
	return c, -1
}

var columnMetatable = luavm.Metatable("Column", luavm.Functions{
	"__len": func(l *lua.LState) int {
		return luavm.Return(l, lua.LNumber(luavm.Check[*column](l, 1, "a column").length()))
	},
	"__index": func(l *lua.LState) int {
		if c, i := cell(l); i >= 0 {
			return luavm.Return(l, c.get(l, i))
		}
		return luavm.Return(l, lua.LNil)
	},
	"__newindex": func(l *lua.LState) int {
		switch c, i := cell(l); {
		case c.set == nil:
			return luavm.Fail(l, "this column cannot be changed")
		case i < 0:
			return luavm.Fail(l, "the column runs from 1 to %d, and has no %v", c.length(), l.Get(2))
		default:
			c.set(l, i)
			return 0
		}
	},
})

package luavm

import (
	"iter"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// FromJSON converts a value as encoding/json decodes it.
func FromJSON(value any) lua.LValue {
	switch v := value.(type) {
	case bool:
		return lua.LBool(v)
	case float64:
		return lua.LNumber(v)
	case string:
		return lua.LString(v)
	case []any:
		table := NewTable()
		for i, item := range v {
			table.RawSetInt(i+1, FromJSON(item))
		}
		return table
	case map[string]any:
		table := NewTable()
		for _, key := range slices.Sorted(maps.Keys(v)) {
			table.RawSetString(key, FromJSON(v[key]))
		}
		return table
	}
	return lua.LNil
}

// Pairs ranges over a table in the order of Lua's pairs, which is the same in every run.
func Pairs(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for i, value := range *arrayOf(table) {
			if value != lua.LNil && !yield(lua.LNumber(i+1), value) {
				return
			}
		}
		for _, key := range keysOf(table) {
			if value := table.RawGetH(key); value != lua.LNil && !yield(key, value) {
				return
			}
		}
	}
}

// Record makes a small table of named values. It takes less memory than one that grows from empty.
func Record(l *lua.LState, names []string, values ...lua.LValue) *lua.LTable {
	Of(l).allocate(tableBytes + len(names)*keyBytes)
	table := l.CreateTable(0, len(names))
	for i, name := range names {
		table.RawSetString(name, values[i])
	}
	return table
}

// Modules ranges over what the required files have returned, by their names.
func (vm *VM) Modules() iter.Seq2[string, lua.LValue] {
	return func(yield func(string, lua.LValue) bool) {
		for _, file := range vm.program.files {
			if module := vm.modules[file]; module != nil && !yield(file.Name, module) {
				return
			}
		}
	}
}

// List makes an empty table with room for some items.
func List(l *lua.LState, items int) *lua.LTable {
	Of(l).allocate(tableBytes + items*slotBytes)
	return l.CreateTable(items, 0)
}

// NewRecord makes an empty table with room for some named values.
func (vm *VM) NewRecord(names int) *lua.LTable { return vm.state.CreateTable(0, names) }

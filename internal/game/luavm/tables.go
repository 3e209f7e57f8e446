package luavm

import (
	"sort"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var tableFunctions = Functions{
	"insert": insert, "remove": remove, "concat": concat, "sort": sortTable, "unpack": unpack,
	"getn": func(l *lua.LState) int { return Return(l, lua.LNumber(Of(l).length(l.CheckTable(1)))) },
	"maxn": func(l *lua.LState) int {
		table := l.CheckTable(1)
		Charge(l, len(keysOf(table)))
		greatest := lua.LNumber(Of(l).length(table))
		for _, key := range keysOf(table) {
			if number, _ := key.(lua.LNumber); number > greatest && table.RawGetH(key) != lua.LNil {
				greatest = number
			}
		}
		return Return(l, greatest)
	},
}

// list is the first argument, and its items from 1 to its length.
func list(l *lua.LState) (*lua.LTable, []lua.LValue) {
	table := l.CheckTable(1)
	return table, (*arrayOf(table))[:Of(l).length(table)]
}

func insert(l *lua.LState) int {
	table, items := list(l)
	at, value := len(items)+1, l.Get(-1)
	if l.GetTop() == 3 {
		at = integer(l, 2, at)
	} else if l.GetTop() != 2 {
		return Fail(l, "wrong number of arguments to insert")
	}
	Of(l).store(table, lua.LNumber(max(at, len(items)+1)))
	if Charge(l, 0); at >= 1 && at <= len(items) {
		Charge(l, (len(items)-at)*slotBytes/bytesPerInstruction)
		table.RawSetInt(len(items)+1, lua.LNil)
		copy((*arrayOf(table))[at:], items[at-1:])
	}
	table.RawSetInt(at, value)
	return 0
}

func remove(l *lua.LState) int {
	table, items := list(l)
	at := integer(l, 2, len(items))
	if at < 1 || at > len(items) {
		return 0
	}
	Charge(l, (len(*arrayOf(table))-at)*slotBytes/bytesPerInstruction)
	removed := table.Remove(at)
	if len(keysOf(table)) > 0 {
		// A pairs that has passed the end of a shortened array would skip the first other key.
		*arrayOf(table) = append(*arrayOf(table), lua.LNil)
	}
	return Return(l, removed)
}

func concat(l *lua.LState) int {
	table, items := list(l)
	separator, last := l.OptString(2, ""), integer(l, 4, len(items))
	var joined strings.Builder
	for i := integer(l, 3, 1); i <= last; i++ {
		item := table.RawGet(lua.LNumber(i))
		if !lua.LVCanConvToString(item) {
			return Fail(l, "invalid value (%s) at index %d in table for concat", item.Type(), i)
		}
		text := item.String()
		chargeBytes(l, bytesPerInstruction+len(text)+len(separator))
		if joined.WriteString(text); i < last {
			joined.WriteString(separator)
		}
	}
	return Return(l, lua.LString(joined.String()))
}

func sortTable(l *lua.LState) int {
	_, items := list(l)
	less := l.OptFunction(2, nil)
	// A stable sort has one right result, whichever Go built it.
	sort.SliceStable(items, func(i, j int) bool {
		if Charge(l, 1); less == nil {
			return l.LessThan(items[i], items[j])
		}
		Return(l, less, items[i], items[j])
		l.Call(2, 1)
		defer l.Pop(1)
		return lua.LVAsBool(l.Get(-1))
	})
	return 0
}

func unpack(l *lua.LState) int {
	table, items := list(l)
	first, last := integer(l, 2, 1), integer(l, 3, len(items))
	count := max(last-first+1, 0)
	if count > maxStackValues/2 {
		return Fail(l, "too many results to unpack")
	}
	Charge(l, count)
	for i := first; i <= last; i++ {
		l.Push(table.RawGet(lua.LNumber(i)))
	}
	return count
}

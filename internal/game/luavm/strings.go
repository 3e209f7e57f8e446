package luavm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var stringFunctions = Functions{
	"find": find, "match": match, "gmatch": gmatch, "gsub": gsub, "format": format,
	"lower":   rewriting(func(text []byte) { shift(text, 'A', 'a') }),
	"upper":   rewriting(func(text []byte) { shift(text, 'a', 'A') }),
	"reverse": rewriting(slices.Reverse),
	"rep": func(l *lua.LState) int {
		text, times := l.CheckString(1), max(integer(l, 2, 0), 0)
		chargeBytes(l, len(text)*times)
		return Return(l, lua.LString(strings.Repeat(text, times)))
	},
	"sub": func(l *lua.LState) int {
		part := span(l.CheckString(1), integer(l, 2, 1), integer(l, 3, -1))
		return Return(l, copied(l, part))
	},
	"byte": func(l *lua.LState) int {
		first := integer(l, 2, 1)
		part := span(l.CheckString(1), first, integer(l, 3, first))
		Charge(l, len(part))
		for i := range len(part) {
			l.Push(lua.LNumber(part[i]))
		}
		return len(part)
	},
}

// copied is a part of a string that does not keep the whole alive.
func copied(l *lua.LState, part string) lua.LString {
	chargeBytes(l, len(part))
	return lua.LString(strings.Clone(part))
}

// fromStart turns a place that may count from the end into one that counts from 1.
func fromStart(text string, place int) int {
	if place < 0 {
		return len(text) + 1 + place
	}
	return place
}

func span(text string, first, last int) string {
	if first, last = max(fromStart(text, first), 1), min(fromStart(text, last), len(text)); first > last {
		return ""
	}
	return text[first-1 : last]
}

func rewriting(change func([]byte)) lua.LGFunction {
	return func(l *lua.LState) int {
		chargeBytes(l, len(l.CheckString(1)))
		text := []byte(l.CheckString(1))
		change(text)
		return Return(l, lua.LString(text))
	}
}

// shift moves the letters of one case to the other.
func shift(text []byte, from, to byte) {
	for i, letter := range text {
		if letter-from < 26 {
			text[i] = letter - from + to
		}
	}
}

// A width or a precision has two digits at most, as in C's Lua.
var directive = regexp.MustCompile(`^%([-+ #0]{0,5}\d{0,2})(\.\d{0,2})?([%cdiuoxXeEfgGqs])`)

func format(l *lua.LState) int {
	var out strings.Builder
	rest, argument := l.CheckString(1), 1
	for {
		plain, _, more := strings.Cut(rest, "%")
		chargeBytes(l, len(plain))
		if out.WriteString(plain); !more {
			return Return(l, lua.LString(out.String()))
		}
		parts := directive.FindStringSubmatch(rest[len(plain):])
		if parts == nil {
			return Fail(l, "invalid option %.5q to format", rest[len(plain):])
		}
		if rest = rest[len(plain)+len(parts[0]):]; parts[3] != "%" {
			argument++
		}
		piece := formatOne(l, argument, parts[1], parts[2], parts[3])
		chargeBytes(l, bytesPerInstruction+len(piece))
		out.WriteString(piece)
	}
}

var quoting = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func formatOne(l *lua.LState, argument int, width, precision, verb string) string {
	spec := "%" + width + precision
	switch verb {
	case "%":
		return "%"
	case "c":
		return string([]byte{byte(l.CheckInt(argument))})
	case "q":
		return `"` + quoting.Replace(l.CheckString(argument)) + `"`
	case "s":
		return fmt.Sprintf(spec+"s", toString(l, l.CheckAny(argument)))
	case "d", "i", "u":
		return fmt.Sprintf(spec+"d", int64(l.CheckNumber(argument)))
	case "o", "x", "X":
		return fmt.Sprintf(spec+verb, uint64(int64(l.CheckNumber(argument))))
	}
	if precision == "" {
		spec += ".6"
	}
	return fmt.Sprintf(spec+verb, float64(l.CheckNumber(argument)))
}

// startOf is the offset at which a search begins.
func startOf(l *lua.LState, text string) int {
	return min(max(fromStart(text, integer(l, 3, 1))-1, 0), len(text))
}

func find(l *lua.LState) int {
	m := newMatcher(l)
	from := startOf(l, m.text)
	if l.ToBool(4) || !strings.ContainsAny(m.pattern, "^$*+?.([%-") {
		at := strings.Index(m.text[from:], m.pattern)
		if at < 0 {
			Charge(l, (len(m.text)-from)/bytesPerInstruction)
			return Return(l, lua.LNil)
		}
		Charge(l, (at+len(m.pattern))/bytesPerInstruction)
		return Return(l, lua.LNumber(from+at+1), lua.LNumber(from+at+len(m.pattern)))
	}
	if !m.search(from) {
		return Return(l, lua.LNil)
	}
	results := Return(l, lua.LNumber(m.start+1), lua.LNumber(m.end))
	if len(m.captures) > 0 {
		results += m.pushCaptures()
	}
	return results
}

func match(l *lua.LState) int {
	m := newMatcher(l)
	if !m.search(startOf(l, m.text)) {
		return Return(l, lua.LNil)
	}
	return m.pushCaptures()
}

func gmatch(l *lua.LState) int {
	m, from := newMatcher(l), 0
	return Return(l, l.NewClosure(func(l *lua.LState) int {
		if m.l = l; !m.search(from) {
			return 0
		}
		from = m.resumeAt()
		return m.pushCaptures()
	}, l.Get(1))) // the text is an upvalue so that its memory is counted
}

func gsub(l *lua.LState) int {
	m := newMatcher(l)
	l.CheckTypes(3, lua.LTString, lua.LTNumber, lua.LTTable, lua.LTFunction)
	var out strings.Builder
	write := func(text string) {
		chargeBytes(l, len(text))
		out.WriteString(text)
	}
	most, count, written := integer(l, 4, len(m.text)+1), 0, 0
	for from := 0; count < most && m.search(from); from = m.resumeAt() {
		write(m.text[written:m.start])
		m.replace(l.Get(3), write)
		count, written = count+1, m.end
	}
	write(m.text[written:])
	return Return(l, lua.LString(out.String()), lua.LNumber(count))
}

// replace writes what takes the place of the match.
func (m *matcher) replace(with lua.LValue, write func(string)) {
	l := m.l
	switch with.(type) {
	case *lua.LTable:
		with = l.GetTable(with, m.capture(0))
	case *lua.LFunction:
		l.Push(with)
		l.Call(m.pushCaptures(), 1)
		with = l.Get(-1)
		l.Pop(1)
	default:
		m.expand(with.String(), write)
		return
	}
	switch {
	case lua.LVIsFalse(with):
		write(m.text[m.start:m.end])
	case lua.LVCanConvToString(with):
		write(with.String())
	default:
		Fail(l, "invalid replacement value (a %s)", with.Type())
	}
}

func (m *matcher) expand(template string, write func(string)) {
	for {
		plain, rest, _ := strings.Cut(template, "%")
		if write(plain); rest == "" {
			return
		}
		switch Charge(m.l, 1); {
		case rest[0] == '0':
			write(m.text[m.start:m.end])
		case isDigit(rest[0]):
			write(m.capture(int(rest[0] - '1')).String())
		default:
			write(rest[:1])
		}
		template = rest[1:]
	}
}

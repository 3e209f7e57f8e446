package luavm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// The VM's own matcher cannot be stopped, and a pattern can take longer than any run. This one charges for each step.

const (
	maxCaptures     = 32
	maxPatternDepth = 200
)

// The ends of a capture that has none.
const (
	stillOpen = -1
	placeOnly = -2
)

const noMatch = -1

type capture struct{ start, end int }

// matcher looks for a Lua pattern in a text.
type matcher struct {
	l             *lua.LState
	text, pattern string
	// start, end and captures are those of the last match.
	start, end int
	captures   []capture
}

func newMatcher(l *lua.LState) *matcher {
	m := &matcher{l: l, text: l.CheckString(1), pattern: l.CheckString(2)}
	Charge(l, len(m.pattern)/bytesPerInstruction)
	return m
}

// search finds the first match from an offset on.
func (m *matcher) search(from int) bool {
	pattern, anchored := strings.CutPrefix(m.pattern, "^")
	for m.start = from; m.start <= len(m.text); m.start++ {
		m.captures = m.captures[:0]
		if m.end = m.follow(m.start, pattern, 0); m.end != noMatch || anchored {
			return m.end != noMatch
		}
	}
	return false
}

// resumeAt is where the search for another match begins.
func (m *matcher) resumeAt() int {
	if strings.HasPrefix(m.pattern, "^") {
		return len(m.text) + 1
	}
	return max(m.end, m.start+1)
}

// follow returns where a match of the rest of the pattern ends, if one begins at an offset.
func (m *matcher) follow(at int, rest string, depth int) int {
	if depth > maxPatternDepth {
		Fail(m.l, "pattern too complex")
	}
	for at != noMatch {
		switch Charge(m.l, 1); {
		case rest == "", rest == "$" && at == len(m.text):
			return at
		case rest == "$":
			return noMatch
		case rest[0] == '(':
			return m.open(at, rest[1:], depth)
		case rest[0] == ')':
			return m.close(at, rest[1:], depth)
		case strings.HasPrefix(rest, "%b"):
			at, rest = m.balanced(at, rest[2:])
		case strings.HasPrefix(rest, "%f"):
			at, rest = m.frontier(at, rest[2:])
		case len(rest) > 1 && rest[0] == '%' && isDigit(rest[1]):
			at, rest = m.again(at, int(rest[1])-'1'), rest[2:]
		default:
			class := m.class(rest)
			if rest = rest[len(class):]; rest != "" && strings.IndexByte("*+-?", rest[0]) >= 0 {
				return m.repeat(at, class, rest[0], rest[1:], depth)
			}
			if !m.fits(at, class) {
				return noMatch
			}
			at++
		}
	}
	return noMatch
}

func (m *matcher) repeat(at int, class string, how byte, rest string, depth int) int {
	if how == '-' {
		for ; ; at++ {
			if end := m.follow(at, rest, depth+1); end != noMatch || !m.fits(at, class) {
				return end
			}
		}
	}
	count, least := 0, 0
	if how == '+' {
		least = 1
	}
	for (how != '?' || count == 0) && m.fits(at+count, class) {
		Charge(m.l, 1)
		count++
	}
	for ; count >= least; count-- {
		if end := m.follow(at+count, rest, depth+1); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *matcher) open(at int, rest string, depth int) int {
	before, opened := len(m.captures), capture{at, stillOpen}
	if before == maxCaptures {
		Fail(m.l, "too many captures")
	}
	if strings.HasPrefix(rest, ")") {
		opened.end, rest = placeOnly, rest[1:]
	}
	m.captures = append(m.captures, opened)
	end := m.follow(at, rest, depth+1)
	if end == noMatch {
		m.captures = m.captures[:before]
	}
	return end
}

func (m *matcher) close(at int, rest string, depth int) int {
	for i := len(m.captures) - 1; i >= 0; i-- {
		if m.captures[i].end == stillOpen {
			m.captures[i].end = at
			end := m.follow(at, rest, depth+1)
			if end == noMatch {
				m.captures[i].end = stillOpen
			}
			return end
		}
	}
	return Fail(m.l, "invalid pattern capture")
}

func (m *matcher) balanced(at int, rest string) (int, string) {
	if len(rest) < 2 {
		Fail(m.l, "malformed pattern (missing arguments to %%b)")
	}
	if at == len(m.text) || m.text[at] != rest[0] {
		return noMatch, ""
	}
	for unclosed, i := 1, at+1; i < len(m.text); i++ {
		switch Charge(m.l, 1); m.text[i] {
		case rest[1]:
			if unclosed--; unclosed == 0 {
				return i + 1, rest[2:]
			}
		case rest[0]:
			unclosed++
		}
	}
	return noMatch, ""
}

func (m *matcher) frontier(at int, rest string) (int, string) {
	if !strings.HasPrefix(rest, "[") {
		Fail(m.l, "missing [ after %%f in pattern")
	}
	var before, after byte
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	if set := m.class(rest); !inSet(before, set) && inSet(after, set) {
		return at, rest[len(set):]
	}
	return noMatch, ""
}

// again matches what an earlier capture did.
func (m *matcher) again(at, index int) int {
	if index < 0 || index >= len(m.captures) || m.captures[index].end < 0 {
		return Fail(m.l, "invalid capture index")
	}
	earlier := m.text[m.captures[index].start:m.captures[index].end]
	if Charge(m.l, len(earlier)/bytesPerInstruction); !strings.HasPrefix(m.text[at:], earlier) {
		return noMatch
	}
	return at + len(earlier)
}

// class is the start of a pattern that stands for one byte.
func (m *matcher) class(rest string) string {
	switch {
	case rest == "%":
		Fail(m.l, "malformed pattern (ends with %%)")
	case rest[0] == '%':
		return rest[:2]
	case rest[0] != '[':
		return rest[:1]
	}
	first := len(rest) - len(strings.TrimPrefix(rest[1:], "^"))
	for i := first; i < len(rest); i++ {
		if rest[i] == ']' && i > first {
			Charge(m.l, i/slotBytes)
			return rest[:i+1]
		}
		if rest[i] == '%' {
			i++
		}
	}
	Fail(m.l, "malformed pattern (missing ])")
	return ""
}

func (m *matcher) fits(at int, class string) bool {
	switch {
	case at >= len(m.text):
		return false
	case class[0] == '%':
		return inClass(m.text[at], class[1])
	case class[0] == '[':
		Charge(m.l, len(class)/slotBytes)
		return inSet(m.text[at], class)
	}
	return class == "." || class[0] == m.text[at]
}

func inSet(b byte, set string) bool {
	members, negated := strings.CutPrefix(set[1:len(set)-1], "^")
	for found := false; members != ""; {
		switch {
		case members[0] == '%' && len(members) > 1:
			found, members = inClass(b, members[1]), members[2:]
		case len(members) > 2 && members[1] == '-':
			found, members = members[0] <= b && b <= members[2], members[3:]
		default:
			found, members = members[0] == b, members[1:]
		}
		if found {
			return !negated
		}
	}
	return negated
}

func isDigit(b byte) bool { return b-'0' < 10 }

func inClass(b, class byte) bool {
	const caseBit = 'a' - 'A'
	letter := (b|caseBit)-'a' < 26
	var in bool
	switch class | caseBit {
	case 'a':
		in = letter
	case 'c':
		in = b < ' ' || b == 0x7f
	case 'd':
		in = isDigit(b)
	case 'l':
		in = b-'a' < 26
	case 'p':
		in = b > ' ' && b < 0x7f && !letter && !isDigit(b)
	case 's':
		in = b == ' ' || b >= '\t' && b <= '\r'
	case 'u':
		in = b-'A' < 26
	case 'w':
		in = letter || isDigit(b)
	case 'x':
		in = isDigit(b) || (b|caseBit)-'a' < 6
	case 'z':
		in = b == 0
	default:
		return b == class
	}
	return in == (class&caseBit != 0)
}

// capture is one of the last match's. With none, the first is the whole match.
func (m *matcher) capture(index int) lua.LValue {
	switch {
	case index == 0 && len(m.captures) == 0:
		return copied(m.l, m.text[m.start:m.end])
	case index >= len(m.captures):
		Fail(m.l, "invalid capture index")
	case m.captures[index].end == stillOpen:
		Fail(m.l, "unfinished capture")
	case m.captures[index].end == placeOnly:
		return lua.LNumber(m.captures[index].start + 1)
	}
	return copied(m.l, m.text[m.captures[index].start:m.captures[index].end])
}

func (m *matcher) pushCaptures() int {
	count := max(len(m.captures), 1)
	for i := range count {
		m.l.Push(m.capture(i))
	}
	return count
}

package luavm

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/scenarios"
)

// project compiles main.lua, beside other files that are given as a name and then a text.
func project(t testing.TB, code string, others ...string) (*Program, error) {
	t.Helper()
	dir, files := t.TempDir(), append([]string{"main.lua", code}, others...)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Scripts(&scenarios.Scenario{File: "s.yaml", Dir: dir, Scripts: []string{"./main.lua"}})
}

func run(t testing.TB, budget int, code string, others ...string) (*VM, lua.LValue, *fault.Fault) {
	t.Helper()
	program, err := project(t, code, others...)
	if err != nil {
		t.Fatal(err)
	}
	program.printer.To = io.Discard
	vm := New(program, budget, rng.New(1, 0, "test").Float64)
	result, failure := vm.Call(vm.Main(program.Entries[0], vm.Globals))
	return vm, result, failure
}

func TestInstructionsAreCountedByLine(t *testing.T) {
	// One load; three loads, a prepare and 101 tests; 100 additions; a return.
	vm, result, failure := run(t, 1000, "local sum = 0\nfor i = 1, 100 do\nsum = sum + i\nend\nreturn sum")
	lines := map[string]int{}
	vm.DrainLines(lines)
	if failure != nil || result != lua.LNumber(5050) || vm.Used() != 207 || lines["main.lua:2"] != 105 || lines["main.lua:3"] != 100 {
		t.Errorf("got %v, %v, %d instructions in %v", result, failure, vm.Used(), lines)
	}
	clear(lines)
	if vm.DrainLines(lines); len(lines) > 0 {
		t.Errorf("counted twice: %v", lines)
	}
	for budget, halts := range map[int]bool{206: true, 207: false} {
		if _, _, failure := run(t, budget, "local sum = 0 for i = 1, 100 do sum = sum + i end return sum"); halts != (failure != nil) {
			t.Errorf("with a budget of %d: %v", budget, failure)
		}
	}
}

func TestNothingEscapesTheBudget(t *testing.T) {
	for _, code := range []string{
		`while true do end`,
		`repeat until false`,
		`::again:: goto again`,
		`local function f() return f() end f()`,
		`coroutine.wrap(function() while true do end end)()`,
		`return coroutine.resume(coroutine.create(function() coroutine.wrap(function() while true do end end)() end))`,
		`while true do pcall(function() while true do end end) end`,
		`return xpcall(error, function() while true do end end)`,
		`table.sort({3, 2, 1}, function() while true do end end)`,
		`return tostring(setmetatable({}, {__tostring = function() while true do end end}))`,
		`return ("x"):rep(1e12)`,
		`return ("a"):rep(40):find(("a*"):rep(40) .. "b")`,
		`return ("a"):rep(1e5):match(".-b")`,
		`for _ in ("("):rep(1e5):gmatch("%b()") do end`,
		`return ("x"):rep(1e4):gsub(".", ("y"):rep(1e6))`,
		`local s = "x" for i = 1, 60 do s = s .. s end`,
		`local s, t = ("x"):rep(1e6), {} for i = 1, 1e3 do t[i] = s end return table.concat(t)`,
		`local s = "x" for i = 1, 60 do s = ("%s%s"):format(s, s) end`,
		`local t = {} t[6e7] = 1`,
		`rawset({}, 6e7, 1)`,
		`table.insert({}, 6e7, 1)`,
		`local t = {} for i = 1, 1e4 do table.insert(t, 1, i) end`,
	} {
		vm, _, failure := run(t, 100_000, "\n"+code)
		if failure == nil || failure.Kind != fault.Hang || failure.Location != "main.lua:2" || !strings.Contains(failure.Message, "exceeded its instruction budget") {
			t.Errorf("%s: got %v", code, failure)
		}
		if result, failure := vm.Call(vm.Globals.RawGetString("type"), lua.LNil); failure != nil || result.String() != "nil" || len(vm.resumed) > 0 {
			t.Errorf("after %s: got %v, %v", code, result, failure)
		}
	}
}

func TestMemoryIsBoundedByWhatIsHeld(t *testing.T) {
	vm, keep, _ := run(t, 1_000_000, "local kept = {}\nreturn function(leak) kept[leak and #kept + 1 or 1] = ('x'):rep(30 * 2^20) end")
	vm.Kept = func() []lua.LValue { return []lua.LValue{keep} }
	for range 10 {
		if _, failure := vm.Call(keep, lua.LFalse); failure != nil {
			t.Fatalf("garbage was counted: %v", failure)
		}
	}
	for held := 2; held <= 9; held++ {
		if _, failure := vm.Call(keep, lua.LTrue); (failure != nil) != (held == 9) || failure != nil && failure.Error() != "main.lua:2: the scripts hold more than 256 MiB" {
			t.Errorf("at %d MiB: %v", 30*held, failure)
		}
	}
}

func TestErrorsHaveTheirLine(t *testing.T) {
	for code, want := range map[string]string{
		"\nerror('100%')": "main.lua:2: 100%",
		"\ntryPickup(1)":  "main.lua:2: attempt to call tryPickup, which is not a function",
		"\nerror({})":     "main.lua:2: the error was a table",
		"local function f() error('theirs', 2) end\nf()":                  "main.lua:2: theirs",
		"local co = coroutine.wrap(function()\nerror('inner') end)\nco()": "main.lua:2: inner",
		"local function f() return 1 + f() end\nf()":                      "main.lua:1: stack overflow",
		"local function f() coroutine.wrap(f)() end f()":                  "main.lua:1: stack overflow",
		"\nreturn os.time()":              "main.lua:2: there is no os.time",
		"\nio.open('x')":                  "main.lua:2: there is no io.open",
		"\nrequire('os')":                 `main.lua:2: module "os" was not found`,
		"\nunpack({}, 1, 1e8)":            "main.lua:2: too many results",
		"\nreturn ('%999999d'):format(1)": "main.lua:2: invalid option",
		"\nVector3.one.X = 2":             "main.lua:2: a Vector3 cannot be changed",
	} {
		if _, _, failure := run(t, 100_000, code); failure == nil || failure.Kind != fault.Crash || !strings.HasPrefix(failure.Error(), want) {
			t.Errorf("%q: got %v, want %s", code, failure, want)
		}
	}
}

func TestTheLibrariesAreThoseOfLua(t *testing.T) {
	_, _, failure := run(t, 1_000_000, `
local function is(want, ...)
  local got = {}
  for i = 1, select('#', ...) do got[i] = tostring((select(i, ...))) end
  if table.concat(got, '|') ~= want then error('got ' .. table.concat(got, '|'), 2) end
end
is('nil|nil|nil|nil|nil', dofile, loadfile, loadstring, package, channel)
is('5|10|wor', ('hey world!'):find('(%l%l%l)%l+%p'))
is('k|v 1', ('k = v 1'):match('^(%w+)%s*=%s*(.-)$'))
is('2|(a(b))', ('x(a(b))y'):match('()(%b())'))
is('<ab> <c>|2', ('ab c'):gsub('%f[%w]%w+', '<%0>'))
is('-a-b-|3', ('ab'):gsub('', '-'))
is('1 $b|2', ('$a $b'):gsub('%$(%w)', {a = 1}))
is('2|2', ('a.b'):find('.', 1, true))
is(' 3.14|007|ff|a%|0.1', ('%5.2f|%03d|%x|%s%%|%g'):format(math.pi, 7, 255, 'a', 0.1))
is('1000|nil|inf', tonumber('1e3'), tonumber('nan'), math.huge == 1 / 0 and 'inf')
local t = {5, 3, 9, 1}
t[#t] = nil
table.sort(t)
table.insert(t, 2, 4)
is('9|3,4,5', table.remove(t), table.concat(t, ','))
is('table: 0x00000001|table: 0x00000001', t, t)
is('3|5|0, 0, 1', (Vector3.new(1, 2, 2)).Magnitude, (Vector3.one * 2 + Vector3.new(3)).X, Vector3.new(1):Cross(Vector3.new(0, 1)))

-- A caught error leaves the locals outside it shared with their closures, and closes those inside.
local count, inner = 0
local function bump() count = count + 1 end
pcall(function() local kept = 'kept' inner = function() return kept end error('x') end)
bump()
is('1|kept', count, inner())
is('false|handled', xpcall(error, function() return 'handled' end))

local co = coroutine.wrap(function(a) local b = coroutine.yield(a + 1) is('false', (pcall(coroutine.yield))) return b end)
is('2|7', co(1), co(7))
is('true|util', require('lib.util') == require('lib.util'), require('lib.util').name)
`, "lib/util.lua", `return {name = require("name")}`, "lib/name/init.lua", `return "util"`)
	if failure != nil {
		t.Error(failure)
	}
}

func TestTwoVMsAgreeOnOrderAndChance(t *testing.T) {
	const code = `math.randomseed(5) local all = {math.random(), math.random(10, 99), tostring({})}
for _, library in ipairs{_G, math, string, table} do for name in pairs(library) do all[#all + 1] = name end end
return table.concat(all, ' ')`
	_, first, failure := run(t, 10_000, code)
	if _, second, _ := run(t, 10_000, code); failure != nil || first != second {
		t.Errorf("%v\n%v\n%v", failure, first, second)
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	var numbers strings.Builder
	for i := range maxLiterals + 1 {
		fmt.Fprint(&numbers, i, ",")
	}
	for _, saved := range []string{"\xef\xbb\xbf\n\nerror('x')", "\r\n\r\nerror('x')\r\n", "#!/usr/bin/lua\n\nerror('x')"} {
		if _, _, failure := run(t, 100, saved); failure == nil || failure.Error() != "main.lua:3: x" {
			t.Errorf("%q: got %v", saved, failure)
		}
	}
	for code, want := range map[string]string{
		"local a = 1\nlocal b = = 2":                     `main.lua:2: syntax error near "="`,
		"local a = 1\na += 1":                            `main.lua:2: parse error near "+"; this is Lua 5.1, which has no "+="`,
		"if true then\nprint(1)\n\n":                     "main.lua:2: syntax error at the end of the file",
		"a = 'é'\nb = 'é' ..\u00a0a":                     `main.lua:2: the character '\u00a0' can only be in a string`,
		"\n\nbreak":                                      "main.lua:3: no loop to break",
		"\xff\xfep\x00":                                  "main.lua:1: the file is UTF-16",
		"\nx = " + strings.Repeat("a + ", 100_000) + "1": "main.lua:2: operators, branches or brackets are chained over 500",
		"x = {" + numbers.String() + "}":                 "main.lua:1: the file has over 20000 different",
		"require 'other'":                                "other.lua:2: syntax error",
		strings.Repeat(" ", maxFileBytes+1):              "s.yaml: main.lua is over the limit",
	} {
		if _, err := project(t, code, "other.lua", "\n)"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", code, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("local t = {1, a = 2} for k in pairs(t) do print(k .. 'x') end")
	f.Add("a += [[\n")
	placed := regexp.MustCompile(`^f\.lua:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, code string) {
		if _, err := compile("f.lua", []byte(code)); err != nil && !placed.MatchString(err.Error()) {
			t.Errorf("no line in %q", err)
		}
	})
}

func FuzzPatterns(f *testing.F) {
	f.Add("key = (a(b))", "^(%w+)%s*=.-()(%b())%1?$", "%2%%")
	f.Add("a]-z", "%f[^]%-a-z][%", "%")
	vm, search, _ := run(f, 20_000, `return function(s, p, r) s:find(p, -3) s:gsub(p, r) for _ in s:gmatch(p) do end return p:format(1, s) end`)
	f.Fuzz(func(t *testing.T, text, pattern, replacement string) {
		if _, failure := vm.Call(search, lua.LString(text), lua.LString(pattern), lua.LString(replacement)); failure != nil && strings.Contains(failure.Message, "runtime error") {
			t.Error(failure)
		}
	})
}

package luavm

import (
	"strings"
	"testing"
)

// Each result is what C's Lua gives.
func TestOrdinaryLuaMeansWhatItDoesInC(t *testing.T) {
	fifty := strings.Repeat("7, ", 50)
	for _, c := range []struct{ want, code string }{
		{"2 1", `local a, b = 1, 2 a, b = b, a return a, b`},
		{"-4 3", `local x, y, c, s = 3, 4, 0, 1 x, y = x * c - y * s, x * s + y * c return x, y`},
		{"5 2", `local t, a, b = {}, 1, 2 a, t.x = math.abs(-5), b return a, t.x`},
		{"2 1", `local t, a = {x = 2}, 1 t.x, a = a, t.x return a, t.x`},
		{"2 9 nil", `local t, i = {}, 1 i, t[i] = i + 1, 9 return i, t[1], t[2]`},
		{"false", `local input, jumps = {jump = false}, true jumps = input.jump and 1 return jumps`},
		{"5", `local t, x = {a = 1}, 5 x = (t.a or t.b) and x return x`},
		{"1", `local function f(dt) dt = (math.min(dt, 2)) return dt end return f(1)`},
		{"1 2 3", `local function f(...) local a, b, c = 0, 2, 3 a = (...) return a, b, c end return f(1)`},
		{"2", `return #{1, 2, size = math.abs(3)}`},
		{"50 7 1", `local t = {` + fifty + `width = math.abs(1)} return #t, t[1], t.width`},
		{"3", `local t, n = {1, 2, 3}, 0 do local a, b, c = 2, 2, 2 end for _ in next, t do n = n + 1 end return n`},
		{"kept", `local f for i = 1, 2 do if i == 1 then local x = "kept" f = function() return x end break end end
			local a, b, c, d, e = 1, 2, 3, 4, 5 return f()`},
		{"2", `local n = 0 local function bump() n = n + 1 end for i = 1, 3 do if i == 2 then goto continue end bump() ::continue:: end return n`},
		{"1 2", `local fs = {} for i = 1, 2 do do local x = i fs[i] = function() return x end goto on end ::on:: end return fs[1](), fs[2]()`},
		{"1", `local n = 1 local function f() goto done n = 2 ::done:: end f() return n`},
		{"3", `local n = 0 for _ in pairs{1, 2, 3} do if false then n = 9 end n = n + 1 end return n`},
		{"1", `local n = 0 for _ in pairs{1, 2, 3} do break end n = n + 1 return n`},
		{"2", `local function f() return 1 end local f = function() return f() + 1 end return f()`},
		{"6", `local function f(n) return n == 0 and 0 or n + f(n - 1) end return f(3)`},
		{"10 255 true", `return 010, 0xff, 1e999 == math.huge`},
		{"nil nil", `local co = coroutine.wrap(function() local a, b = coroutine.yield() return a, b end) co() return co()`},
		{"1 nil 3", `local co = coroutine.wrap(function() local a, b = coroutine.yield() local c = 3 return a, b, c end) co() return co(1)`},
		{"1", `local co = coroutine.wrap(function() return #{(coroutine.yield())} end) co() return co(1, 2, 3)`},
		{"1 2", `local co = coroutine.wrap(function() return coroutine.yield(1) end) return co(), co(2)`},
		{"1 3", `local function wait() return coroutine.yield(1) end local co = coroutine.wrap(function() return wait() + 1 end) return co(), co(2)`},
		{"3", `local t, n = {1, 2, a = 1}, 0 for k in pairs(t) do n = n + 1 if k == 2 then table.remove(t) end end return n`},
		{"3 15", `return math.floor(math.log10(1000)), math.log10(1e15)`},
		{"3 true", `return math.log(8, 2), math.atan(1, -1) == math.atan2(1, -1)`},
	} {
		_, got, failure := run(t, 10_000, "local function case() "+c.code+` end
local function show(...) local all = {} for i = 1, select("#", ...) do all[i] = tostring((select(i, ...))) end return table.concat(all, " ") end
return show(case())`)
		if failure != nil || got.String() != c.want {
			t.Errorf("%s\ngave %v (%v), want %s", c.code, got, failure, c.want)
		}
	}
}

func TestWhatTheCompilerWouldGetWrongIsRefused(t *testing.T) {
	for want, code := range map[string]string{
		"main.lua:2: this list has 25551 items":             "\nreturn {" + strings.Repeat("1,", maxListItems+1) + "}",
		"main.lua:2: this VM cannot end a list of 50 items": "\nreturn {" + strings.Repeat("1,", 50) + "...}",
		"main.lua:2: blocks, calls and tables nest over":    "\nreturn " + strings.Repeat("{", 300) + strings.Repeat("}", 300),
	} {
		if _, err := project(t, code); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, got, failure := run(t, 100_000, "return #{"+strings.Repeat("1,", maxListItems)+"}"); failure != nil || got.String() != "25550" {
		t.Errorf("the longest list has %v items (%v)", got, failure)
	}
}

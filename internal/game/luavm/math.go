package luavm

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

// Lua 5.1 would ignore the second argument of atan and log, which code for any later Lua relies on.
var mathFunctions = Functions{
	"random": random, "randomseed": func(*lua.LState) int { return 0 },
	"atan": func(l *lua.LState) int {
		return Return(l, lua.LNumber(math.Atan2(float64(l.CheckNumber(1)), float64(l.OptNumber(2, 1)))))
	},
	"log10": func(l *lua.LState) int { return Return(l, logarithm(float64(l.CheckNumber(1)), 10)) },
	"log": func(l *lua.LState) int {
		if l.Get(2) == lua.LNil {
			return Return(l, lua.LNumber(math.Log(float64(l.CheckNumber(1)))))
		}
		return Return(l, logarithm(float64(l.CheckNumber(1)), float64(l.CheckNumber(2))))
	},
}

// logarithm is exact at a power of the base, where Go's may fall just short and be floored.
func logarithm(number, base float64) lua.LNumber {
	result := math.Log2(number) / math.Log2(base)
	if whole := math.Round(result); math.Pow(base, whole) == number {
		return lua.LNumber(whole)
	}
	return lua.LNumber(result)
}

func random(l *lua.LState) int {
	if l.GetTop() == 0 {
		return Return(l, lua.LNumber(Of(l).Random()))
	}
	least, greatest := 1.0, math.Floor(float64(l.CheckNumber(1)))
	if l.GetTop() > 1 {
		least, greatest = greatest, math.Floor(float64(l.CheckNumber(2)))
	}
	if least > greatest {
		l.ArgError(l.GetTop(), "interval is empty")
	}
	return Return(l, lua.LNumber(least+math.Floor(Of(l).Random()*(greatest-least+1))))
}

package luascript

import (
	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/measure"
)

// Account adds what the scripts did since the last call to a tick's.
func (s *Scripts) Account(into *measure.Scripts) {
	if into.Lines == nil {
		into.Lines = map[string]int{}
	}
	if s.place != nil {
		s.vm.DrainLines(into.Lines)
		into.HeldBytes += s.vm.Held()
	}
	into.Calls, into.Spent = append(into.Calls, s.account.Calls...), into.Spent+s.account.Spent
	s.account = s.account.Emptied()
}

// SetFrame tells the profiler of the tick that has just ended.
func (s *Scripts) SetFrame(frame measure.Frame) { s.frame = frame }

var (
	frameStats = []string{"sim", "script", "physics", "network", "render", "memory"}
	scriptCost = []string{"name", "script", "calls", "avg", "instructions"}
)

func (s *Scripts) profileFrame(l *lua.LState) int {
	f := s.frame
	return luavm.Return(l, luavm.Record(l, frameStats, lua.LNumber(f.Sim.Seconds()), lua.LNumber(f.Script.Seconds()),
		lua.LNumber(f.Physics.Seconds()), lua.LNumber(f.Network.Seconds()), lua.LNumber(0), lua.LNumber(s.vm.Held())))
}

func (s *Scripts) profileScripts(l *lua.LState) int {
	luavm.Charge(l, len(s.callbacks))
	list := luavm.List(l, len(s.callbacks))
	for _, c := range s.callbacks {
		if calls := lua.LNumber(c.calls); calls > 0 {
			list.Append(luavm.Record(l, scriptCost, lua.LString(c.name), lua.LString(c.script), calls,
				lua.LNumber(c.spent.Seconds())/calls, lua.LNumber(c.instructions)/calls))
		}
	}
	return luavm.Return(l, list)
}

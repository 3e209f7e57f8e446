package luascript

import (
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/world"
)

const (
	playerJoined = iota
	playerLeft
	died
	respawned
)

var (
	signalNames  = [...]string{"PlayerJoined", "PlayerLeft", "Died", "Respawned"}
	signalStages = [...]string{"joins", "joins", "tail", "tail"}
)

func (s *Scripts) signal(signal int) *lua.LTable {
	return service(signalNames[signal], luavm.Functions{"Connect": func(l *lua.LState) int {
		function := l.CheckFunction(l.GetTop()) // after a colon or a dot
		if len(s.signals[signal]) == maxHandlers {
			return luavm.Fail(l, "%s already has %d functions connected, which is the limit", signalNames[signal], maxHandlers)
		}
		connected := &handler{callback: s.hookCallback(s.running.script, signalNames[signal], signalStages[signal]), function: function}
		s.signals[signal] = append(s.signals[signal], connected)
		return luavm.Return(l, luavm.Record(l, []string{"Disconnect"}, luavm.Function(func(*lua.LState) int {
			connected.function = nil
			// The list may be in use.
			s.signals[signal] = slices.DeleteFunc(slices.Clone(s.signals[signal]), func(other *handler) bool { return other == connected })
			return 0
		})))
	}}, nil)
}

func (s *Scripts) fire(signal int, arguments ...lua.LValue) {
	for _, connected := range s.signals[signal] {
		if connected.function != nil {
			s.call(connected.callback, false, connected.function, arguments...)
		}
	}
}

// player is a player's row of the first owned collection, or nil.
func (s *Scripts) player(number int) lua.LValue {
	if owned := s.game.Layout.Owned; len(owned) > 0 {
		return s.valueOf(s.room.Row(owned[0].Name, "p"+strconv.Itoa(number)))
	}
	return lua.LNil
}

// Joined tells of a player whose rows now exist.
func (s *Scripts) Joined(player int) { s.fire(playerJoined, s.player(player), lua.LNumber(player)) }

// Left tells of a player whose rows are about to go.
func (s *Scripts) Left(player int) { s.fire(playerLeft, s.player(player), lua.LNumber(player)) }

// Died tells of a row that a death check has caught.
func (s *Scripts) Died(row world.Row, cause world.Death) {
	s.fire(died, s.valueOf(row), lua.LString(cause))
}

// Respawned tells of a row that has fresh spawn values, and where it lay.
func (s *Scripts) Respawned(row world.Row, from world.Pose) {
	s.fire(respawned, s.valueOf(row), s.vm.Vector(from.Position()), s.vm.Vector(velocityOf(from)))
}

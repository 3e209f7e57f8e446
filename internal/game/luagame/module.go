package luagame

import (
	"fmt"
	"math/rand/v2"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/world"
)

// module is one copy of the game's code, in a VM of its own. Its methods panic with a [*fault.Fault].
type module struct {
	*plan
	vm          *luavm.VM
	exports     *lua.LTable
	spawn, step *lua.LFunction
	// bodies are in order of id, so that the order in which a client met them changes nothing.
	bodies []*body
	// learned are the strings that this copy has made up, by hash.
	learned map[uint32]string

	params          lua.LValue
	context, others *lua.LTable
	// stepRandom is what math.random draws from in a step.
	stepRandom func() float64
}

type body struct {
	player *lua.LTable
	id     string
	proxy  bool
	// intents are the row's, as the next step begins.
	intents []float64
	// written has the table that each part was when it was last written to.
	written map[*node]*lua.LTable
}

// open runs the file. Every copy draws the same numbers meanwhile, so all build the same level.
func (p *plan) open(side world.Side) *module {
	m := &module{
		plan: p, vm: luavm.New(p.program, p.scenario.Server.Instructions(), rng.New(1, 0, "lua load").Float64),
		learned: map[uint32]string{}, params: luavm.FromJSON(p.scenario.Params), context: luavm.NewTable(), others: luavm.NewTable(),
		stepRandom: rng.New(p.scenario.Seed, 0, "lua step "+string(side)).Float64,
	}
	m.vm.Kept = func() (values []lua.LValue) {
		for _, b := range m.bodies {
			values = append(values, b.player)
		}
		if m.exports != nil {
			values = append(values, m.exports)
		}
		return values
	}
	m.context.RawSetString("side", lua.LString(side))
	m.context.RawSetString("params", m.params)
	m.context.RawSetString("others", m.others)
	if m.exports, _ = m.call(m.vm.Main(p.program.Entries[0], m.vm.Globals)).(*lua.LTable); m.exports == nil {
		m.exports = m.vm.Globals
	}
	m.spawn, _ = m.export("spawn").(*lua.LFunction)
	m.step, _ = m.export("step").(*lua.LFunction)
	return m
}

func (m *module) export(name string) lua.LValue { return m.exports.RawGetString(name) }

func (m *module) call(function *lua.LFunction, arguments ...lua.LValue) lua.LValue {
	result, failure := m.vm.Call(function, arguments...)
	if failure != nil {
		panic(failure)
	}
	return result
}

// fail ends the world over something that a function left behind.
func (m *module) fail(in *lua.LFunction, format string, values ...any) {
	failure := &fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf(format, values...)}
	if !in.IsG {
		failure.Location = fmt.Sprintf("%s:%d", in.Proto.SourceName, in.Proto.LineDefined)
	}
	panic(failure)
}

func (m *module) newPlayer(random *rand.Rand) *lua.LTable {
	m.vm.Random = random.Float64
	given := luavm.NewTable()
	given.RawSetString("random", luavm.Function(func(l *lua.LState) int { return luavm.Return(l, lua.LNumber(random.Float64())) }))
	given.RawSetString("params", m.params)
	player, ok := m.call(m.spawn, given).(*lua.LTable)
	if !ok {
		m.fail(m.spawn, "spawn must return a table, which is the new player")
	}
	return player
}

func (m *module) takesContext() bool {
	return m.step.IsG || m.step.Proto.NumParameters > 3 || m.step.Proto.IsVarArg != 0
}

// Step implements [world.Stepper].
func (m *module) Step(dt float64) {
	m.vm.Random = m.stepRandom
	for _, b := range m.bodies {
		if b.proxy {
			continue
		}
		input := m.vm.NewRecord(len(m.inputs))
		for i, f := range m.inputs {
			value := 0.0
			if i < len(b.intents) {
				value = b.intents[i]
			}
			f.write(m, input, value)
		}
		if b.intents = b.intents[:0]; m.takesContext() {
			m.listOthers(b)
		}
		if next, ok := m.call(m.step, b.player, input, lua.LNumber(dt), m.context).(*lua.LTable); ok && next != b.player && m.resembles(next, b.player) {
			b.player = next
		}
	}
}

// resembles tells a new player from another table that a step happens to return, such as its collisions.
func (m *module) resembles(table, player *lua.LTable) bool {
	var missing []string
	keys, alike := 0, false
	for key, value := range luavm.Pairs(player) {
		if value == table {
			return false
		}
		theirs := table.RawGet(key)
		if keys, alike = keys+1, alike || theirs.Type() == value.Type(); theirs == lua.LNil {
			missing = append(missing, key.String())
		}
	}
	if alike && 2*len(missing) >= keys {
		m.fail(m.step, "step returned part of a player, without %.200s; return the whole player, or change it and return nothing", strings.Join(missing, ", "))
	}
	return alike
}

func (m *module) listOthers(stepping *body) {
	count := 0
	for _, b := range m.bodies {
		if b != stepping {
			count++
			m.others.RawSetInt(count, b.player)
		}
	}
	for m.others.Len() > count {
		m.others.Remove(m.others.Len())
	}
}

// Package luascript is the Lua scripts of one room: their hooks, and the API
// through which they see its rows.
//
// It knows nothing of when a stage is due, or of what a failure leads to.
package luascript

import (
	"path"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// Room is what scripts need of a room, beyond what rules do.
type Room interface {
	world.Room
	// Attribute says which hook and line make the next writes.
	Attribute(hook, location string)
	// Guard returns that of one of a script's callbacks. It fails if other code has the name.
	Guard(script, name, stage string) (Guard, error)
	// Mortal adds to the death checks, and SetFallHeight changes all of them.
	Mortal(checks world.Mortal) error
	SetFallHeight(height float64) error
	// Settings is where the room keeps those that it pushes. It fails if the world takes none.
	Settings() (**world.Settings, error)
}

// Guard runs a callback unless its script is disabled, times it, and counts its failures.
// A decisive call disables the script if it fails even once.
type Guard func(decisive bool, callback func() *fault.Fault) (spent time.Duration)

// Row is what scripts need of a row, beyond what rules do.
type Row interface {
	world.Row
	Removed() bool
	// Leader is the row that it follows, or nil, and where in that one's frame.
	Leader() (leader world.Row, local world.Pose, welded bool)
	// Rested is where the last step left the body, if it has been in one.
	Rested() (position world.Vec3, stepped bool)
}

// Scripts serves one room.
type Scripts struct {
	room  Room
	game  *game.Game
	meter measure.Meter

	// place is nil until the next tick loads the scripts.
	*place
	// The rest is the engine's, and outlasts a reload.
	entities    map[world.Row]*entity
	collections map[string]*collection
	ordered     []*collection
	// held are the bodies that are anchored or kinematic, and pushed those with a force.
	held, pushed []*entity
	groups       []string
	callbacks    []*callback
	// ticks counts those that have begun, and calls the callbacks.
	ticks, calls int
	running      *callback
	frame        measure.Frame
	account      measure.Scripts
	spatial
}

// place is all that the scripts have made since they were loaded.
type place struct {
	vm        *luavm.VM
	instances []*instance
	systems   []handler
	signals   [len(signalNames)][]*handler
	tables    map[string]*eventTable
	warned    map[string]bool
}

// instance is one script, with globals of its own.
type instance struct {
	name                  string
	globals               *lua.LTable
	update, physicsUpdate *callback
}

// callback is a name under which a script's cost is reported.
type callback struct {
	name, script, stage string
	guard               Guard
	calls, instructions int
	spent               time.Duration
}

// handler is a function that a script has registered.
type handler struct {
	*callback
	// function is nil once it is disconnected.
	function *lua.LFunction
	query    lua.LValue
}

// The stages that systems run in.
const (
	DefaultSystems = "default-systems"
	PhysicsSystems = "physics-systems"
)

// New returns scripts that load as the next tick begins.
func New(room Room, g *game.Game, meter measure.Meter) *Scripts {
	s := &Scripts{room: room, game: g, meter: meter, entities: map[world.Row]*entity{}, groups: []string{"Default"}}
	s.describeCollections()
	return s
}

// Reload forgets all that the scripts have kept. They load again as the next tick begins.
func (s *Scripts) Reload() { s.place = nil }

// Begin opens a tick: it loads the scripts if they are pending, and fills the event tables.
func (s *Scripts) Begin() {
	s.ticks++
	s.forgetRemoved()
	if s.place == nil {
		s.load()
	}
	s.fillTables()
}

// Update runs each script's hook of that name.
func (s *Scripts) Update(dt float64) {
	for _, script := range s.instances {
		s.hook(script, &script.update, "Update", "update", dt)
	}
}

// PhysicsUpdate runs each script's hook of that name.
func (s *Scripts) PhysicsUpdate(dt float64) {
	for _, script := range s.instances {
		s.hook(script, &script.physicsUpdate, "PhysicsUpdate", "physics-update", dt)
	}
}

// Systems runs those of one stage, in the order in which they were registered.
func (s *Scripts) Systems(stage string, dt float64) {
	for _, system := range s.systems {
		if system.stage == stage {
			s.call(system.callback, false, system.function, system.query, lua.LNumber(dt))
		}
	}
}

func (s *Scripts) load() {
	program := s.game.Scripts
	s.place = &place{
		vm:     luavm.New(program, s.game.Scenario.Server.Instructions(), s.room.Random),
		tables: map[string]*eventTable{}, warned: map[string]bool{},
	}
	s.vm.Kept = s.kept
	s.openAPI()
	inherits := luavm.NewTable()
	inherits.RawSetString("__index", s.vm.Globals)
	for _, file := range program.Entries {
		script := &instance{name: scriptName(file, program.Entries), globals: luavm.NewTable()}
		script.globals.Metatable, s.instances = inherits, append(s.instances, script)
		s.call(s.hookCallback(script.name, "load", "update"), true, s.vm.Main(file, script.globals))
	}
	s.vm.CountMemory()
}

// scriptName is the file's own name, or its path if another has that too.
func scriptName(file *luavm.File, all []*luavm.File) string {
	name := path.Base(file.Name)
	if slices.ContainsFunc(all, func(other *luavm.File) bool { return other != file && path.Base(other.Name) == name }) {
		name = file.Name
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

func (s *Scripts) kept() (values []lua.LValue) {
	for _, script := range s.instances {
		values = append(values, script.globals)
	}
	for _, system := range s.systems {
		values = append(values, system.function)
	}
	for _, connected := range slices.Concat(s.signals[:]...) {
		values = append(values, connected.function)
	}
	return values
}

// hook looks for the function each time, since a script may define it late, or replace it.
func (s *Scripts) hook(script *instance, known **callback, name, stage string, dt float64) {
	if function := script.globals.RawGetString(name); function != lua.LNil {
		if *known == nil {
			*known = s.hookCallback(script.name, name, stage)
		}
		s.call(*known, false, function, lua.LNumber(dt))
	}
}

// hookCallback is named after its script, with whatever it takes to be the only one.
func (s *Scripts) hookCallback(script, hook, stage string) *callback {
	for name := script + "." + hook; ; name += "_" {
		if c, err := s.callback(script, name, stage); err == nil {
			return c
		}
	}
}

func (s *Scripts) callback(script, name, stage string) (*callback, error) {
	guard, err := s.room.Guard(script, name, stage)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.callbacks, func(c *callback) bool { return c.name == name })
	if at < 0 {
		at, s.callbacks = len(s.callbacks), append(s.callbacks, &callback{name: name, script: script, stage: stage, guard: guard})
	}
	return s.callbacks[at], nil
}

func (s *Scripts) call(c *callback, decisive bool, function lua.LValue, arguments ...lua.LValue) {
	spent := c.guard(decisive, func() *fault.Fault {
		s.calls, s.running = s.calls+1, c
		_, failure := s.vm.Call(function, arguments...)
		c.calls, c.instructions = c.calls+1, c.instructions+s.vm.Used()
		s.account.Calls = append(s.account.Calls, measure.ScriptCall{Name: c.name, Instructions: s.vm.Used()})
		return failure
	})
	c.spent += spent
	s.account.Spent += spent
}

// attribute puts the next write down to the running line.
func (s *Scripts) attribute() { s.room.Attribute(s.running.name, s.vm.Location()) }

// warn prints once for each line.
func (s *Scripts) warn(format string, values ...any) {
	if at := s.vm.Location(); !s.warned[at] {
		s.warned[at] = true
		s.vm.Print("%s: warning: "+format, append([]any{at}, values...)...)
	}
}

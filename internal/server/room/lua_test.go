package room_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/arena"
)

// prelude starts each script's first line. A failed `is` is an error at its own line.
const prelude = `local V = Vector3.new local function is(want, ...) local got = {} ` +
	`for i = 1, select('#', ...) do got[i] = tostring((select(i, ...))) end ` +
	`if table.concat(got, '|') ~= want then error('got ' .. table.concat(got, '|'), 2) end game.Metrics.Count('checks', 1) end `

// solids gives the toy's npcs a velocity, a rotation, a shape and a mass.
var solids = []string{
	"schema.npcs.fields={x: f32, y: f32, push: f32, steps: u16, health: u8, vy: f32, qy: f64, qw: f64, z: f64, mode: [walk, swim], on: bool, collision_group: u8}",
	"schema.npcs.body={x: x, y: y, z: z, vy: vy, qy: qy, qw: qw}", "schema.npcs.shape={sphere: 1}", "schema.npcs.mass=2",
}

// scripted opens the toy with scripts named a, b and so on.
func scripted(t *testing.T, rules *world.Rules, overrides []string, scripts ...string) *fixture {
	t.Helper()
	dir := t.TempDir()
	var paths []string
	for i, code := range scripts {
		paths = append(paths, fmt.Sprintf("%q", filepath.Join(dir, string(rune('a'+i))+".lua")))
		must(t, os.WriteFile(filepath.Join(dir, string(rune('a'+i))+".lua"), []byte(prelude+code), 0o644))
	}
	return open(t, rules, append([]string{"scripts=[" + strings.Join(paths, ",") + "]"}, overrides...)...)
}

// passes says that the scripts made so many checks, and failed none.
func (f *fixture) passes(checks float64) measure.Tick {
	f.t.Helper()
	tick := f.account()
	equal(f.t, "failures", tick.Failures, nil)
	equal(f.t, "checks", tick.Counters, []measure.Metric{{Name: "checks", Value: checks}})
	return tick
}

func TestScriptsRunInTheOrderOfTheStages(t *testing.T) {
	f := scripted(t, nil, nil, `
_G.log = {'load'}
local function note(text) return function(...) log[#log + 1] = text end end
function Update(dt) log[#log + 1] = 'update ' .. 1 / dt .. ' ' .. Shot.count end
function PhysicsUpdate(dt) log[#log + 1] = 'pass ' .. 1 / dt end
local npcs = game.World.Query('npcs')
game.World.System('late', npcs, note('late'), 'Physics')
game.World.System('early', npcs, note('early'), 'Default')
game.Session.PlayerJoined:Connect(function(player, number) log[#log + 1] = tostring(player) .. ' ' .. number end)
game.Session.PlayerLeft:Connect(function() is(
  'load,update 60 0,b,early,players/p4 4,pass 10,late,pass 10,late,update 60 1,b,early,update 60 0,b,early', table.concat(log, ','))
end)`, `
function Update()
  log[#log + 1] = 'b'
  for i = 1, Shot.count do is('players/p4|3|nil|nil', Shot.sender[i], Shot.slot[i], Shot.slot[2], Shot.other[i]) end
end`)
	equal(t, "before the first tick", f.account().Systems, nil)
	f.Join(4)
	must(t, f.tryTick(2))
	f.Post(world.Event{Name: "Shot", Player: 4, Data: []byte(`{"slot": 3}`)})
	f.Post(world.Event{Name: "Chat", Player: 4})
	must(t, f.tryTick(0))
	f.Leave(4)
	must(t, f.tryTick(0))
	f.passes(2)
}

func TestAScriptsWriteReadsBackAtOnceAndReachesTheBodyWithTheStep(t *testing.T) {
	f := scripted(t, nil, solids, `
local npcs = World.Query('npcs', 'Position', 'health', 'mode', 'on')
function Update()
  local npc = npcs.Entity[1]
  if World.Step == 101 then
    npcs.Position[1], npcs.health[2], npcs.mode[1], npc.on, npc.push = V(50, 0, 0), 7.4, 'swim', true, 10
    is('2|50, 0, 0|50|7|swim|true', npcs.count, npc.Position, npc.x, npcs.Entity[2].health, npc.mode, npcs.on[1])
    is('0|2', Physics.OverlapSphere(V(50), 1), (Physics.OverlapSphere(V(0), 1)))
  elseif World.Step == 102 then
    is('51, 0, 0|1', npc.Position, (Physics.OverlapSphere(V(50), 1)))
  end
end`)
	f.ticks(3)
	f.passes(3)
}

func TestAWriteIsPutDownToItsLine(t *testing.T) {
	f := scripted(t, nil, nil, "World.System('shove', World.Query('players', 'x'), function(q)\n\nq.x[1] = 5 end, 'Physics')")
	f.Join(0)
	f.ticks(1)
	writes := f.Writes(f.player("p0").Serial)
	if len(writes) != 1 || writes[0].Hook != "shove" || !strings.HasSuffix(writes[0].Location, "a.lua:3") || !f.player("p0").Written {
		t.Errorf("got %+v", writes)
	}
}

func TestAChildsTransformIsLocal(t *testing.T) {
	f := scripted(t, nil, solids, `
local parent = World.Spawn('npcs', {Name = 'cart', Position = V(10), Orientation = V(0, 90, 0)})
local child = World.Spawn('npcs', {x = 2})
child.Parent = parent
local function near(v) return ('%.3f %.3f %.3f'):format(v.X + 1e-9, v.Y + 1e-9, v.Z + 1e-9) end
is('2, 0, 0|npcs/cart|true', child.Position, child.Parent, World.Find('npcs', 'cart') == parent)
function Update()
  if World.Step == 101 then
    is('2, 0, 0|10.000 0.000 -2.000', child.Position, near(child.WorldPosition))
    is('0.000 90.000 0.000|0.000 0.000 -1.000', near(parent.Orientation), near(parent.Rotation * V(1)))
    parent:Rotate(V(0, 45, 0))
    is('0.000 135.000 0.000', near(parent.Orientation))
    is('nil', Physics.Raycast(V(10, 0, 5), V(0, 0, -1), 50, parent))
    parent:Destroy()
    is('true', child.Destroyed)
  end
end`)
	f.ticks(2)
	f.passes(6)
}

func TestPushesAndMotionTypes(t *testing.T) {
	f := scripted(t, nil, solids, `
local a, b = World.Find('npcs', '0'), World.Find('npcs', '1')
local steps = {
  function() a:ApplyImpulse(V(0, 20, 0)) b:ApplyForce(V(0, 100, 0)) b:ApplyForce(V(0, 100, 0)) is('10|0', a.Velocity.Y, b.Velocity.Y) end,
  function() is('1|1|10', a.Position.Y, b.Position.Y, b.Velocity.Y) end,
  function() is('10', b.Velocity.Y) a.Anchored, a.push = true, 10 b:SetBodyMotion('kinematic') is('0|static|kinematic', b.vy, a.BodyMotion, b.BodyMotion) end,
  function() is('0, 2, 0|0, 2, 0', a.Position, b.Position) b:ApplyImpulse(V(0, 20, 0)) a.Position = V(7) end,
  function() is('7, 0, 0|0, 2, 0|kinematic', a.Position, b.Position, a.BodyMotion) end,
  [12] = function() is('kinematic', a.BodyMotion) end,
  [13] = function() is('static', a.BodyMotion) a.Anchored = false end,
  [14] = function() is('8, 0, 0|dynamic', a.Position, a.BodyMotion)
    a:SetBodyMotion('static') a:SetBodyMotion('dynamic') is('dynamic', a.BodyMotion)
    a.Anchored = true a:SetBodyMotion('static') a:SetBodyMotion('dynamic') is('static', a.BodyMotion)
    local names = '' for i, e in ipairs(World.Query('npcs').Entity) do names = names .. i .. e.Name end is('1021', names:sub(1, 4))
  end,
}
function PhysicsUpdate() (steps[World.Step - 99] or tostring)(1) end`)
	f.ticks(14)
	f.passes(12)
}

func TestQueriesAreCappedAndNamedByTheirLine(t *testing.T) {
	f := scripted(t, nil, solids, `
World.Find('npcs', '0').x, World.Find('npcs', '1').x = 10, 20
for x = 30, 50, 10 do World.Spawn('npcs', {Name = 'at' .. x, x = x}) end
local hit = Physics.Raycast(V(0), V(2), 100)
is('npcs/0|9|9, 0, 0|-1, 0, 0|nil', hit.Entity, hit.Distance, hit.Position, hit.Normal, Physics.Raycast(V(0), V(1), 8))
local count, hits = Physics.OverlapBox(V(44), V(100, 1, 1))
is('2|npcs/at40|npcs/at50', count, hits[1], hits[2])
count, hits = Physics.Shapecast('Sphere', 1, V(60), V(-32))
is('2|npcs/at50|0.25|51, 0, 0', count, hits[1].Entity, hits[1].Fraction, hits[1].Point)
is('2|0', Physics.Shapecast('Capsule', V(1, 5, 1), V(0, 5.5), V(20)), (Physics.Shapecast('Box', V(1, 1, 1), V(0, 5.5), V(20))))`)
	f.ticks(1)
	var truncated []string
	for _, site := range f.passes(4).Sites {
		if site.Truncated > 0 {
			truncated = append(truncated, fmt.Sprint(filepath.Base(site.Name), " ", site.MaxMatched, " ", site.DroppedHits))
		}
	}
	equal(t, "truncated", truncated, []string{"a.lua:6 5 3", "a.lua:8 3 1"})
}

func TestScriptsSetDeathsAndSettings(t *testing.T) {
	f := scripted(t, nil, solids, `
World.Mortal('npcs', {Health = 'health', RespawnAfter = 0.1})
Physics.FallenPartsDestroyHeight, Physics.Gravity = -5, V(0, -3, 0)
Physics.RegisterCollisionGroup('Ghosts')
local npc = World.Find('npcs', '1')
npc.Position, npc.CollisionGroup = V(4, -6, 0), 'Ghosts'
is('1|Ghosts|0.6', npc.collision_group, npc.CollisionGroup, World.SleepVelocityThreshold)
World.Died:Connect(function(e, cause) is('npcs/1|fall|true', e, cause, e.Dead) end)
World.Respawned:Connect(function(e, from) is('4, -6, 0|0, 0, 0', from, e.Position) end)`)
	f.ticks(3)
	f.passes(3)
	equal(t, "pushed", f.trace[1], "gravity -3")
}

func TestWhatAWorldCannotTakeIsAnErrorThatSaysSo(t *testing.T) {
	for code, want := range map[string]string{
		`npc:ApplyImpulse(V(1))`:                   "cannot take an impulse: npcs has no velocity",
		`npc.Position = V(1, 2, 3)`:                "npcs has no z under `body`",
		`npc:Rotate(V(0, 90, 0))`:                  "npcs has no qy under `body`",
		`Physics.IsSleeping(npc)`:                  "cannot tell whether a body sleeps",
		`npc.CollisionGroup = 'Default'`:           "cannot take a collision group",
		`Physics.OverlapSphere(V(0), 1)`:           "no collection has a shape",
		`World.SleepVelocityThreshold = 1`:         "set Physics.Gravity first",
		`Physics.FallenPartsDestroyHeight = 1`:     "no collection is mortal",
		`npc.helth = 1`:                            `did you mean "health"?`,
		`npc.health = 0 / 0`:                       "cannot be NaN",
		`npc.health = 'full'`:                      "cannot hold a string",
		`npc.Destroy()`:                            "before a colon",
		`npc.Parent = npc`:                         "would follow itself",
		`World.Query('Postion')`:                   `did you mean "Position"?`,
		`World.Query('points', 'Position')`:        "no collection has all of points, Position",
		`print(World.Query('npcs').health)`:        `no column "health"`,
		`World.Querry('npcs')`:                     `did you mean "Query"?`,
		`World.System('go', World.Query('x'), is)`: `already a system or hook called "go"`,
	} {
		rules := &world.Rules{Systems: []world.System{{Name: "go", Run: func(world.Room, world.Query, float64) {}}}}
		f := scripted(t, rules, nil, "local npc = World.Find('npcs', '0')\nfunction Update() "+code+" end")
		f.ticks(1)
		if got := f.account().Failures; len(got) != 1 || !strings.Contains(got[0].Message, want) || !strings.HasSuffix(got[0].Location, "a.lua:2") {
			t.Errorf("%s: got %+v, want %s", code, got, want)
		}
	}
}

func callsOf(tick measure.Tick) map[string]int {
	calls := map[string]int{}
	for _, cost := range tick.Systems {
		calls[cost.Name] = cost.Calls
	}
	return calls
}

func TestFiveHaltsDisableTheWholeScriptUntilAReload(t *testing.T) {
	f := scripted(t, nil, []string{"server.instruction_budget=1000"},
		"function PhysicsUpdate() end\nfunction Update() coroutine.wrap(function()\nwhile true do end end)() end",
		"local n = 0 function Update() n = n + 1 assert(n % 5 == 0) end",
		"function Update() end error('no map')")
	f.ticks(10)
	must(t, f.Wake())
	f.ticks(1)
	tick := f.account()
	equal(t, "calls", callsOf(tick), map[string]int{"a.load": 1, "a.Update": 5, "a.PhysicsUpdate": 4, "b.load": 2, "b.Update": 11, "c.load": 1})
	var disabled []string
	for _, failure := range tick.Failures {
		if failure.Disabled {
			disabled = append(disabled, failure.System+" "+filepath.Base(failure.Location)+" "+failure.Message)
		}
	}
	equal(t, "disabled", disabled, []string{"c.load c.lua:1 no map", "a.Update a.lua:3 script exceeded its instruction budget of 1,000"})
	must(t, f.Reload())
	f.ticks(2)
	equal(t, "after a reload", callsOf(f.account()), map[string]int{"a.load": 1, "a.Update": 2, "a.PhysicsUpdate": 2, "b.load": 1, "b.Update": 2, "c.load": 1})
}

func TestAReloadRevivesGoRulesToo(t *testing.T) {
	f := open(t, &world.Rules{Update: func(world.Room, float64) { panic("oops") }})
	f.ticks(7)
	must(t, f.Reload())
	f.ticks(1)
	equal(t, "calls", callsOf(f.account()), map[string]int{"update": 6})
}

func TestTheProfilerShowsTheLastTick(t *testing.T) {
	f := scripted(t, nil, nil, `
function PhysicsUpdate() end
function Update()
  if World.Step < 103 then return end
  local frame, cost = game.Profiler.Frame(), game.Profiler.Scripts()[3]
  is('0.01|0.001|0.004|0.005|0|true', frame.sim, frame.script, frame.physics, frame.network, frame.render, frame.memory > 0)
  is('a.PhysicsUpdate|a|3|0|1', cost.name, cost.script, cost.calls, cost.avg, cost.instructions)
end`)
	f.ticks(3)
	const ms = time.Millisecond
	f.Profile(&measure.Tick{
		Work: 10 * ms, Scripts: measure.Scripts{Spent: ms},
		Stages: []measure.Cost{{Name: "receive", Spent: 2 * ms}, {Name: "update", Spent: ms}, {Name: "step", Spent: 4 * ms}, {Name: "snapshot", Spent: 3 * ms}},
	})
	f.ticks(1)
	f.passes(2)
}

// scriptedArena is the arena with the built-in script for its rules.
func scriptedArena(t testing.TB, players int, params map[string]any) *fixture {
	floor := arena.World()
	floor.Rules = nil
	return play(t, floor, players, params, "scripts=[arena]")
}

func TestTheArenaInLuaPlaysAsInGo(t *testing.T) {
	params := map[string]any{"size": 30.0}
	inGo, inLua := play(t, arena.World(), 60, params), scriptedArena(t, 60, params)
	for step := range 600 {
		inGo.ticks(1)
		inLua.ticks(1)
		if rows := inLua.Entities(); len(rows) != len(inGo.Entities()) {
			t.Fatalf("after step %d: %v", step, inLua.account().Failures)
		}
		for i, want := range inGo.Entities() {
			if got := inLua.Entities()[i]; got.Name != want.Name || !slices.Equal(got.Values, want.Values) {
				t.Fatalf("after step %d, %s is %v in Lua and %v in Go", step, want.Name, got.Values, want.Values)
			}
		}
	}
	want, got := inGo.account(), inLua.account()
	equal(t, "kinds of event", len(want.Counters), 3)
	equal(t, "counters", slices.Concat(got.Counters, got.Gauges), slices.Concat(want.Counters, want.Gauges))
}

func BenchmarkArenaTickInLua(b *testing.B) {
	f := scriptedArena(b, 200, map[string]any{"size": 100.0})
	f.ticks(60)
	b.ReportAllocs()
	for b.Loop() {
		f.ticks(1)
	}
}

package luagame_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

const push = "inputs = {push = {-1, 0, 1}} "

func open(t testing.TB, code string, overrides ...string) (*game.Game, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.lua")
	if err := os.WriteFile(path, []byte(code), 0o644); err != nil {
		t.Fatal(err)
	}
	scenario, err := scenarios.Load(path, append([]string{"bots=3", "ramp=0s", "warmup=500ms", "duration=3s", "network.rtt=80ms"}, overrides...)...)
	if err != nil {
		t.Fatal(err)
	}
	return load.Game(t.Context(), scenario, nil)
}

func mustOpen(t testing.TB, code string, overrides ...string) *game.Game {
	t.Helper()
	g, err := open(t, code, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func play(t testing.TB, g *game.Game) *report.Report {
	t.Helper()
	result, err := run.Virtual(t.Context(), g, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Mispredictions == nil || result.Mispredictions.Judged == 0 {
		t.Fatalf("nothing was judged: %q", result.Reasons)
	}
	return result
}

const everyKind = `
local level = {gravity = -20}
local Player = {}
Player.__index = Player
function Player:fall(dt) self.vel = self.vel + Vector3.new(0, self.level.gravity * dt, 0) end

return {
  inputs = {move = {x = {-1, 0, 1}}, jump = {false, true}, gun = {'rifle', 'knife'}, aim = {between = {-3, 3}}, fire = {press = '100ms', every = '1s'}},
  spawn = function(given)
    return setmetatable({
      pos = {given.random() * 10, 0}, vel = Vector3.zero, grounded = true, gun = 'rifle', best = -math.huge, level = level, trail = {},
    }, Player)
  end,
  step = function(p, input, dt)
    p:fall(dt)
    if input.jump and p.grounded then p.vel, p.airborne = Vector3.new(0, 5, 0), 'rising' end
    p.vel = Vector3.new(input.move.x * (p.gun == 'knife' and 8 or 5), p.vel.Y, 0)
    p.pos[1], p.pos[2] = p.pos[1] + p.vel.X * dt, math.max(p.pos[2] + p.vel.Y * dt, 0)
    p.grounded, p.gun = p.pos[2] == 0, input.gun
    if p.grounded then p.vel, p.airborne = p.vel * Vector3.new(1, 0, 1), nil end
    if input.fire then p.best = math.max(p.best, input.aim) table.insert(p.trail, 1) end
  end,
}`

func TestAPlayerIsCarriedWithoutLoss(t *testing.T) {
	g := mustOpen(t, everyKind, "prediction.rebase=always")
	const want = "Inferred from ./game.lua: position pos.1, pos.2; velocity vel.x, vel.y, vel.z; state grounded (bool), gun (string), best, airborne (any); " +
		"inputs move.x, jump, input.gun, aim, fire; cannot be carried, and left alone trail."
	if g.Notes[0] != want || !g.Plain.Solitary {
		t.Errorf("got %q, solitary: %v", g.Notes, g.Plain.Solitary)
	}
	if result := play(t, g); result.Verdict != report.Pass || result.Mispredictions.Count != 0 || len(result.Check.Findings) != 0 {
		t.Errorf("%s, %d mispredictions, %+v", result.Verdict, result.Mispredictions.Count, result.Check.Findings)
	}
}

func TestTheCheckNamesWhatIsHidden(t *testing.T) {
	// Each game keeps a heat that speeds a player up while it pushes.
	const heats = "%[1]s = input.push ~= 0 and (%[1]s or 0) + 1 or 0 p.x = p.x + input.push * %[1]s * dt"
	game := func(before, place string) string {
		return push + before + " function spawn() return {x = 0, heat = 0} end function step(p, input, dt)\n" + fmt.Sprintf(heats, place) + " end"
	}
	for _, test := range []struct{ code, want string }{
		{game("", "p.heat"), ""},
		{game("synced = {'x'}", "p.heat"), "hidden-state heat"},
		{game("", "warmth"), "hidden-state warmth"},
		{game("local charge", "charge"), "hidden-state charge"},
		{game("local byPlayer = {}", "byPlayer[p]"), "hidden-state byPlayer"},
		{game("local state = {boost = {}}", "state.boost.level"), "hidden-state state.boost.level"},
		{strings.Replace(game("", "p.heat"), "* dt", "* math.random()", 1), "random game.lua:2"},
	} {
		result, err := check.Run(t.Context(), mustOpen(t, test.code), check.Options{Quick: true})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range result.Findings {
			if got = append(got, f.Kind+" "+f.Variable); f.Location != nil {
				got[len(got)-1] += *f.Location
			}
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s\ngot %q, want %q", test.code, got, test.want)
		}
	}
}

func TestOthersAreSeenAndAnotherPlayersPushIsMispredicted(t *testing.T) {
	const code = push + `function spawn(given) return {x = given.random()} end
function step(p, input, dt, context)
  local x = p.x + input.push * dt
  for _, other in ipairs(context.others) do x = x + (other.x - p.x) * context.params.pull end
  return {x = x}
end`
	for pull, mispredicts := range map[string]bool{"0": false, "0.1": true} {
		if m := play(t, mustOpen(t, code, "params.pull="+pull)).Mispredictions; mispredicts != (m.Count > 0) {
			t.Errorf("with a pull of %s: %d mispredictions", pull, m.Count)
		}
	}
}

func TestAVelocityPerStepIsState(t *testing.T) {
	for factor, want := range map[string]string{"dt": "velocity vx", "1": "state vx"} {
		g := mustOpen(t, push+"function spawn() return {x = 0, vx = 0} end function step(p, input, dt) p.vx = input.push p.x = p.x + p.vx * "+factor+" end")
		if !strings.Contains(g.Notes[0], want) {
			t.Errorf("got %q, want %s", g.Notes, want)
		}
	}
}

func TestMistakesAndFaults(t *testing.T) {
	const spawn = "function spawn() return {x = 0, list = {}} end\n"
	const step = "function step(p) table.insert(p.list, 1) end "
	for code, want := range map[string]string{
		"function Update() end":                                "game.lua: a world defines the functions `spawn` and `step`",
		spawn + step:                                           "game.lua: `inputs` must say",
		spawn + step + "inputs = {push = 1}":                   "game.lua: in `inputs`, push is not a name with a list",
		push + spawn + step + "synced = {'y'}":                 "game.lua: in `synced`, unknown field",
		push + spawn + step + "synced = {'list'}":              "game.lua: in `synced`, list cannot be carried",
		push + spawn + step + "synced = {x = 'f16'}":           "game.lua: in `synced`, x: ",
		push + spawn + step + "position = 'place'":             "game.lua: in `position`, unknown vector",
		push + spawn + "function step( end":                    "game.lua:2: syntax error",
		push + spawn + "function step() while true do end end": "hang game.lua:2: script exceeded",
		push + spawn + "function step(p) p.x = p.y + 1 end":    "crash game.lua:2: cannot perform add",
		push + "function spawn() end\nfunction step() end":     "crash game.lua:1: spawn must return a table",
	} {
		_, err := open(t, code)
		got := fmt.Sprint(err)
		if failure, ok := errors.AsType[*fault.Fault](err); ok {
			got = failure.Kind + " " + got
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s\ngot %s, want %s", code, got, want)
		}
	}
}

func TestAFieldThatAppearsLateIsNamed(t *testing.T) {
	g := mustOpen(t, push+"function spawn() return {x = 0} end\nfunction step(p) p.x = p.x + 1 if p.x > 320 then p.tired = true end end", "duration=6s")
	result, err := run.Virtual(t.Context(), g, run.Options{})
	if err != nil || result.Verdict != report.WorldFault || !strings.Contains(result.Reasons[0], "the player gained tired") {
		t.Errorf("got %v, %q", err, result.Reasons)
	}
}

func BenchmarkAVirtualRun(b *testing.B) {
	g := mustOpen(b, everyKind, "bots=50")
	for b.Loop() {
		play(b, g)
	}
}

func TestAConstantInThePlayerIsCarriedAndNeverChanged(t *testing.T) {
	// The server alone pushes the player, so rebases write speeds while the client's is the constant.
	const code = push + `
local STILL = {x = 0}
function spawn() return {pos = {x = 0}, vel = %s, age = 0} end
function step(p, input, dt, context)
  assert(STILL.x == 0, 'the constant was changed')
  p.age = p.age + 1
  if input.push ~= 0 then p.vel = {x = input.push} end
  if context.params.stops and p.age > %d then p.vel = context.side == 'server' and {x = 1} or STILL end
  p.pos.x = p.pos.x + p.vel.x * dt
end`
	for _, code := range []string{fmt.Sprintf(code, "STILL", 0), fmt.Sprintf(code, "{x = 0}", 320)} {
		for _, stops := range []bool{false, true} {
			m := play(t, mustOpen(t, code, "duration=6s", fmt.Sprint("params.stops=", stops))).Mispredictions
			if count, carried := m.Fields["vel.x"]; !carried || (count > 0) != stops || m.Causes["server-only"] != m.Count {
				t.Errorf("stops %v: fields %v, causes %v", stops, m.Fields, m.Causes)
			}
		}
	}
}

func TestWhatAStepReturnsIsAPlayerOrIsNot(t *testing.T) {
	const code = push + "function spawn() return {x = 0, y = 0, vx = 0, vy = 0} end function step(p, input, dt) p.x = p.x + input.push * dt return %s end"
	if m := play(t, mustOpen(t, fmt.Sprintf(code, "{x = p.x > 1, y = false}"))).Mispredictions; m.Count != 0 || m.Bias.Actual == 0 {
		t.Errorf("with a table of collisions: %+v", m)
	}
	if _, err := open(t, fmt.Sprintf(code, "{x = p.x}")); err == nil || !strings.Contains(err.Error(), "part of a player, without y, vx, vy") {
		t.Errorf("with part of a player: %v", err)
	}
}

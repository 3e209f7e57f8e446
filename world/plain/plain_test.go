package plain_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"simulate.example/simulate"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/plain"
	"simulate.example/simulate/world/worldtest"
)

type vec struct{ X, Y float64 }

type runner struct {
	Pos, Vel  vec
	OnGround  bool
	Aim       float32
	Mode      string
	Cooldowns [2]int
	lastJump  float64
	dice      uint64
	level     *[1000]int
}

type keys struct {
	Steer int8
	Jump  bool
	Aim   float32
}

// runners move by every kind of field that they have, so a rebase that loses one is mispredicted.
func runners() plain.Game[runner, keys] {
	return plain.Game[runner, keys]{
		Name:   "runners",
		Inputs: map[string]plain.Values{"steer": plain.Choose(-1, 0, 1), "aim": plain.Between(-3, 3)},
		Types:  map[string]world.Type{"mode": world.Names("walk", "swim")},
		Spawn: func(random *rand.Rand, context world.Context) runner {
			return runner{Pos: vec{random.Float64() * 20, context.Number("height", 0)}, Mode: "walk", lastJump: math.Inf(-1), dice: random.Uint64(), level: new([1000]int)}
		},
		Step: func(r *runner, input keys, dt float64, _ *plain.Context[runner]) {
			r.dice = r.dice*6364136223846793005 + 1
			r.Pos.Y += float64(r.dice>>60) + float64(r.Cooldowns[1]) + float64(r.Aim) + float64(r.level[0])
			if r.OnGround || r.Mode == "swim" || math.IsInf(r.lastJump, -1) {
				r.Pos.Y++
			}
			r.OnGround, r.Aim, r.Mode, r.lastJump = input.Steer > 0, input.Aim, "walk", math.Inf(-1)
			if input.Jump {
				r.Cooldowns[1]--
				r.Mode, r.lastJump = "swim", 1
			}
			r.Vel.X = 6 * float64(input.Steer)
			r.Pos.X += float64(r.Vel.X * dt)
		},
	}
}

func define(t *testing.T, game plain.Game[runner, keys]) world.Definition {
	t.Helper()
	definition, err := game.World()
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

func play(t *testing.T, definition world.Definition) *report.Report {
	t.Helper()
	scenario, err := scenarios.Parse("game.yaml", []byte("{world: runners, bots: 4, ramp: 0s, warmup: 1s, duration: 2s, network: {rtt: 80ms}, prediction: {rebase: always}}"))
	if err != nil {
		t.Fatal(err)
	}
	rep, err := simulate.Run(t.Context(), scenario, definition)
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestAStructIsCarriedWhole(t *testing.T) {
	definition := define(t, runners())
	const want = "[{pos.x f64} {pos.y f64} {vel.x f64} {vel.y f64} {onGround bool} {aim f32} {mode [walk, swim]} {cooldowns.0 f64} {cooldowns.1 f64} " +
		"{lastJump f64} {dice.low u32} {dice.high u32} {steer i8} {jump bool} {input.aim f32}] map[vx:vel.x vy:vel.y x:pos.x y:pos.y]"
	if got := fmt.Sprint(definition.Schema[0].Fields, definition.Schema[0].Body); got != want {
		t.Errorf("the schema is %s", got)
	}
	rep := play(t, definition)
	if rep.Verdict != report.Pass || rep.Validity.Judged == 0 || rep.Mispredictions.Count != 0 || len(rep.Check.Findings) > 0 {
		t.Errorf("%s %q: %+v, check = %+v", rep.Verdict, rep.Reasons, rep.Mispredictions, rep.Check)
	}
	if !strings.Contains(rep.Notes[0], "position pos.x, pos.y; velocity vel.x, vel.y") || !strings.Contains(rep.Notes[0], "left alone level") {
		t.Errorf("notes = %q", rep.Notes)
	}
}

func TestAPlayerSpawnsAndSteps(t *testing.T) {
	room := worldtest.NewRoom(t, define(t, runners()), "params.height=7")
	id := room.Join()
	start := room.Position("players", id)
	room.SetIntent(id, "steer", 1)
	room.Step(30)
	if moved := room.Position("players", id).X - start.X; start.Y != 7 || math.Abs(moved-3) > 1e-9 {
		t.Errorf("it started at %v and moved %v, want a height of 7 and 3", start, moved)
	}
	if player := plain.PlayerOf[runner](room.Row("players", id).Body()); !player.OnGround {
		t.Errorf("room code sees %+v", player)
	}
}

func TestWhatIsNotSyncedIsHiddenState(t *testing.T) {
	game := runners()
	game.Synced = []string{"pos", "vel", "onGround", "aim", "mode", "lastJump", "dice"}
	rep := play(t, define(t, game))
	if findings := rep.Check.Findings; len(findings) != 1 || findings[0].Kind != "hidden-state" || !strings.Contains(findings[0].Fix, "Synced") {
		t.Errorf("findings = %+v", findings)
	}
	if rep.Mispredictions.Causes["hidden-state"] == 0 {
		t.Errorf("causes = %v", rep.Mispredictions.Causes)
	}
}

func TestOthersLeaveOutThePlayer(t *testing.T) {
	game := runners()
	game.Step = func(r *runner, _ keys, _ float64, context *plain.Context[runner]) {
		others := 0.0
		for range context.Others() {
			others++
		}
		context.Metrics.Gauge("others", others)
	}
	if got := play(t, define(t, game)).Gauges["others"].Last; got != 3 {
		t.Errorf("a player of four had %v others", got)
	}
}

func TestAPanicInSpawnIsAWorldFault(t *testing.T) {
	game := runners()
	game.Spawn = func(*rand.Rand, world.Context) runner { panic("no level") }
	if rep := play(t, define(t, game)); rep.Verdict != report.WorldFault || !strings.Contains(rep.Check.Findings[0].Message, "no level") {
		t.Errorf("%s: %+v", rep.Verdict, rep.Check)
	}
}

func TestMistakesAreRefusedWithTheirPath(t *testing.T) {
	type game = plain.Game[runner, keys]
	for want, spoil := range map[string]func(*game){
		`in Synced, unknown field "onground"`: func(g *game) { g.Synced = []string{"pos", "onground"} },
		"level is a ptr":                      func(g *game) { g.Synced = []string{"pos", "level"} },
		"mode is a string":                    func(g *game) { g.Synced, g.Types = []string{"mode"}, nil },
		`in Types, unknown field "yaw"`:       func(g *game) { g.Types["yaw"] = world.F32 },
		`in Inputs, unknown input "stear"`:    func(g *game) { g.Inputs["stear"] = plain.Choose(1) },
		`in Position, unknown vector "feet"`:  func(g *game) { g.Position = "feet" },
		"both Spawn and Step":                 func(g *game) { g.Step = nil },
	} {
		spoiled := runners()
		spoil(&spoiled)
		if _, err := spoiled.World(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	type hoarder struct {
		Bag struct{ Slots [1 << 12]uint8 }
	}
	_, err := plain.Game[hoarder, keys]{Spawn: func(*rand.Rand, world.Context) hoarder { return hoarder{} }, Step: func(*hoarder, keys, float64, *plain.Context[hoarder]) {}}.World()
	if !strings.Contains(fmt.Sprint(err), "bag.slots has 4096 items") {
		t.Errorf("got %v", err)
	}
}

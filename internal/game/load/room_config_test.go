package load_test

import (
	"fmt"
	"strings"
	"testing"

	"simulate.example/simulate/internal/command/drive"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/world"
)

// loadRoom loads the documented room, changed by some replacements, with the documented stepper beside it.
func loadRoom(t *testing.T, more files, replacements []string, overrides ...string) (*game.Game, error) {
	t.Helper()
	replacer := strings.NewReplacer(replacements...)
	return loadPlain(t, files{
		"game.ts":  replacer.Replace(documented(t, "room-config.md")[0]) + more["game.ts"],
		"world.ts": replacer.Replace(documented(t, "typescript.md")[0]) + more["world.ts"],
	}, overrides...)
}

func openRoom(t *testing.T, g *game.Game) (room *drive.Room, first world.Row) {
	t.Helper()
	room, err := drive.Open(g)
	must(t, err)
	t.Cleanup(room.Close)
	id, err := room.Join()
	must(t, err)
	first, err = room.Row(g.Layout.Collections[0].Name, id)
	must(t, err)
	return room, first
}

func TestARoomConfigRunsAlone(t *testing.T) {
	t.Parallel()
	g, err := loadRoom(t, files{"world.ts": `export const epsilon = 0.25;
export const behaviors = { warper: () => (view, controls) => { if (view.bot === 0 && view.step === 30) controls.send('warp', { x: 7 }); } };`},
		[]string{"60", "30"}, "behavior=warper")
	must(t, err)
	equal(t, "notes", g.Notes, nil)
	equal(t, "rate and history", []float64{g.Scenario.Server.TickRate, float64(g.Scenario.Server.History)}, []float64{30, 20})
	equal(t, "the epsilon of the world beside it", g.Epsilon()["default"], 0.25)
	equal(t, "findings", findings(t, g), "")
	m := playPlain(t, g).Mispredictions
	equal(t, "one warp", []float64{float64(m.Count), float64(m.Causes["server-write"]), *m.Distance.Max}, []float64{1, 1, 7})
}

func TestARoomConfigThatWritesNothingMispredictsNothing(t *testing.T) {
	t.Parallel()
	g, err := loadRoom(t, nil, []string{"tickRate: 60,", "tickRate: 60, maxClients: 8, onJoin() {},"}, "server.history=0")
	must(t, err)
	equal(t, "the scenario's history", g.Scenario.Server.History, 0)
	contains(t, strings.Join(g.Notes, "\n"), "has maxClients, which simulate does not use", "exports onJoin, which simulate never calls")
	equal(t, "mispredictions", playPlain(t, g).Mispredictions.Count, 0)
}

func TestTheServerStepsTheConfigsWorldAndBotsTheWorldModules(t *testing.T) {
	t.Parallel()
	for factory, finding := range map[string]bool{"world": false, "world: (context) => world({ ...context, params: { speed: 9 } })": true} {
		g, err := loadRoom(t, nil, []string{"history: 20, world", "history: 20, " + factory}, "world=./world.ts", "room=./game.ts")
		must(t, err)
		equal(t, factory+" is found", findings(t, g) != "", finding)
		equal(t, factory+" mispredicts", playPlain(t, g).Mispredictions.Count > 0, finding)
	}
}

func TestARoomConfigsRefusals(t *testing.T) {
	t.Parallel()
	for want, replacement := range map[string][]string{
		"physics.gravity is not for a custom room": {"history: 20", "gravity: { y: -9 }"},
		"physics.setup is not":                     {"history: 20", "setup() {}"},
		"physics.bodies is not":                    {"history: 20", "bodies: {}"},
		": intents is not":                         {"tickRate: 60", "intents: {}"},
		"mode 'event' cannot have physics":         {"tickRate: 60", "mode: 'event'"},
		"physics.history is 241":                   {"history: 20", "history: 241"},
		"physics.history is -1":                    {"history: 20", "history: -1"},
		"physics.engine is 'rapier'":               {"history: 20", "engine: 'rapier'"},
		"a tickRate of 30 makes it 1 / 30":         {"tickRate: 60", "tickRate: 30"},
		"ticks 60 times a second":                  {"timestep = 1 / 60", "timestep = 1 / 30"},
		"physics has no world":                     {"history: 20, world", "history: 20, wrld: world"},
		"game.ts: schema.carts.body.vx":            {"vx: 'vx'", "vx: 'speed'"},
		"an object of entities":                    {"carts: entity(", "carts: ((fields) => fields)("},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := loadRoom(t, nil, replacement)
			contains(t, fmt.Sprint(err), "game.ts", want)
		})
	}
}

func TestAnRPCThatThrowsSparesTheOthers(t *testing.T) {
	t.Parallel()
	g, err := loadRoom(t, nil, []string{"rpc: {", "rpc: { wrong: (state, data, { room }) => room.physics2d,"})
	must(t, err)
	room, cart := openRoom(t, g)
	for _, name := range []string{"wrong", "toString", "warp"} {
		must(t, room.Send("p0", name, map[string]int{"x": 4}))
	}
	contains(t, fmt.Sprint(room.Step(1)), "game.ts:19: rpc failed", "has no room.physics2d; use room.physicsCustom")
	equal(t, "x", cart.Get("x"), 4)
}

func TestReadStateStartsFromTheRowsRoundedValues(t *testing.T) {
	t.Parallel()
	g, err := loadRoom(t, nil, []string{
		"laps: u8", "laps: u8, whole: u8, high: u8, single: f32, cents: { type: 'i16', scale: 0.01 }, seen: 'f64'",
		"intents: ['move']", "intents: ['move'], state: ['whole', 'high', 'single', 'cents', 'seen']",
		"    removeBody(", `writeState() {}, readState(cart, into) {
  into.seen = into.whole + into.high + into.single + into.cents;
  Object.assign(into, { whole: 2.5, high: 300, single: 0.1, cents: 0.349 });
}, removeBody(`,
	})
	must(t, err)
	room, cart := openRoom(t, g)
	must(t, room.Step(2))
	equal(t, "what it was given", cart.Get("seen"), cart.Get("whole")+cart.Get("high")+cart.Get("single")+cart.Get("cents"))
	equal(t, "the row", []float64{cart.Get("whole"), cart.Get("high"), cart.Get("cents")}, []float64{3, 255, 0.35})
}

package load_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

const pushInput = "export const inputs = { push: [-1, 0, 1] };\n"

// files are texts by name.
type files map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q does not contain %q", got, want)
		}
	}
}

// loadPlain loads game.ts as `simulate game.ts` does. Any other files lie beside it.
func loadPlain(t *testing.T, written files, overrides ...string) (*game.Game, error) {
	t.Helper()
	testenv.Need(t, "node")
	dir := t.TempDir()
	for name, text := range written {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	scenario, err := scenarios.Load(filepath.Join(dir, "game.ts"), append([]string{"bots=4", "ramp=0s", "warmup=500ms", "duration=2s", "network.rtt=80ms"}, overrides...)...)
	must(t, err)
	return load.Game(t.Context(), scenario, nil)
}

func plainGame(t *testing.T, text string, overrides ...string) *game.Game {
	t.Helper()
	g, err := loadPlain(t, files{"game.ts": text}, overrides...)
	must(t, err)
	return g
}

// findings lists the quick check's as "kind: message".
func findings(t *testing.T, g *game.Game) (all string) {
	t.Helper()
	checked, err := check.Run(t.Context(), g, check.Options{Quick: true})
	must(t, err)
	for _, finding := range checked.Findings {
		all += finding.Kind + ": " + finding.Message + "\n"
	}
	return all
}

func playPlain(t *testing.T, g *game.Game) *report.Report {
	t.Helper()
	rep, err := run.Virtual(t.Context(), g, run.Options{Workers: 1, Checked: &report.Check{}})
	must(t, err)
	if rep.Verdict != report.Pass || rep.Validity.Judged == 0 {
		t.Fatalf("%s with %d judged: %q", rep.Verdict, rep.Validity.Judged, rep.Reasons)
	}
	return rep
}

func TestAPlainGamesSchemaIsInferred(t *testing.T) {
	t.Parallel()
	g := plainGame(t, `class Vec { constructor(public x = 0, public y = 0) {} add(v, k) { this.x += v.x * k; this.y += v.y * k; } get length() { return Math.hypot(this.x, this.y); } }
const level = { cells: new Uint8Array(1e6) };
export const inputs = { steer: [-1, 0, 1], jump: [false, true], aim: { between: [-3, 3] }, gun: ['rifle', 'knife'] };
export const spawn = ({ random }) => ({ pos: new Vec(random() * 20, -0), vel: new Vec(), level, onHit() {}, aim: 0, grounded: true, mode: 'idle', cooldowns: [0, 5] });
export const step = (p, input, dt) => { p.vel.x = input.steer * 6; p.aim = input.aim; p.mode = input.gun; return p.pos.add(p.vel, dt); };`)
	players := g.Layout.Collections[0]
	var fields []string
	for _, field := range players.Fields {
		fields = append(fields, field.Name+" "+string(field.Type))
	}
	equal(t, "fields", strings.Join(fields, "; "), "aim f64; grounded bool; mode u32; pos.x f64; pos.y f64; vel.x f64; vel.y f64; cooldowns.0 f64; cooldowns.1 f64; "+
		"steer i8; jump bool; input.aim f64; gun [rifle, knife]")
	equal(t, "body", players.Body, map[string]string{"x": "pos.x", "y": "pos.y", "vx": "vel.x", "vy": "vel.y"})
	equal(t, "name", players.Name, "players")
	equal(t, "pattern", g.Cohorts[0].Behavior.Intents["input.aim"], scenarios.Pattern{Between: &world.Range{Min: -3, Max: 3}})
	contains(t, g.Notes[0], "position pos.x, pos.y; velocity vel.x, vel.y; state aim, grounded (bool), mode (string), cooldowns.0", "shared and left alone level")

	starts := map[float64]bool{}
	for player := range 1000 {
		starts[players.PlayerRow(1, player, nil)[players.Field("pos.x")]] = true
	}
	equal(t, "different starts", len(starts), 1000)

	host, err := g.StartHost()
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	row := players.PlayerRow(1, 0, nil)
	row[players.Field("steer")] = 1
	w, read := host.Open(engine.Options{}), make(layout.Vector, players.Width())
	w.Create(0, players, "p0", row)
	w.Step(1, 0.5)
	w.Read(0, read)
	must(t, host.Collect())
	equal(t, "x", read[layout.X], row[players.Field("pos.x")]+3)
	equal(t, "the sign of a spawned -0", math.Signbit(row[players.Field("pos.y")]), true)
}

// Each game's movement depends on the kind of state that it is named for, so the check finds any that a rebase loses.
func TestARebaseRestoresWhatRealPlayersHold(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"null, undefined and Infinity": `export const spawn = () => ({ x: 0, t: 0, last: -Infinity, until: null, wet: undefined });
export function step(p, { push }) {
  p.t++;
  p.x += (p.last === -Infinity ? 1 : 0) + (p.until === null ? 2 : p.until - p.t) + (p.wet === undefined ? 4 : p.wet ? 8 : 16);
  p.last = push > 0 ? p.t : -Infinity; p.until = push < 0 ? p.t + 5 : null; p.wet = push ? push > 0 : undefined;
}`,
		"strings": `export const spawn = ({ random }) => ({ x: 0, mode: '', name: 'bot ' + Math.floor(random() * 999), key: crypto.randomUUID() });
export function step(p, { push }) { p.x += p.mode.length + p.name.length; p.mode = p.x > 3500 ? 'épuisé' : ['wall-sliding', 'idle', 'run'][push + 1]; }`,
		"frozen players that share constants": `const ZERO = Object.freeze({ x: 0 }), FIRST = Object.freeze({ pos: ZERO, vel: ZERO, prev: ZERO });
export const spawn = () => FIRST;
export const step = (p, { push }, dt) => Object.freeze({ prev: p.pos, vel: push ? { x: p.vel.x + push } : ZERO, pos: { x: p.pos.x + p.vel.x * dt + (p.pos.x - p.prev.x) / 2 } });`,
		"a constant put in by a late step": `const ZERO = { x: 0 };
export const spawn = () => ({ pos: { x: 0 }, vel: { x: 0 }, t: 0 });
export function step(p, { push }, dt) {
  if (++p.t > 302 && p.t % 3 === 0) p.vel = ZERO; else if (p.t > 302) p.vel = { x: p.vel.x + 9 }; else p.vel.x += push;
  p.pos.x += p.vel.x * dt;
  if (ZERO.x !== 0) throw new Error('a rebase changed a constant');
}`,
		"accessors": `class Polar { x = 1; y = 0; get angle() { return Math.atan2(this.y, this.x); } set angle(a) { this.x = Math.cos(a); this.y = Math.sin(a); } }
class Player { #fuel = 9; #at = [0]; dir = new Polar();
  get fuel() { return this.#fuel; } set fuel(f) { this.#fuel = f; }
  get pos() { return { x: this.#at[0] }; } set pos({ x }) { this.#at[0] = x; }
  get broken() { throw new Error('no'); }
  move(push) { this.#fuel += push; this.dir.x += 1; this.#at[0] += this.#fuel + this.dir.x; } }
export const spawn = () => new Player();
export const step = (p, { push }) => p.move(push);`,
		"typed arrays, a cycle and two paths": `export function spawn() { const p = { pos: new Float32Array(3), gun: { heat: 0 }, body: {} }; p.gun.owner = p; p.body.at = p.pos; return p; }
export function step(p, { push }) { p.gun.owner.gun.heat += push; p.body.at[2] += p.gun.heat / 7; }`,
		"a field that appears later": `export const spawn = () => ({ x: 0 });
export function step(p, { push }) { p.x += 'dash' in p ? p.dash : 0; if (push) p.dash = (p.dash ?? 0) + push; else delete p.dash; }`,
		"the last input": `export const spawn = () => ({ x: 0, last: { push: 0 } });
export function step(p, input) { p.x += input.push - p.last.push / 2; p.last = input; }`,
		"an instance": `class Game { speed = 3; spawn() { return { x: 0 }; } step(p, { push }) { p.x += push * this.speed; } }
export default new Game();`,
		"a class":     `export default class { static spawn() { return { x: 0 }; } static step(p, { push }) { p.x += push; } }`,
		"no position": `export default { spawn: () => ({ score: 0 }), step: (p, { push }) => (p.score += push) };`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := plainGame(t, pushInput+text, "prediction.rebase=always")
			equal(t, "findings", findings(t, g), "")
			equal(t, "mispredictions", playPlain(t, g).Mispredictions.Count, 0)
		})
	}
}

const gunGame = pushInput + `export const spawn = ({ random }) => ({ x: random() * 9, heat: 0, drift: random(), steps: 0 });
export function step(p, { push }) { p.steps++; p.heat = push ? p.heat + 1 : 0; p.x += push * p.heat + p.drift; }
`

func TestWhatIsNotSyncedIsHiddenState(t *testing.T) {
	t.Parallel()
	for synced, hidden := range map[string]bool{"['x', 'heat', 'drift']": false, "['x', 'drift']": true, "{ x: true, heat: 'u16' }": true} {
		t.Run(synced, func(t *testing.T) {
			t.Parallel()
			g := plainGame(t, gunGame+"export const synced = "+synced, "prediction.rebase=always")
			contains(t, g.Notes[0], "not synced", "steps")
			equal(t, "found", strings.HasPrefix(findings(t, g), "hidden-state:"), hidden)
			rep := playPlain(t, g)
			equal(t, "mispredicted", rep.Mispredictions.Count > 0, hidden)
			equal(t, "blamed", rep.Mispredictions.Causes["hidden-state"] > 0, hidden)
		})
	}
}

func TestOthersAreWhatEachSideKnows(t *testing.T) {
	t.Parallel()
	g := plainGame(t, pushInput+`export const spawn = ({ random }) => ({ x: random() * 9, seen: 0 });
export function step(p, { push }, dt, { others, side, metrics, params }) {
  if (others.includes(p)) throw new Error('a player is among its others');
  metrics.gauge('others', others.length * params.each);
  p.x += push + (others[0]?.x ?? 0) / 100;
  others.length = 0;
}`, "params.each=2")
	equal(t, "findings", findings(t, g), "")
	rep := playPlain(t, g)
	equal(t, "gauge", rep.Gauges["others"].Last, 6)
	if count := rep.Mispredictions.Count; count == 0 || rep.Mispredictions.Causes["other-body"] == 0 {
		t.Errorf("causes = %v", rep.Mispredictions.Causes)
	}
}

func TestOnlyAStepThatCanSeeOthersGetsProxies(t *testing.T) {
	t.Parallel()
	// Each world has its own copy of the module, which counts the bodies that it is given.
	const counting = `let made = 0; export const spawn = () => (made++, { x: 0, others: 0 });
const count = (p) => { p.x++; p.others = made - 1; };`
	for step, matches := range map[string]bool{"(p, input, dt) => count(p)": false, "(p, input, dt, context) => count(p)": true, "(...all) => count(all[0])": true} {
		g := plainGame(t, counting+"export const step = "+step)
		equal(t, step+" agrees with the server on the number of players", playPlain(t, g).Mispredictions.Count == 0, matches)
	}
	g := plainGame(t, counting+"export const step = (p, input, dt, context = {}) => { if (++p.x > 400) context.others; }")
	contains(t, findings(t, g), "clients keep none for a step that does not declare its context")
}

func TestAGameThatNeverChangesAnObjectDoesNotSeeOneChange(t *testing.T) {
	t.Parallel()
	playPlain(t, plainGame(t, `export const synced = ['pos'], spawn = () => ({ pos: { x: 0 } });
export function step(p, input, dt, { others }) {
  if (p.target && p.target.x !== p.targetX) throw new Error('placing a proxy changed an object that the game kept');
  return { pos: { x: p.pos.x + 1 }, target: others[0]?.pos, targetX: others[0]?.pos.x };
}`))
}

func TestRoomCodeGetsThePlayerItself(t *testing.T) {
	t.Parallel()
	g, err := loadPlain(t, files{
		"game.ts": pushInput + `export const spawn = () => ({ x: 0, health: 100 }); export const step = (p, { push }) => ({ ...p, x: p.x + push });`,
		"room.ts": `export function tick(state, dt, room) {
  if (room.step === 60) room.physicsCustom.body('players', 'p0').health -= 30;
  room.metrics.gauge('health', state.players.get('p0')?.health ?? 0);
  room.metrics.gauge('coins', state.coins.size);
}`}, "room=./room.ts", "schema={coins: {count: 3, fields: {worth: u8}}}")
	must(t, err)
	rep := playPlain(t, g)
	equal(t, "health", rep.Gauges["health"].Last, 70)
	equal(t, "coins", rep.Gauges["coins"].Last, 3)
	equal(t, "server writes", rep.Mispredictions.Causes["server-write"], 1)
}

func TestAScenarioNamesAnInputAsTheGameDoes(t *testing.T) {
	t.Parallel()
	for _, behavior := range []string{"{aim: 7}", "./aim.ts"} {
		g, err := loadPlain(t, files{
			"game.ts": `export const inputs = { aim: [0, 1] }, spawn = () => ({ aim: 0 });
export function step(p, { aim }, dt, { metrics }) { metrics.gauge('aim', (p.aim = aim)); }`,
			"aim.ts": `export default () => (view, controls) => controls.set('aim', 7);`,
		}, "behavior="+behavior)
		must(t, err)
		equal(t, behavior, playPlain(t, g).Gauges["aim"].Last, 7)
	}
}

func TestPositionAndVelocityAreFound(t *testing.T) {
	t.Parallel()
	for player, want := range map[string]map[string]string{
		"({ x: 0, y: 0, vx: 0, vy: 0, aim: { x: 0, y: 0 } })":                      {"x": "x", "y": "y", "vx": "vx", "vy": "vy"},
		"({ aim: { x: 0 }, entity: { velocity: { x: 0 }, position: [0, 0, 0] } })": {"x": "entity.position.0", "y": "entity.position.1", "z": "entity.position.2", "vx": "entity.velocity.x"},
		"({ position: 3, xp: 0, velocity: 0, car: { x: 0, y: 0 } })":               {"x": "car.x", "y": "car.y"},
		"({ pos: 0, vel: 0 })":             {"x": "pos", "vx": "vel"},
		"({ posX: 0, pos_z: 0, velX: 0 })": {"x": "posX", "z": "pos_z", "vx": "velX"},
		"({ x: 0, feet: { x: 0, z: 0 }, go: 0 }); export const position = 'feet', velocity = 'go';": {"x": "feet.x", "z": "feet.z", "vx": "go"},
	} {
		t.Run(player, func(t *testing.T) {
			t.Parallel()
			equal(t, "body", plainGame(t, "export const step = () => {}; export const spawn = () => "+player).Layout.Collections[0].Body, want)
		})
	}
}

func TestAVelocityPerStepIsNotTakenForOnePerSecond(t *testing.T) {
	t.Parallel()
	g := plainGame(t, pushInput+`export const epsilon = { default: 0.5, pos: 0.25 };
export const spawn = () => ({ pos: { x: 0 }, vel: { x: 0 } });
export function step({ pos, vel }, { push }) { pos.x += vel.x = push; }`)
	equal(t, "body", g.Layout.Collections[0].Body, map[string]string{"x": "pos.x"})
	equal(t, "limits", g.Layout.Collections[0].Tolerance(g.Epsilon(), 1.0/60).Limits, []float64{0.25, 0.5})
}

func TestWhatCannotBeCarriedIsNamed(t *testing.T) {
	t.Parallel()
	g := plainGame(t, pushInput+`const GUNS = [{}, {}];
class Tank { #fuel = 0; burn() { this.#fuel--; } }
export const spawn = () => ({ x: 0, bag: { items: new Map() }, trail: [], hook: null, gun: GUNS[0], tank: new Tank(), big: 1n, story: 'a'.repeat(65), mode: 0 });
export function step(p, { push }) { p.trail.push(0); p.hook = push ? { x: 1 } : null; p.gun = GUNS[push & 1]; p.mode = push ? 'on' : 0; p.bag.dash = 1; }`)
	contains(t, strings.Join(g.Notes, "\n"), "bag.items is a Map", "trail is an array whose length changes", "hook is at times an object", "gun refers to one shared object and then another",
		"private tank.#fuel", "big is a bigint", "story is a string of over 64", "mode changes type", "gains bag.dash only after spawn")
}

func TestAChangeThatTheRehearsalMissedEndsTheCheck(t *testing.T) {
	t.Parallel()
	for change, want := range map[string]string{
		"p.gun.jam = 1":       "the player's gun.jam appeared in mid-game",
		"p.gun.heat = 'hot'":  "the player's gun.heat changed type: it was a number, and is now 'hot'",
		"p.gun.shots.push(1)": "the player's gun.shots changed type: it was an array of 0, and is now [ 1 ]",
		"p.gun = null":        "the player's gun changed type: it was an object, and is now null",
		"p.x = 1 / 0":         "non-finite: x of players/p0",
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			contains(t, findings(t, plainGame(t, `export const spawn = () => ({ x: 0, gun: { heat: 0, shots: [] } });
export function step(p) { if (++p.x > 400) `+change+` }`)), want)
		})
	}
}

func TestAPlainGamesMistakesAreRefusedWithTheirPath(t *testing.T) {
	t.Parallel()
	const still = "export const step = () => {}; export const spawn = () => "
	for text, want := range map[string]string{
		still + "({ x: 0, bag: { slots: new Array(70).fill(0) } })":                         "71 fields, 70 of them under bag",
		still + "({ x: 0, grid: new Uint8Array(1e7) })":                                     "grid has 10000000 items",
		still + "({ x: 0, grid: Array.from({ length: 99 }, () => new Array(99).fill(0)) })": "of them under grid",
		still + "{ let p = { x: 0 }; for (let i = 0; i < 1e5; i++) p = { p }; return p; }":  "p.p.p.p.p.p.p.p.p is nested over 8 deep",
		still + "({ pos: { x: 0 } }); export const synced = ['pos.z']":                      "synced names pos.z, which the player does not have; pos has x",
		still + "({ x: 0, bag: new Set() }); export const synced = ['x', 'bag']":            "bag is a Set, so it cannot be carried",
		still + "({ x: 0, t: null }); export const synced = { x: 'f32', t: 'u8' }":          `t holds null or undefined, which the type "u8" cannot carry`,
		still + "({ x: 0 }); export const synced = { x: 'float' }":                          `fields.x: unknown type "float"`,
		still + "({ x: 0 }); export const position = 'feet'":                                "position is 'feet', but no synced number or vector has that path",
		still + "({ x: 0 }); export const inputs = { aim: 3 }":                              "inputs.aim is 3; write a list of values",
		still + "({ x: 0 }); export const inputs = { aim: { between: [3, 1] } }":            "aim.between",
		still + "{}": "spawn returned undefined",
		"export const spawn = () => ({ x: 0 }); export const step = async () => {}":               "step cannot be async",
		"export const spawn = () => ({ x: 0, y: 0, z: 0 }); export const step = () => ({ x: 1 })": "step returned part of a player, without y, z",
		"export const step = () => {}": "export the functions `spawn` and `step`",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := loadPlain(t, files{"game.ts": text})
			if err == nil {
				t.Fatal("it was not refused")
			}
			contains(t, err.Error(), "game.ts", want)
		})
	}
}

func TestAGameWithNoPositionHasNoDistances(t *testing.T) {
	t.Parallel()
	m := playPlain(t, plainGame(t, `export const spawn = () => ({ score: 0 }), step = (p, input, dt, { side }) => { p.score += side.length + (side === 'server'); };`)).Mispredictions
	if m.Count == 0 || m.Distance.Max != nil || m.Jump.Max != nil {
		t.Errorf("%d mispredictions, distance %+v, jump %+v", m.Count, m.Distance, m.Jump)
	}
}

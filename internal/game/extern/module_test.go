package extern

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/world"
)

func TestTheStepperIsCalledInOrder(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `
export function world({ side, params }) {
  const log = [side + ' ' + params.size];
  const hook = (name, show = (b) => b) => [name, (...args) => void log.push(name + ' ' + show(...args))];
  return {
    ...Object.fromEntries([
      hook('removeBody'), hook('readPose'), hook('readState'), hook('step'), hook('update'), hook('physicsUpdate'),
      hook('writePose', (b, p) => [b, p.x, p.qw]), hook('writeState', (b, s) => [b, JSON.stringify(s)]),
      hook('applyIntent', (c, b, r) => [c, b, r.push]), hook('setKinematic', (b, on) => [b, on]),
      hook('configure', (s) => [s.gravity.y, s.sleepSpeed, s.ignores[31]]),
    ]),
    createBody: (collection, id, record) => (collection === 'dots' ? (log.push('create ' + record.health), id) : undefined),
    dispose() { throw new Error(log.join('\n')); },
  };
}`}, "params.size=7"))
	host, c, marks := startHost(t, g), g.Layout.Collections[0], g.Layout.Collections[1]
	w, mark := host.Open(engine.Options{Side: world.Client}), make(layout.Vector, marks.Width())
	w.Create(1, c, "a", []float64{1, 0, 0, 5, 10})
	w.Create(0, c, "b", []float64{2, 0, 0, 6, 20})
	w.Create(2, marks, "bodiless", []float64{3, 0})
	w.Pin(1, &layout.Pin{Vector: c.NewVector([]float64{10, 0, 0, 9, 0}), Drift: world.Vec3{X: 0.5}, From: 1, Span: 4})
	w.SetRow(0, []float64{0, 0, -1, 0, 0})
	w.Configure(&world.Settings{Gravity: world.Vec3{Y: -9}, SleepSpeed: 0.6, Ignores: [32]uint32{31: 1 << 31}})
	w.Update(0.5)
	w.Step(100, 0.25)
	w.Read(0, make(layout.Vector, c.Width()))
	w.Read(2, mark)
	w.Remove(1)
	must(t, host.Collect())
	equal(t, "a row with no body", mark.Pose(), world.Pose{X: 3, QW: 1})
	w.Close()
	equal(t, "calls", strings.Split(faultOf(t, host.Collect()).Message, "\n"), []string{
		"Error: client 7",
		"create 10", "writePose a,1,1", `writeState a,{"fuel":5}`,
		"create 20", "writePose b,2,1", `writeState b,{"fuel":6}`,
		"setKinematic a,true", "configure -9,0.6,2147483648", "update 0.5",
		"writePose a,12,1", `writeState a,{"fuel":9}`, "applyIntent dots,b,-1", "physicsUpdate 0.25", "step 0.25",
		"readPose b", "readState b", "removeBody a",
	})
}

func TestWorldsShareTheirPackagesAndOnlyAuditedOnesTheirModules(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{
		"node_modules/modern/package.json": `{"type": "module", "exports": "./main.js"}`,
		"node_modules/modern/main.js":      `let loads = 0; export default () => ++loads;`,
		"node_modules/old/index.js":        `module.exports = Object.fromEntries([['seven', 7]]);`,
		"level/size.txt":                   "40",
		"level/size.ts": `import { readFileSync } from 'node:fs';
export const size: number = Number(readFileSync(new URL('size.txt', import.meta.url), 'utf8'));`,
		"world.ts": "\uFEFF" + `import { Stepper } from 'not-installed-but-only-a-type';
import next from 'modern';
import { seven } from 'old';
import { dots } from './dots.js';
import { size } from './level/size.js';
const evaluation = await new Promise((resolve) => setTimeout(() => resolve(next()), 1));
let built = 0;
export function world(): Stepper {
  const z = ++built;
  return dots({ readPose: (_, into) => Object.assign(into, { x: evaluation, y: seven + size, z }) });
}`}))
	host, c := startHost(t, g), g.Layout.Collections[0]
	var got []world.Vec3
	for _, audit := range []bool{false, false, true, true} {
		w, read := host.Open(engine.Options{Audit: audit}), make(layout.Vector, c.Width())
		w.Create(0, c, "a", c.NewRow(nil))
		w.Read(0, read)
		must(t, host.Collect())
		equal(t, "a skipped channel is marked", read[layout.VX] == engine.Unfilled, audit)
		got = append(got, read.Position())
	}
	equal(t, "evaluation, imports, worlds built", got, []world.Vec3{{X: 1, Y: 47, Z: 1}, {X: 2, Y: 47, Z: 1}, {X: 3, Y: 47, Z: 1}, {X: 3, Y: 47, Z: 2}})
	equal(t, "impurities", host.Impurities(), nil)
}

func TestAuditedWorldsShowTheirImpureReads(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `import { randomInt } from 'node:crypto'; import { dots } from './dots.js';
const kept = Math.random;
export const world = () => dots({ step() {
  kept();
  Date.now();
  new Date(); new Date(0).getTime();
  performance.now();
  process.hrtime.bigint();
  crypto.getRandomValues(new Uint8Array(1));
  randomInt(5);
} });`}))
	host := startHost(t, g)
	host.Open(engine.Options{}).Step(1, 1)
	must(t, host.Collect())
	equal(t, "unaudited", host.Impurities(), nil)
	w := host.Open(engine.Options{Audit: true})
	w.Step(1, 1)
	w.Step(2, 1)
	must(t, host.Collect())
	var got []string
	for _, found := range host.Impurities() {
		got = append(got, found.Kind+" "+found.Call+" "+filepath.Base(found.Location))
	}
	equal(t, "audited", got, []string{
		"random Math.random world.ts:4", "clock Date.now world.ts:5", "clock new Date world.ts:6", "clock performance.now world.ts:7",
		"clock process.hrtime.bigint world.ts:8", "random crypto.getRandomValues world.ts:9", "random crypto.randomInt world.ts:10",
	})
}

func TestQueriesAndMetrics(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `import { dots } from './dots.js';
export const world = ({ queries, metrics }) => dots({ step(matched) {
  metrics.count('kept', queries.cap('blast', new Array(matched).fill(0), { x: matched, y: 1, z: 2 }).length);
  metrics.count('steps');
  metrics.gauge('last', matched);
} });`}))
	host := startHost(t, g)
	var tally measure.Tally
	w := host.Open(engine.Options{QueryCap: 64, Tally: &tally})
	for _, matched := range []float64{63, 100, 65, 64} {
		w.Step(1, matched)
	}
	host.Open(engine.Options{QueryCap: 64}).Step(1, 500)
	must(t, host.Collect())
	equal(t, "tally", tally, measure.Tally{
		Sites:    []measure.Site{{Name: "blast", Calls: 4, Truncated: 2, DroppedHits: 37, MaxMatched: 100, At: world.Vec3{X: 65, Y: 1, Z: 2}, Located: true}},
		Counters: []measure.Metric{{Name: "kept", Value: 63 + 3*64}, {Name: "steps", Value: 4}},
		Gauges:   []measure.Metric{{Name: "last", Value: 64}},
	})
}

func TestExportsBecomeTuningAndNotes(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `import { dots } from './dots.js';
export const world = () => dots({ readState: undefined });
export const timestep = 1 / 30, epsilon = 0.25, maxPredictedBodies = 4, smoothingHalfLifeMs = 70, smoothingSnapUnits = 0, renderLagTicks = 3;`}))
	equal(t, "tuning", g.Tuning, world.Tuning{
		Timestep: 1.0 / 30, Epsilon: world.Epsilon{"default": 0.25}, MaxPredictedBodies: 4,
		SmoothingHalfLife: 70 * time.Millisecond, SmoothingSnapUnits: math.SmallestNonzeroFloat64, RenderLagTicks: 3,
	})
	equal(t, "notes", len(g.Notes), 1)
	contains(t, g.Notes[0], "dots declares state", "no readState,")
	contains(t, g.Runtime, "node v")
}

func TestMisnamedExportsAreNoted(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{
		"world.ts": `import { dots } from './dots.js';
export const world = () => dots({ applyIntent: undefined }), createWorld = world, TIME_STEP = 1 / 30;`,
		"room.ts": `export function onJoin() {} export function tick() {} export function score() {}
export const systems = [{ name: 'score', run: score }], GOALS = 3;`,
	}, "room=./room.ts"))
	equal(t, "notes", len(g.Notes), 3)
	contains(t, strings.Join(g.Notes, "\n"), "exports TIME_STEP, which is not used. Export it as timestep.", "room.ts exports onJoin, which", "has no applyIntent")
}

func TestMistakesAreBadInputAndNotFaults(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	usesRapier := `import R from '@dim/rapier/compat'; R.init();`
	for _, test := range []struct {
		want      string
		files     files
		overrides []string
	}{
		{"there is no file", files{}, nil},
		{"world.ts:2: Unexpected", files{"world.ts": "\r\nconst x = ;"}, nil},
		{`world.ts:1: cannot find "@dim/rapier/compat"; if it is a package`, files{"world.ts": usesRapier}, nil},
		{`tsconfig.json:1: Cannot find base config file "./base.json"`, files{"world.ts": usesRapier, "tsconfig.json": `{"extends": "./base.json"}`}, nil},
		{"keep assets out", files{"world.ts": `import './kart.png';`, "kart.png": ""}, nil},
		{"save it as UTF-8", files{"world.ts": "\xff\xfe;\x00"}, nil},
		{"extension in lower case", files{"world.ts": `import './kart.TS';`, "kart.TS": ""}, nil},
		{"run `npm ci` in", files{"world.ts": usesRapier, "package.json": `{"dependencies": {"@dim/rapier": "1"}}`, "package-lock.json": "{}"}, nil},
		{"timestep must be a number", files{"world.ts": `export const timestep = 1 / 0;`}, nil},
		{"and not by default", files{"world.ts": `export default () => ({});`}, nil},
		{"a room module exports", files{"world.ts": plainWorld, "room.ts": `export function tik() {}`}, []string{"room=./room.ts"}},
		{"put a comma between", files{}, []string{"world={exec: [python3 world.py]}"}},
		{"build it first", files{}, []string{"world={exec: [./missing]}"}},
	} {
		_, err := Load(t.Context(), project(t, test.files, test.overrides...))
		if _, isFault := errors.AsType[*fault.Fault](err); err == nil || isFault {
			t.Fatalf("%s: got %#v", test.want, err)
		}
		contains(t, err.Error(), test.want)
	}
}

func TestWithoutNode(t *testing.T) {
	t.Setenv("PATH", "")
	_, err := Load(t.Context(), project(t, files{"world.ts": plainWorld}))
	if err == nil || !strings.Contains(err.Error(), "install Node 20 or later") {
		t.Fatal(err)
	}
}

func TestBehaviors(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{
		"world.ts": plainWorld + `let calls = 0;
export const behaviors = { chase: () => (view, controls) => {
  controls.set('push', view.others[0].position.x - view.own[0].record.x);
  controls.send('saw', [view.bot, view.step, view.seenStep, view.others[0].collection, view.others[0].id, ++calls]);
} };`,
		"dice.ts": `export default () => (view, controls) => {
  if (view.step > 0) controls.set('shove', 1);
  controls.send('roll', [view.random(), Math.random()]);
};`,
	}, "behavior=chase", "cohorts=[{name: dice, count: 1, behavior: ./dice.ts}]"))
	host, c, marks := startHost(t, g), g.Layout.Collections[0], g.Layout.Collections[1]
	decide := func(name string, seed uint64, view *world.View) *engine.Decision {
		decision := &engine.Decision{Input: []float64{9}}
		host.Script(name, rng.New(seed, 0, "test")).Decide(view, decision)
		return decision
	}
	view := &world.View{
		Bot: 3, Step: 1 << 33, SeenStep: 5,
		Own:    []world.Seen{{Collection: "dots", ID: "p3", Record: c.Record([]float64{2, 0, 0, 0, 0})}},
		Others: []world.Seen{{Collection: "marks", ID: "é", Position: world.Vec3{X: 2.5}, Record: marks.Record([]float64{0, 0})}},
	}
	first, second := decide("chase", 1, view), decide("chase", 1, view)
	a, again, b := decide("./dice.ts", 1, &world.View{}), decide("./dice.ts", 1, &world.View{}), decide("./dice.ts", 2, &world.View{})
	must(t, host.Collect())
	want := &engine.Decision{Input: []float64{0.5}, Events: []world.Event{{Name: "saw", Data: []byte(`[3,8589934592,5,"marks","é",1]`)}}}
	equal(t, "decision", first, want)
	equal(t, "another bot's decision", second, want)
	equal(t, "an intent that was not set", a.Input, []float64{9})
	equal(t, "the same seed", again, a)
	equal(t, "another seed rolls the same", string(b.Events[0].Data) == string(a.Events[0].Data), false)
	decide("./dice.ts", 1, view)
	contains(t, faultOf(t, host.Collect()).Error(), "dice.ts:2", `"shove", which is not an intent`)
}

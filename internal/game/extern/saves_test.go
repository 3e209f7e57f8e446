package extern

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/world"
)

const savingWorld = `
export function world({ metrics }) {
  let live = [];
  return {
    createBody() { live.push({}); return live.at(-1); },
    removeBody(b) { metrics.count('removed'); live = live.filter((other) => other !== b); },
    writePose(b, pose) { b.x = pose.x; },
    readPose(b, into) { into.x = b.x; },
    applyIntent(_, b, { push }) { b.x += push; },
    step() {},
    saveWorld: () => ({ bodies: live.map((b) => [b, b.x]), byteLength: 8 * live.length }),
    restoreWorld({ bodies }) { live = bodies.map(([b, x]) => Object.assign(b, { x })); },
    discardSave: () => metrics.count('discarded'),
  };
}`

func TestARestoreBringsBackBodiesRowsAndPins(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": savingWorld}, "prediction.rollback=world"))
	h, dots := startHost(t, g), g.Layout.Find("dots")
	var tally measure.Tally
	var bytes int
	w := engine.AsSaver(h.Open(engine.Options{Tally: &tally}))
	for slot := range 3 {
		w.Create(slot, dots, "p0", []float64{float64(10 * slot), 0, 1, 0, 0})
	}
	w.Save(0, nil)
	w.Save(0, &bytes)
	for range 2 {
		w.SetRow(0, []float64{0, 0, 5, 0, 0})
		w.Pin(1, &layout.Pin{Vector: dots.NewVector([]float64{-7, 0, 0, 0, 0})})
		w.Remove(2)
		w.Create(2, dots, "p9", []float64{90, 0, 0, 0, 0})
		w.Step(1, 1)
		w.Restore(0)
	}
	w.Step(1, 1)
	var places []float64
	for slot := range 3 {
		vector := make(layout.Vector, dots.Width())
		w.Read(slot, vector)
		must(t, h.Collect())
		places = append(places, vector[layout.X])
	}
	equal(t, "places", places, []float64{1, 11, 21})
	equal(t, "bytes", bytes, 24)
	w.Close()
	must(t, h.Collect())
	equal(t, "counters", tally.Counters, []measure.Metric{{Name: "discarded", Value: 2}, {Name: "removed", Value: 4}})
}

func TestRollingBackAModuleNeedsItsHooks(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	scenario := project(t, files{"world.ts": plainWorld}, "prediction.rollback=world")
	source, err := Load(t.Context(), scenario)
	must(t, err)
	if _, err = game.Resolve(scenario, source); err == nil {
		t.Fatal("it was accepted")
	}
	contains(t, err.Error(), "saveWorld and restoreWorld")
}

func TestAFullProcessGetsAnotherBesideIt(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `import { once } from 'simulate'; import { dots } from './dots.js';
		export const maxWorlds = 2, solverWorkers = 4, solverPrecision = 'double';
		export function world() {
			const open = once('open', () => ({ count: 0 }));
			if (++open.count > maxWorlds) throw new Error('full');
			return dots({ dispose: () => open.count-- });
		}`}))
	equal(t, "solver", g.Solver, world.Solver{Workers: 4, Precision: "double"})
	h, dots := startHost(t, g), g.Layout.Find("dots")
	var worlds []engine.World
	var vectors []layout.Vector
	open := func() {
		w := h.Open(engine.Options{})
		worlds, vectors = append(worlds, w), append(vectors, make(layout.Vector, dots.Width()))
		w.Create(0, dots, "p0", []float64{float64(len(worlds)), 0, 0, 0, 0})
		w.Read(0, vectors[len(worlds)-1])
	}
	for range 4 {
		open()
	}
	worlds[0].Close()
	open()
	must(t, h.Collect())
	equal(t, "processes", len(slices.Compact(engine.PIDs(h))), 2)
	for i, vector := range vectors {
		equal(t, "x", vector[layout.X], float64(i+1))
	}
}

package extern

import (
	"fmt"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// askingWorld does what its param says in each step, with its bodies in creation order.
const askingWorld = `
export function world({ rows, params }) {
  const bodies = [];
  const act = new Function('rows', 'bodies', params.act);
  return {
    createBody: () => bodies[bodies.push({}) - 1],
    removeBody() {}, readPose() {}, writePose() {},
    step() { if (!params.early) act(rows, bodies); },
    update() { if (params.early) act(rows, bodies); },
  };
}`

func askForSpawns(t *testing.T, act string, overrides ...string) (asked engine.Spawns, err error) {
	t.Helper()
	g := resolve(t, project(t, files{"world.ts": askingWorld}, append(overrides, fmt.Sprintf("params.act=%q", act), `schema={
		guns: {owned: true, fields: {x: f32}, body: {x: x}},
		shots: {spawnable: true, fields: {x: f32, kind: [shell, flare], power: u8}, body: {x: x}, spawn: {power: 7}}}`)...))
	host := startHost(t, g)
	w, ids := host.Open(engine.Options{Side: world.Server}), []string{"p4", "p4@2"}
	for slot, collection := range g.Layout.Collections {
		w.Create(slot, collection, ids[slot], collection.NewRow(nil))
	}
	w.Update(0.1)
	w.Step(8, 0.1)
	w.Step(9, 0.1)
	w.ReadSpawns(&asked)
	if err := host.Collect(); err != nil {
		return asked, err
	}
	return asked, asked.Resolve(9, func(slot int) (*layout.Collection, string) { return g.Layout.Collections[slot], ids[slot] })
}

func TestAModuleAsksForRows(t *testing.T) {
	t.Parallel()
	asked, err := askForSpawns(t, `rows.remove(bodies[1]); rows.remove(bodies[1]); rows.add(bodies[0], 'shots', {x: 2, kind: 'flare'});
		rows.add(bodies[1], 'shots', {power: 2.5}); rows.add(undefined, 'shots')`)
	must(t, err)
	got := fmt.Sprint(asked.Removed)
	for _, spawn := range asked.Added {
		got += fmt.Sprint(" ", spawn.ID, spawn.Row)
	}
	equal(t, "the spawns", got, "[1] p4@9[2 1 7] p4@9.2[0 0 3] @9[0 0 7]")
}

func TestMisusedRowsAreRefused(t *testing.T) {
	t.Parallel()
	for act, want := range map[string]string{
		`rows.add(bodies[0], 'guns')`:            "mark that collection `spawnable`",
		`rows.add('shots', {})`:                  "call rows.add(by, collection, values)",
		`rows.add(bodies[0], 'shots', {y: 1})`:   `shots has no field "y"`,
		`rows.add(bodies[0], 'shots', {x: NaN})`: "must be a finite number",
		`rows.remove({})`:                        "not one of the world's bodies",
	} {
		_, err := askForSpawns(t, act)
		contains(t, faultOf(t, err).Message, want)
	}
	_, err := askForSpawns(t, `rows.remove(bodies[1])`, "params.early=true")
	contains(t, faultOf(t, err).Message, "only in applyIntent, physicsUpdate and step")
}

func FuzzSpawns(f *testing.F) {
	schema, err := layout.Compile(world.Schema{{Name: "shots", Spawnable: true, Fields: []world.Field{{Name: "x", Type: world.F32}}, Body: map[string]string{"x": "x"}}})
	must(f, err)
	var w frame.Writer
	w.Begin(frame.Spawns).U32(1).U32(0).U32(1).U32(0).U32(0).U32(1).U32(0).F64(2)
	f.Add(w.Finish()[8:])
	f.Fuzz(func(t *testing.T, messages []byte) {
		var asked engine.Spawns
		r := frame.NewReader(messages)
		if _, ok := r.Next(); !ok || readSpawns(&r, schema, &asked) != nil {
			return
		}
		_ = asked.Resolve(1, func(int) (*layout.Collection, string) { return schema.Collections[0], "0" })
		if len(asked.Removed)+len(asked.Added) > len(messages) {
			t.Errorf("%d bytes asked for %+v", len(messages), asked)
		}
	})
}

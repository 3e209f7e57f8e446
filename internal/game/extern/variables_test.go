package extern

import (
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
)

// hoarder keeps a counter in each place that JavaScript has. A step adds 1 to each, and x is their sum.
const hoarder = `
import { dots } from './dots.js';
let inModule = 0;
const text = ` + "`\nif (x) {\n() => 1\n}`" + `;
class Gun { #ammo = 0; static fired = 0; fire() { Gun.fired++; return #ammo in this && ++this.#ammo; } }
class Dash { left = 0; go() { return ++this.left; } }
export function world({ side }) {
  let inClosure = 0;
  const byBody = new WeakMap(), byID = new Map(), typed = new Float32Array(2), all = [];
  const base = dots();
  return {
    ...base,
    onStepper: 0,
    createBody(collection, id) {
      let ofBody = 0;
      const body = Object.assign(base.createBody(collection), { id, gun: new Gun(), dash: null, queue: [], next: () => ++ofBody });
      all.push(body);
      return body;
    },
    step() {
      if (text.length !== 19) throw new Error('the text was changed');
      for (const b of all) {
        byBody.set(b, (byBody.get(b) ?? 0) + 1);
        byID.set(b.id, { n: (byID.get(b.id)?.n ?? 0) + 1 });
        switch (side) { default: b.dash ??= new Dash(); }
        b.pose.x = ++inModule + ++inClosure + ++this.onStepper + ++typed[1] + b.gun.fire() + Gun.fired + b.next() +
          byBody.get(b) + byID.get(b.id).n + b.dash.go() + b.queue.push(1);
      }
    },
  };
}`

func TestAJavaScriptWorldTakesAnothersVariables(t *testing.T) {
	g := resolve(t, project(t, files{"world.ts": hoarder}))
	host, collection := startHost(t, g), g.Layout.Collections[0]
	open := func(steps int) (w engine.World, variables []engine.Variable) {
		w = host.Open(engine.Options{Inspect: true})
		w.Create(0, collection, "p0", collection.NewRow(nil))
		for step := range steps {
			w.Step(int64(step), 1)
		}
		w.(engine.Inspector).Variables(&variables)
		must(t, host.Collect())
		return w, variables
	}
	fresh, start := open(0)
	_, played := open(4)
	var names []string
	for _, change := range engine.Changes(start, played) {
		names = append(names, change.Name)
		fresh.(engine.Inspector).SetVariables(change.Set)
	}
	equal(t, "what changed", names, []string{
		"Gun.fired", "byBody", "byID", "dash", "gun.#ammo", "inClosure", "inModule", "ofBody", "onStepper", "pose.x", "queue", "typed",
	})
	vector := make(layout.Vector, collection.Width())
	fresh.Step(5, 1)
	fresh.Read(0, vector)
	must(t, host.Collect())
	equal(t, "eleven counters in their fifth step", vector[layout.X], 55)
}

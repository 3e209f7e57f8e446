package extern

import (
	"regexp"
	"strconv"
	"testing"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

func TestOnceRunsOnceInAProcess(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{"world.ts": `import { once } from 'simulate'; import { dots } from './dots.js';
const count = (name) => (globalThis[name] = (globalThis[name] ?? 0) + 1);
const x = await once('engine', async () => count('engines')), y = count('evaluations');
export const world = () => dots({ readPose: (_, into) => Object.assign(into, { x, y, z: once('level', () => 10 * count('levels')) }) });`}))
	host, c := startHost(t, g), g.Layout.Collections[0]
	for i := range 3 {
		w, read := host.Open(engine.Options{}), make(layout.Vector, c.Width())
		w.Create(0, c, "a", c.NewRow(nil))
		w.Read(0, read)
		must(t, host.Collect())
		equal(t, "engines, evaluations, levels", read.Position(), world.Vec3{X: 1, Y: float64(i + 1), Z: 10})
	}
}

// Otherwise a bot would play differently for being the first in its process.
func TestWhatTheProcessLoadsTakesNothingFromABotsStream(t *testing.T) {
	t.Parallel()
	g := resolve(t, project(t, files{
		"world.ts": plainWorld, "node_modules/dice/index.js": `Math.random();`,
		"dice.ts": `import 'dice'; import { once } from 'simulate';
await once('table', async () => { await 0; Math.random(); });
export default () => (_, controls) => controls.send('roll', Math.random());`,
	}, "behavior=./dice.ts"))
	host := startHost(t, g)
	rolls := []*engine.Decision{{Input: []float64{0}}, {Input: []float64{0}}}
	for _, roll := range rolls {
		host.Script("./dice.ts", rng.New(1, 0, "test")).Decide(&world.View{}, roll)
	}
	must(t, host.Collect())
	equal(t, "the second bot's roll", rolls[1].Events[0], rolls[0].Events[0])
}

func TestMemoryThatEachBotTakesIsNoted(t *testing.T) {
	t.Parallel()
	const allocate = `() => new Uint8Array(new WebAssembly.Memory({ initial: 500 }).buffer).fill(1)` // 32.8 MB
	notes := func(heap string) []string {
		return resolve(t, project(t, files{"world.ts": `import { once } from 'simulate'; import { dots } from './dots.js';
const heap = ` + heap + `; export const world = () => dots({ update: () => heap });`})).Notes
	}
	equal(t, "notes when it is shared", notes(`once('heap', `+allocate+`)`), nil)
	noted := notes(`(` + allocate + `)()`)
	if len(noted) != 1 {
		t.Fatalf("notes = %q", noted)
	}
	contains(t, noted[0], "import { once } from 'simulate'")
	if size, _ := strconv.Atoi(regexp.MustCompile(`about (\d+) MB`).FindStringSubmatch(noted[0])[1]); size < 29 || size > 37 {
		t.Errorf("%d MB, want about 33", size)
	}
}

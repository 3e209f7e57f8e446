package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/scenarios"
)

const (
	// shover moves a runner 3 along whenever its bot asks, and counts the others that have run.
	shover = `export function update(state, dt, room) {
  for (const { player } of room.events) {
    state.runners.get('p' + player).x += 3;
    room.metrics.count('shoves');
  }
  room.metrics.gauge('steered', [...state.runners.values()].filter((runner) => runner.vx > 0).length);
}`
	asker = `export default () => (view, controls) => {
  controls.set('move', view.bot === 0 ? 0 : 1);
  if (view.bot === 0 && view.step === 60) controls.send('shove');
};`
)

// beside loads the C example's scenario with another world and some modules.
func beside(t *testing.T, world string, modules files, overrides ...string) (*game.Game, error) {
	t.Helper()
	testenv.Need(t, "node")
	overrides = append([]string{"world=" + world, "bots=4", "ramp=0s", "warmup=500ms", "duration=2s", "network={rtt: 80ms}", "thresholds=[]", "check={}"}, overrides...)
	dir := t.TempDir()
	for key, text := range modules {
		must(t, os.WriteFile(filepath.Join(dir, key+".ts"), []byte(text), 0o644))
		overrides = append(overrides, key+"="+filepath.Join(dir, key+".ts"))
	}
	scenario, err := scenarios.Load("../../../scenarios/c-world/scenario.yaml", overrides...)
	must(t, err)
	return load.Game(t.Context(), scenario, nil)
}

func TestARoomAndABehaviourRunBesideAnyWorld(t *testing.T) {
	t.Parallel()
	const source = "../../../scenarios/c-world/world.c"
	for name, build := range map[string]func(*testing.T) string{
		"Go":   func(*testing.T) string { return "runner" },
		"exec": func(t *testing.T) string { return "{exec: ['" + testenv.CProgram(t, source) + "']}" },
		"wasm": func(t *testing.T) string { return "'" + testenv.Wasm(t, source) + "'" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := build(t)
			g, err := beside(t, world, files{"room": shover, "behavior": asker}, "events=[{at: 1500ms, wake: true}]")
			must(t, err)
			equal(t, "findings", findings(t, g), "")
			rep := playPlain(t, g)
			m := rep.Mispredictions
			equal(t, "shoves, mispredictions, writes and the steered",
				[]float64{rep.Counters["shoves"], float64(m.Count), float64(m.Causes["server-write"]), rep.Gauges["steered"].Last}, []float64{1, 1, 1, 3})
			if *m.Distance.Max < 2.999 || *m.Distance.Max > 3.001 {
				t.Errorf("distance = %v", *m.Distance.Max)
			}

			roomless, err := beside(t, world, files{"behavior": asker})
			must(t, err)
			equal(t, "mispredictions with no room", playPlain(t, roomless).Mispredictions.Count, 0)
			equal(t, "the room is in the build", roomless.Build != g.Build, true)
		})
	}
}

func TestTheNodeProcessBesideAWorldIsCounted(t *testing.T) {
	t.Parallel()
	g, err := beside(t, "runner", files{"room": `export const tick = (state, dt, room) => room.physicsCustom.body('runners', 'p0');`})
	must(t, err)
	host, err := g.StartHost()
	must(t, err)
	if pids := engine.PIDs(host); pids[len(pids)-1] <= 0 {
		t.Errorf("PIDs = %v", pids)
	}
	must(t, host.Close())
	room, _ := openRoom(t, g)
	contains(t, fmt.Sprint(room.Step(1)), "room.ts:1", "the world's bodies are not in Node")
}

func TestWhatARoomBesideAWorldCannotBe(t *testing.T) {
	t.Parallel()
	_, err := beside(t, "arena", files{"room": shover})
	contains(t, fmt.Sprint(err), "arena has rules of its own")
	_, err = beside(t, "runner", files{"room": `export default { physics: { world() {} }, tick() {} }`})
	contains(t, fmt.Sprint(err), "room.ts: the scenario's world brings its own stepper")
}

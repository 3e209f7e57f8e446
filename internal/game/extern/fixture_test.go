package extern

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/scenarios"
)

// files is a project, by path. A text of "-> target" makes a link.
type files map[string]string

const dotsSchema = `
schema:
  dots:
    owned: true
    fields: {x: f64, y: f64, push: i8, fuel: u8, health: u8}
    body: {x: x, y: y}
    intents: [push]
    state: [fuel]
    spawn: {health: 10}
  marks:
    fields: {x: f64, label: u8}
    body: {x: x}
`

// dots is a stepper whose bodies move by their `push` in each step. Tests add to it.
const dots = `
export function dots(more = {}) {
  const live = new Set();
  return {
    createBody(collection) { if (collection === 'dots') { const b = { push: 0 }; live.add(b); return b; } },
    removeBody(b) { live.delete(b); },
    writePose(b, pose) { b.pose = { ...pose }; },
    readPose(b, into) { Object.assign(into, b.pose); },
    writeState(b, state) { b.fuel = state.fuel; },
    readState(b, into) { into.fuel = b.fuel; },
    applyIntent(_, b, record) { b.push = record.push; },
    step() { for (const b of live) b.pose.x += b.push; },
    ...more,
  };
}`

const plainWorld = `import { dots } from './dots.js'; export const world = () => dots();`

// project writes a project with the dots schema and stepper, and reads its scenario.
func project(t testing.TB, written files, overrides ...string) *scenarios.Scenario {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir = filepath.Join(dir, "my game é")
	written["dots.js"] = dots
	for name, text := range written {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			must(t, os.Symlink(target, filepath.Join(dir, name)))
		} else {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
	}
	scenario, err := scenarios.Parse(filepath.Join(dir, "game.yaml"), []byte("world: ./world.ts"+dotsSchema), overrides...)
	must(t, err)
	return scenario
}

func resolve(t testing.TB, scenario *scenarios.Scenario) *game.Game {
	t.Helper()
	if scenario.World.Module != "" {
		testenv.Need(t, "node")
	}
	source, err := Load(t.Context(), scenario)
	must(t, err)
	g, err := game.Resolve(scenario, source)
	must(t, err)
	return g
}

func startHost(t testing.TB, g *game.Game) engine.Host {
	t.Helper()
	h, err := g.StartHost()
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h
}

// cScenario builds the C example, and returns its scenario.
func cScenario(t testing.TB) *scenarios.Scenario {
	t.Helper()
	program := testenv.CProgram(t, "../../../scenarios/c-world/world.c")
	return runnerScenario(t, scenarios.World{Exec: []string{program}})
}

// runnerScenario is the C example's scenario with another world in it.
func runnerScenario(t testing.TB, in scenarios.World, overrides ...string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Load("../../../scenarios/c-world/scenario.yaml", overrides...)
	must(t, err)
	scenario.World = in
	return scenario
}

var typeScriptRunner = scenarios.World{Module: "../../internal/game/extern/testdata/runner.ts"}

func faultOf(t testing.TB, err error) *fault.Fault {
	t.Helper()
	fault, ok := errors.AsType[*fault.Fault](err)
	if !ok {
		t.Fatalf("got %v, want a fault", err)
	}
	return fault
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q does not contain %q", got, want)
		}
	}
}

package packages_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/cmd/simulate/cli"
	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func TestMain(m *testing.M) {
	// A live run starts this program again as its server.
	if slices.Contains(os.Args, target.ChildCommand) {
		cli.Main()
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadGame(t *testing.T, file string, overrides ...string) (*game.Game, error) {
	t.Helper()
	testenv.Need(t, "node")
	if _, err := os.Stat("node_modules"); err != nil {
		testenv.Missing(t, "planck (run `npm ci` in scenarios/packages)")
	}
	scenario, err := scenarios.Load(file, overrides...)
	must(t, err)
	return load.Game(t.Context(), scenario, nil)
}

// loadModule loads a module's text as a world, in a project that has this folder's packages.
func loadModule(t *testing.T, text string) (*game.Game, error) {
	t.Helper()
	dir := t.TempDir()
	installed, err := filepath.Abs("node_modules")
	must(t, errors.Join(err, os.Symlink(installed, filepath.Join(dir, "node_modules")), os.WriteFile(filepath.Join(dir, "world.ts"), []byte(text), 0o644)))
	return loadGame(t, "planck.yaml", "world="+filepath.Join(dir, "world.ts"))
}

func TestTheWorldsPassTheCheckAndALiveRun(t *testing.T) {
	for _, file := range []string{"planck.yaml", "rapier2d.yaml"} {
		t.Run(file, func(t *testing.T) {
			g, err := loadGame(t, file, "bots=3", "ramp=0s", "warmup=500ms", "duration=1500ms")
			must(t, err)
			// Thrust over mass is 80/π. Against a damping of 2, that covers 7.2 units in a second.
			if x := pushForASecond(t, g); math.Abs(x-7.2) > 0.2 {
				t.Errorf("a puck went %v units, want 7.2", x)
			}
			checked, err := check.Run(t.Context(), g, check.Options{})
			must(t, err)
			if len(checked.Findings) > 0 || checked.Hash == "" {
				t.Errorf("check = %+v", checked)
			}
			rep, err := run.New(g, run.Options{Checked: &checked}).Run(t.Context())
			must(t, err)
			// A busy machine may leave a live run inconclusive.
			if rep.Verdict != report.Pass && rep.Verdict != report.Inconclusive || rep.Mode != report.Live || rep.Bots.Predicting != 3 || rep.Validity.Judged == 0 {
				t.Errorf("%s: %q, bots = %+v, validity = %+v", rep.Verdict, rep.Reasons, rep.Bots, rep.Validity)
			}
		})
	}
}

func pushForASecond(t *testing.T, g *game.Game) float64 {
	host, err := g.StartHost()
	must(t, err)
	pucks := g.Layout.Collections[0]
	w, read := host.Open(engine.Options{}), make(layout.Vector, pucks.Width())
	w.Create(0, pucks, "a", []float64{0, 0, 0, 0, 1, 0})
	for step := range int64(60) {
		w.Step(step+1, 1.0/60)
	}
	w.Read(0, read)
	must(t, errors.Join(host.Collect(), host.Close()))
	return read.Position().X
}

func TestNamedImportsFromRealPackages(t *testing.T) {
	t.Parallel()
	g, err := loadModule(t, `import { Vec2 } from 'planck';
import v, { Vec3 } from 'vec3';
import { addComponent, addEntity, createWorld, query } from 'bitecs';
import { createSoASerializer } from 'bitecs/serialization';
import { Schema, Encoder } from '@colyseus/schema';
import RAPIER, { Vector2 } from '@dimforge/rapier2d-compat';
import * as planck from 'planck';
await RAPIER.init();
const entities = createWorld(), Kart = {};
addComponent(entities, addEntity(entities), Kart);
throw new Error([new Vec2(3, 4).length(), planck.Vec2 === Vec2, new Vec3(2, 3, 6).norm(), v(1, 2, 3).z, query(entities, [Kart]).length,
  typeof createSoASerializer, typeof Schema, typeof Encoder, new RAPIER.World(new Vector2(0, -9)).gravity.y].join());`)
	must(t, err)
	host, err := g.StartHost()
	must(t, err)
	if err, want := host.Collect(), "5,true,7,3,1,function,function,function,-9"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPlainRapierIsRefusedWithTheWayOut(t *testing.T) {
	t.Parallel()
	_, err := loadModule(t, `import RAPIER from '@dimforge/rapier3d'; export const world = () => new RAPIER.World();`)
	if _, isFault := errors.AsType[*fault.Fault](err); err == nil || isFault || !strings.Contains(err.Error(), "import @dimforge/rapier3d-compat instead") {
		t.Errorf("got %#v", err)
	}
}

func TestTheDocumentedEmscriptenEngineIsShared(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/reference/typescript.md")
	must(t, err)
	example := regexp.MustCompile("(?s)### Setting up once.*?```ts(.*?)```").FindStringSubmatch(string(page))[1]
	rink, err := filepath.Abs("planck.ts")
	must(t, err)
	g, err := loadModule(t, example+"export * from '"+filepath.ToSlash(rink)+`';
if ((globalThis.first ??= Jolt) !== Jolt || new Jolt.Vec3(2, 3, 6).Length() !== 7) throw new Error('not one working engine');`)
	must(t, err)
	host, err := g.StartHost()
	must(t, err)
	for range 3 {
		host.Open(engine.Options{})
	}
	must(t, errors.Join(host.Collect(), host.Close()))
	if len(g.Notes) > 0 {
		t.Errorf("notes = %q", g.Notes)
	}
}

package check_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

var quick = check.Options{Quick: true}

func loadToy(t *testing.T, text string, definition world.Definition, overrides ...string) *game.Game {
	t.Helper()
	overrides = slices.DeleteFunc(overrides, func(o string) bool { return o == "" })
	scenario, err := scenarios.Parse("testdata/toys/scenario.yaml", []byte(text), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := load.Game(t.Context(), scenario, []world.Definition{definition})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func run(t *testing.T, g *game.Game, options check.Options) report.Check {
	t.Helper()
	result, err := check.Run(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantOne(t *testing.T, result report.Check, kinds ...string) report.Finding {
	t.Helper()
	if len(result.Findings) != 1 || !slices.Contains(kinds, result.Findings[0].Kind) {
		t.Fatalf("want one finding of %v, got %+v", kinds, result.Findings)
	}
	f := result.Findings[0]
	if t.Log(f.Message); f.Fix == "" {
		t.Error("no fix is given")
	}
	return f
}

func wantClean(t *testing.T, result report.Check) {
	t.Helper()
	if len(result.Findings) > 0 {
		t.Errorf("false alarm: %+v", result.Findings)
	}
}

func define(build func() *toy) world.Definition {
	return world.Definition{Name: "toy", New: func(world.Context) world.Stepper { return build() }}
}

var plain = define(func() *toy { return &toy{} })

// The quick subset is the harder test of finding a fault, and the full check of finding none.
func TestPlantedFaultsInGo(t *testing.T) {
	t.Parallel()
	for _, fault := range append([]plantedFault{contest}, plantedFaults...) {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			// The pauses between steps take no real time in a bubble.
			synctest.Test(t, func(t *testing.T) {
				f := wantOne(t, run(t, loadToy(t, toyScenario, fault.definition(false), fault.override), quick), fault.kinds...)
				if f.Step == nil || f.Kind != "crash" && (f.Body == "" || f.Field == "") {
					t.Errorf("the place is missing: %+v", f)
				}
				wantClean(t, run(t, loadToy(t, toyScenario, fault.definition(true)), check.Options{}))
			})
		})
	}
}

func TestMapOrderIsFoundEveryTime(t *testing.T) {
	t.Parallel()
	g := loadToy(t, toyScenario, contest.definition(false))
	found := 0
	for range 100 {
		if findings := run(t, g, quick).Findings; len(findings) == 1 && findings[0].Kind == "nondeterministic" {
			found++
		}
	}
	if found < 99 {
		t.Errorf("found in %d of 100 checks", found)
	}
}

func TestOutsideCountersOfAnyShapeAreSharedState(t *testing.T) {
	t.Parallel()
	for name, wind := range map[string]func(steps int) int{
		"growing":     func(steps int) int { return steps },
		"alternating": func(steps int) int { return steps % 7 },
		"rare":        func(steps int) int { return steps % 97 / 96 },
		"running out": func(steps int) int { return max(30-steps, 0) },
	} {
		steps := 0
		windy := define(func() *toy {
			return &toy{quirk: func(t *toy) {
				steps++
				t.walkers[0].vx += float64(wind(steps)) / 1000
			}}
		})
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { wantOne(t, run(t, loadToy(t, toyScenario, windy), quick), "shared-state") })
		})
	}
}

func TestFindingSaysWhere(t *testing.T) {
	// A jump at 8 units a second passes y = 1 in step 10, which the quirk sees in step 11.
	g := loadToy(t, toyScenario, define(func() *toy {
		return each(func(w *walker) {
			if w.id == "p3" && w.y > 1 {
				w.memo /= w.memo
			}
		})
	}), "behavior={move: 0.5, jump: 1}")
	f := wantOne(t, run(t, g, quick), "non-finite")
	if want := "memo of walkers/p3 became NaN at step 11 of the spread scene, with input move=0.5 jump=1"; f.Message != want {
		t.Errorf("got %q", f.Message)
	}
	if *f.Step != 11 || f.Body != "walkers/p3" || f.Field != "memo" || !f.Stops {
		t.Errorf("got %+v", f)
	}
}

func TestUnmappedChannelIsNamed(t *testing.T) {
	f := wantOne(t, run(t, loadToy(t, toyScenario, plain, "schema.walkers.body={x: x, y: y, vx: vx}"), quick), "hidden-state")
	if want := "Give walkers a field for vy, and map it under `body`."; f.Fix != want {
		t.Errorf("got %q", f.Fix)
	}
}

func TestHiddenStateThatCannotBeSeenGetsCandidates(t *testing.T) {
	for override, want := range map[string]string{
		"schema.walkers.state=[memo]": "These state fields never changed, so ReadState may not be filling them in: memo.",
		"schema.walkers.state=[]":     "Fields of walkers that are not under `state`: memo.",
	} {
		forgetful := define(func() *toy {
			steps := 0.0 // no one can look into a Go closure
			return &toy{quirk: func(t *toy) {
				steps++
				for _, w := range t.walkers {
					w.vx += steps
				}
			}}
		})
		if f := wantOne(t, run(t, loadToy(t, toyScenario, forgetful, override), quick), "hidden-state"); !strings.HasSuffix(f.Fix, "step. "+want) {
			t.Errorf("got %q", f.Fix)
		}
	}
}

func TestACrashOutsidePlayGetsNoAdviceAboutInputs(t *testing.T) {
	text := check.Text(check.FromFault(&fault.Fault{Kind: fault.Crash, Message: "it last printed:\nTraceback\nKeyError"}))
	if want := "crash: it last printed:\n    Traceback\n    KeyError"; text != want {
		t.Errorf("got %q", text)
	}
}

func TestEndlessLoopIsAHang(t *testing.T) {
	t.Parallel()
	var released atomic.Bool
	defer released.Store(true)
	g := loadToy(t, toyScenario, define(func() *toy {
		return each(func(*walker) {
			for !released.Load() { //nolint:staticcheck // the planted fault
			}
		})
	}))
	f := wantOne(t, run(t, g, check.Options{Patience: 500 * time.Millisecond}), "hang")
	if !strings.Contains(*f.Location, "check_test.go:") || !strings.Contains(f.Stack, "(*toy).Step") || strings.Contains(f.Stack, "engine") {
		t.Errorf("at %s, with the stack\n%s", *f.Location, f.Stack)
	}
}

func TestWarningsAnswerToEpsilonAndAllow(t *testing.T) {
	windy := plantedFaults[slices.IndexFunc(plantedFaults, func(p plantedFault) bool { return p.name == "server-wind" })].definition(false)
	wantClean(t, run(t, loadToy(t, toyScenario, windy, "prediction.epsilon=1"), quick))
	for allow, want := range map[string]bool{"server-only": true, "hidden-state": false} {
		f := wantOne(t, run(t, loadToy(t, toyScenario, windy, "check.allow=["+allow+"]"), quick), "server-only")
		if f.Allowed != want || f.Stops {
			t.Errorf("allowing %s: %+v", allow, f)
		}
	}
}

// toyHash is that of the plain toy. If it changes, so does every hash that a user has pinned.
const toyHash = "4b839bbe9bd1a4be"

func TestHashFollowsOnlyTheSimulation(t *testing.T) {
	t.Parallel()
	for override, same := range map[string]bool{
		"bots=1": true, "seed=9": true, "network=mobile": true, "prediction.epsilon=3": true,
		"server.tick_rate=30": false, "behavior.move=1": false, "schema.walkers.spawn.x=3": false,
	} {
		result := run(t, loadToy(t, toyScenario, plain, override, "check.hash="+toyHash), quick)
		if same {
			wantClean(t, result)
		} else if f := wantOne(t, result, "hash-changed"); !strings.Contains(f.Message, string(result.Hash)) {
			t.Errorf("%s: the new hash is not in %q", override, f.Message)
		}
	}
}

type bodiless struct{ toy }

func (*bodiless) CreateBody(string, string, world.Record) world.Body { return nil }

func TestPureWorldsOfOtherShapesAreClean(t *testing.T) {
	t.Parallel()
	const drifting = "fields: {x: f32, y: f32, vx: f32, vy: f32}, body: {x: x, y: y, vx: vx, vy: vy}, spawn: {y: 9, vx: {between: [-1, 1]}}"
	for name, shape := range map[string]struct {
		schema string
		world  world.Definition
	}{
		"no intents":          {"{a: {owned: true, " + drifting + "}}", plain},
		"no owned collection": {"{a: {count: 40, " + drifting + "}}", plain},
		"filled by the room":  {"{a: {" + drifting + "}}", plain},
		"plain rows":          {"{a: {count: 2, " + drifting + "}, scores: {owned: true, fields: {n: u8}, intents: [n]}}", plain},
		"only plain rows":     {"{scores: {owned: true, fields: {n: u8}}}", plain},
		"only state":          {"{a: {owned: true, fields: {other: u8}, state: [other]}}", plain},
		"no body is made":     {"{a: {owned: true, " + drifting + "}}", world.Definition{Name: "toy", New: func(world.Context) world.Stepper { return &bodiless{} }}},
		"no factory":          {"{a: {owned: true, " + drifting + "}}", world.Definition{Name: "toy"}},
		"skips the unmapped":  {"{a: {owned: true, fields: {y: f32, vy: f32}, body: {y: y, vy: vy}, spawn: {y: 9}}}", define(func() *toy { return &toy{skipsVX: true} })},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantClean(t, run(t, loadToy(t, "world: toy\nschema: "+shape.schema, shape.world), quick))
		})
	}
}

func TestScriptsPlayButLeaveTheHashAlone(t *testing.T) {
	scripted := define(func() *toy {
		return each(func(w *walker) {
			if w.move == 7 {
				w.vx += w.hidden
				w.hidden++
			}
		})
	})
	scripted.Behaviors = map[string]func() world.Behavior{"sprint": func() world.Behavior {
		return func(view *world.View, controls world.Controls) { controls.Set("move", float64(len(view.Others))) }
	}}
	result := run(t, loadToy(t, toyScenario, scripted, "behavior=sprint"), quick)
	if f := wantOne(t, result, "hidden-state"); !strings.Contains(f.Message, "scripted scene") {
		t.Error(f.Message)
	}
	if unscripted := run(t, loadToy(t, toyScenario, scripted, "behavior=null"), quick); unscripted.Hash != result.Hash {
		t.Errorf("the hash is %s with the script and %s without", result.Hash, unscripted.Hash)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Run(ctx, loadToy(t, toyScenario, plain), quick); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

package wasm

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

func checked(t *testing.T, scenario *scenarios.Scenario) report.Check {
	t.Helper()
	result, err := check.Run(t.Context(), resolve(t, scenario), check.Options{Quick: true})
	must(t, err)
	return result
}

func TestCheckNamesClocksAndRandomness(t *testing.T) {
	for name, want := range map[string][2]string{"CLOCK": {"clock", "clock_gettime"}, "RANDOM": {"random", "getentropy"}} {
		found := checked(t, planted(t, name)).Findings
		if len(found) != 1 || found[0].Kind != want[0] || !strings.Contains(found[0].Message, "reads "+want[1]+",") ||
			found[0].Location == nil || *found[0].Location != lineOf(t, name) {
			t.Errorf("%s gave %+v, want %v at %s", name, found, want, lineOf(t, name))
		}
	}
}

func TestCheckNamesHiddenStateFromDWARF(t *testing.T) {
	for name, want := range map[string][]string{
		"NONE": nil, "STATIC_TIMER": {"game.dash_timer"}, "POINTED_TIMER": {"gun.heat"}, "LISTED_TIMER": {"spares[].heat"}, "RAND": {"seed"},
	} {
		var got []string
		for _, f := range checked(t, planted(t, name, "check.allow=[order-sensitive]")).Findings {
			if !f.Allowed {
				got = append(got, f.Variable)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
}

func TestCheckNamesHiddenStateInClasses(t *testing.T) {
	module := built(t, "testdata/classes.cpp", "-std=c++20", "-fno-exceptions", "--driver-mode=g++")
	if found := checked(t, scenarioWith(t, module)).Findings; len(found) != 1 || found[0].Variable != "jumper.coyote" {
		t.Errorf("got %+v", found)
	}
}

func TestARestoreIsExactAfterMemoryHasGrown(t *testing.T) {
	// Each step allocates, and moves by the address that it got.
	s := openSlider(t, resolve(t, planted(t, "GROWS")), engine.Options{})
	_, err := s.slide(2)
	must(t, err)
	saver, bytes := engine.AsSaver(s.World), 0
	saver.Save(0, &bytes)
	want, err := s.slide(40)
	must(t, err)
	for range 3 {
		s.Remove(0)
		s.Create(1, s.collection, "p1", []float64{5, 0, -1})
		saver.Restore(0)
		if got, err := s.slide(40); err != nil || !slices.Equal(got, want) {
			t.Fatalf("after a restore it went to %v (%v), and before to %v", got, err, want)
		}
	}
	s.Write(0, s.collection.NewVector([]float64{0, 0, 1}))
	if got, _ := s.slide(40); slices.Equal(got, want) || bytes == 0 || bytes > 16*blockSize {
		t.Errorf("a write alone repeated it, or the save's %d bytes are not those of a few blocks", bytes)
	}
}

func TestAWorldThatCannotBearItsVariablesIsNoFault(t *testing.T) {
	s := openSlider(t, resolve(t, planted(t, "NONE")), engine.Options{Inspect: true})
	s.World.(engine.Inspector).SetVariables([]engine.Variable{{Slot: engine.NoBody, Path: "{world}.fault", Value: "2"}}) // DIVIDES
	if xs, err := s.slide(1); err != nil || !math.IsNaN(xs[0]) {
		t.Errorf("got %v, %v", xs, err)
	}
}

// bothWays runs a test on the toy as a module and as a program.
func bothWays(t *testing.T, scenario *scenarios.Scenario, test func(*testing.T, *game.Game)) {
	t.Run("wasm", func(t *testing.T) { test(t, resolve(t, scenario)) })
	t.Run("exec", func(t *testing.T) {
		scenario.World = scenarios.World{Exec: []string{testenv.CProgram(t, toySource, "-O0")}}
		test(t, resolve(t, scenario))
	})
}

func TestQueriesMetricsParamsAndSide(t *testing.T) {
	bothWays(t, planted(t, "COUNTS", `params.a={fault: 1}`, `params.b="\"fault\":2"`), func(t *testing.T, g *game.Game) {
		var got, want measure.Tally
		xs, err := openSlider(t, g, engine.Options{Side: world.Server, QueryCap: 3, Tally: &got}).slide(2)
		must(t, err)
		for range 2 {
			meter := measure.Meter{Cap: 3, Tally: &want}
			meter.Keep("near", 5)
			meter.Count("steps", 2)
			meter.Gauge("level", 7)
		}
		if xs[1] != 2*(3+10) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("it went to %v and counted %v, want %v", xs, got, want)
		}
		if xs, _ = openSlider(t, g, engine.Options{Side: world.Client}).slide(1); xs[0] != 5 {
			t.Errorf("an uncapped client went to %v", xs)
		}
	})
}

func TestAStepAddsAndRemovesRows(t *testing.T) {
	scenario := planted(t, "SHOOTS", "schema.shots={spawnable: true, fields: {vx: f32, x: f32}, body: {x: x, vx: vx}}", "schema.scores={fields: {x: f32}, body: {x: x}}")
	bothWays(t, scenario, func(t *testing.T, g *game.Game) {
		s, shots, scores := openSlider(t, g, engine.Options{}), g.Layout.Find("shots"), g.Layout.Find("scores")
		s.Create(3, shots, "s", []float64{0, 0})
		s.Create(2, scores, "bodiless", []float64{8})
		_, err := s.slide(3)
		must(t, err)
		var asked engine.Spawns
		score := make(layout.Vector, scores.Width())
		s.ReadSpawns(&asked)
		s.Read(2, score)
		must(t, s.host.Collect())
		if len(asked.Added) != 1 || asked.Added[0].By != 0 || asked.Added[0].Collection != shots {
			t.Fatalf("it asked for %+v", asked)
		}
		if diff := cmp.Diff([]any{[]float64{9, 6}, []int{3}, 8.0}, []any{asked.Added[0].Row, asked.Removed, score[layout.X]}); diff != "" {
			t.Error(diff)
		}
	})
}

func TestTheHeaderBuildsAsStrictCAndAsCPlusPlus(t *testing.T) {
	for _, flags := range [][]string{{"-std=c99", "-pedantic", "-x", "c"}, {"-std=c++11", "-x", "c++"}} {
		flags = append([]string{"-O0", "-Wextra", "-fsyntax-only", "-Wno-unused-command-line-argument", "-DSIMULATE_MAIN"}, flags...)
		testenv.CProgram(t, "simulate.h", flags...)
		testenv.Wasm(t, "simulate.h", flags...)
	}
}

package wasm

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

const examples = "../../../scenarios/c-world/"

// example is a scenario of the C examples, with its source built as WebAssembly.
func example(t *testing.T, file, source string, overrides ...string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Load(examples+file, overrides...)
	must(t, err)
	scenario.World = scenarios.World{Wasm: scenarioWith(t, built(t, examples+source)).Path("toy.wasm")}
	return scenario
}

func play(t *testing.T, scenario *scenarios.Scenario) *report.Report {
	t.Helper()
	rep, err := run.Virtual(t.Context(), resolve(t, scenario), run.Options{})
	must(t, err)
	if rep.Mispredictions == nil {
		t.Fatalf("the run ended as %s: %v", rep.Verdict, rep.Reasons)
	}
	return rep
}

func TestEachExampleHasOneStateHashBothWays(t *testing.T) {
	for file, source := range map[string]string{"scenario.yaml": "world.c", "pile.yaml": "pile.c"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			// With a hash to compare, even the quick check records its scenes whole.
			scenario := example(t, file, source, "check={hash: '0000000000000000', allow: [hidden-state]}")
			module := checked(t, scenario).Hash
			scenario.World = scenarios.World{Exec: []string{testenv.CProgram(t, examples+source)}}
			if program := checked(t, scenario).Hash; module == "" || module != program {
				t.Errorf("the module gives %q, and the program %q", module, program)
			}
		})
	}
}

func TestThePileRollsBackAlikeBothWays(t *testing.T) {
	t.Parallel()
	scenario := example(t, "pile.yaml", "pile.c", "bots=3", "duration=3s", "server.room_size=3", "prediction.rollback=world", "diagnosis=off")
	module := play(t, scenario)
	scenario.World = scenarios.World{Exec: []string{testenv.CProgram(t, examples+"pile.c")}}
	scenario.Check.Allow = append(scenario.Check.Allow, "hidden-state") // a program's variables cannot be told from its solver's
	program := play(t, scenario)
	if a, b := module.Mispredictions, program.Mispredictions; a.Count == 0 || a.Count != b.Count || *a.Distance.Max != *b.Distance.Max {
		t.Errorf("the module mispredicted %+v, and the program %+v", a, b)
	}
}

func TestAPlantedFaultIsNamedBeneathTheSolver(t *testing.T) {
	// named counts the mispredictions that are put down to the wind, and to the timer.
	named := func(t *testing.T, overrides ...string) (wind, timer, all int64) {
		t.Parallel()
		overrides = append(overrides, "duration=6s", "check.allow=[order-sensitive, hidden-state, server-only]")
		found := play(t, example(t, "pile.yaml", "pile.c", overrides...)).Mispredictions
		for _, culprit := range found.Culprits {
			if culprit.Variable == "dash_timer" {
				timer += culprit.Count
			}
		}
		t.Logf("of %d: %v, and %d from the timer", found.Count, found.Causes, timer)
		return found.Causes["server-only"], timer, found.Count
	}
	t.Run("clean", func(t *testing.T) {
		if wind, timer, all := named(t, "prediction.rebase=always"); wind != 0 || timer != 0 || all == 0 {
			t.Error("want only mispredictions from the solver's data")
		}
	})
	t.Run("wind", func(t *testing.T) {
		if wind, timer, all := named(t, "params.wind=3"); all < 100 || wind*10 < all*9 || timer != 0 {
			t.Error("want the wind named for 90%")
		}
	})
	t.Run("timer", func(t *testing.T) {
		if wind, timer, all := named(t, "params.unsynced_timer=1", "prediction.rebase=always"); wind != 0 || timer == 0 || timer*2 < all {
			t.Error("want the timer named for most")
		}
	})
}

func TestAllowingTheSolversDataDoesNotLetATimerPass(t *testing.T) {
	t.Parallel()
	for planted, want := range map[string][]string{"0": nil, "1": {"dash_timer"}} {
		var got []string
		for _, f := range checked(t, example(t, "pile.yaml", "pile.c", "params.unsynced_timer="+planted)).Findings {
			if !f.Allowed {
				got = append(got, f.Variable)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with unsynced_timer %s the check fails on %q, want %q", planted, got, want)
		}
	}
}

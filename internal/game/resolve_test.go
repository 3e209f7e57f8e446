package game

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

func toy(tuning world.Tuning) *world.Definition {
	return &world.Definition{
		Name: "toy", Tuning: tuning,
		New:       func(world.Context) world.Stepper { return nil },
		Behaviors: map[string]func() world.Behavior{"chase": nil},
		Schema: world.Schema{{
			Name: "players", Owned: true, Body: map[string]string{"x": "across"}, Intents: []string{"jump"}, State: []string{"fuel"},
			Fields: []world.Field{{Name: "across", Type: world.F32}, {Name: "jump", Type: world.U8}, {Name: "fuel", Type: world.U8}},
		}},
	}
}

func tryResolve(t *testing.T, definition *world.Definition, text string) (*Game, error) {
	t.Helper()
	s, err := scenarios.Parse("s.yaml", []byte("world: toy\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return Resolve(s, FromGo(definition, nil))
}

func resolve(t *testing.T, definition *world.Definition, text string) *Game {
	t.Helper()
	g, err := tryResolve(t, definition, text)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestTimestep(t *testing.T) {
	for _, c := range []struct {
		exported   float64
		text       string
		step, rate float64
	}{
		{0, "", 1.0 / 60, 60}, {0, "server: {tick_rate: 128}", 1.0 / 128, 128}, {1.0 / 49, "", 1.0 / 49, 49},
		{1.0 / 30, "server: {tick_rate: 30}", 1.0 / 30, 30}, {0.017, "", 0.017, 1 / 0.017},
	} {
		definition := toy(world.Tuning{Timestep: c.exported})
		g := resolve(t, definition, c.text)
		// A server resolves the scenario that the bots' side has resolved already.
		again, err := Resolve(g.Scenario, g.Source)
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range []*Game{g, again} {
			if float64(g.Timestep) != c.step || g.Cohorts[0].Tuning.Timestep != c.step || math.Abs(g.Scenario.Server.TickRate-c.rate) > 1e-13 {
				t.Errorf("%+v: got a step of %v at %v Hz", c, g.Timestep, g.Scenario.Server.TickRate)
			}
		}
	}
}

func TestTuning(t *testing.T) {
	exported := world.Tuning{Epsilon: world.Epsilon{"default": 0.25, "fuel": 3}, MaxPredictedBodies: 4, RenderLagTicks: 9}
	for _, c := range []struct {
		exported world.Tuning
		text     string
		change   func(*world.Tuning)
	}{
		{world.Tuning{}, "", func(*world.Tuning) {}},
		{world.Tuning{}, "server: {snapshot_every: 3}\nprediction: {timestep: 17ms}", func(w *world.Tuning) { w.RenderLagTicks, w.Timestep = 6, 0.017 }},
		{exported, "prediction: {epsilon: 0, render_lag_ticks: 0}", func(w *world.Tuning) {
			w.Epsilon["default"], w.MaxPredictedBodies, w.RenderLagTicks = 0, 4, 0
		}},
		{exported, "prediction: {epsilon: {x: 1}}", func(w *world.Tuning) {
			w.Epsilon, w.MaxPredictedBodies, w.RenderLagTicks = world.Epsilon{"default": 0.25, "fuel": 3, "x": 1}, 4, 9
		}},
	} {
		want := world.Tuning{
			Timestep: 1.0 / 60, Epsilon: world.Epsilon{"default": 0.01}, MaxPredictedBodies: 16,
			SmoothingHalfLife: 100 * time.Millisecond, SmoothingSnapUnits: 4, RenderLagTicks: 4,
		}
		c.change(&want)
		if diff := cmp.Diff(want, resolve(t, toy(c.exported), c.text).Cohorts[0].Tuning); diff != "" {
			t.Errorf("%s: %s", c.text, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	_, err := tryResolve(t, toy(world.Tuning{Timestep: 1.0 / 30}), `server: {tick_rate: 60}
behavior: {jmup: 1}
prediction: {epsilon: {feul: 1, x: 1, across: 1}}
cohorts:
  - {name: a, count: 1, behavior: chace}
  - {name: b, count: 1, behavior: ./b.ts}
  - {name: phones, count: 1}
thresholds: [cohorts.phone.bots > 0, cohorts.default.bots > 0]`)
	want := `s.yaml:2: server.tick_rate is 60, but the timestep of toy makes it 30; remove the key, or change the world
s.yaml:3: unknown intent "jmup"; did you mean "jump"?
s.yaml:4: unknown epsilon key "feul"; did you mean "fuel"?
s.yaml:6: unknown behavior "chace"; did you mean "chase"?
s.yaml:9: unknown cohort "phone"; did you mean "phones"?`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
	for want, definition := range map[string]*world.Definition{
		"s.yaml:1: bare brings no schema": {Name: "bare"},
		"give it in seconds":              toy(world.Tuning{Timestep: 16}),
		"a timestep of NaN":               toy(world.Tuning{Timestep: math.NaN()}),
	} {
		if _, err := tryResolve(t, definition, ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDeclaredParams(t *testing.T) {
	declared := toy(world.Tuning{})
	declared.Params = map[string]world.Range{"size": {Min: 2, Max: 9}}
	for params, want := range map[string]string{
		"{size: 2}": "<nil>", `{size: "9"}`: "<nil>", "{size: null}": "<nil>",
		"{sise: 2}":     `s.yaml:2: unknown param "sise"; did you mean "size"?`,
		"{size: 10}":    `s.yaml:2: params.size is "10"; use a number from 2 to 9`,
		"{size: large}": `s.yaml:2: params.size is "large"; use a number from 2 to 9`,
		"{size: nan}":   `s.yaml:2: params.size is "nan"; use a number from 2 to 9`,
	} {
		if _, err := tryResolve(t, declared, "params: "+params); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", params, err, want)
		}
	}
	resolve(t, toy(world.Tuning{}), "params: {anything: goes}")
}

func TestAQuotedNumberIsNotedForAnotherLanguage(t *testing.T) {
	for _, c := range []struct {
		world, params string
		notes         int
	}{{"w.ts", `{a: "40"}`, 1}, {"w.ts", `{a: 40, b: "007", c: "1.10", d: x}`, 0}, {"toy", `{a: "40"}`, 0}} {
		s, err := scenarios.Parse("s.yaml", []byte("world: "+c.world+"\nparams: "+c.params))
		if err != nil {
			t.Fatal(err)
		}
		if g, err := Resolve(s, FromGo(toy(world.Tuning{}), nil)); err != nil || len(g.Notes) != c.notes {
			t.Errorf("%+v: got %+v, %v", c, g, err)
		}
	}
}

func TestShrunkRunSkipsWithNotes(t *testing.T) {
	g := resolve(t, toy(world.Tuning{}), `bots: 2
duration: 5s
cohorts: [{name: rare, share: 5%}, {name: half, share: 50%}]
events: [{at: 5s, stall: 1s}, {at: 1s, blackout: 1s, cohort: rare}, {at: 3s, join: 1}, {at: 2s, wake: true}]`)
	wantEvents := []scenarios.Event{{At: 2 * time.Second, Wake: true}, {At: 3 * time.Second, Join: 1}}
	if !cmp.Equal(g.Scenario.Events, wantEvents) || len(g.Scenario.Cohorts) != 1 || len(g.Notes) != 3 {
		t.Errorf("got %v, %v, %q", g.Scenario.Events, g.Scenario.Cohorts, g.Notes)
	}
	grown, err := g.WithBots(100)
	if err != nil || grown.Cohorts[0].Bots != 5 || len(grown.Scenario.Events) != 3 || len(grown.Notes) != 1 {
		t.Errorf("grown: got %+v, %v", grown, err)
	}
}

func TestNotes(t *testing.T) {
	unpredicted := toy(world.Tuning{})
	unpredicted.New = nil
	if g := resolve(t, unpredicted, ""); g.Cohorts[0].Predict || len(g.Notes) != 1 {
		t.Errorf("no factory: got %+v", g)
	}
	for event, notes := range map[string]int{"stall: 900ms": 0, "stall: 1s": 1, "blackout: 2s": 1} {
		if g := resolve(t, toy(world.Tuning{}), "duration: 3s\nevents: [{at: 2s, "+event+"}]"); len(g.Notes) != notes {
			t.Errorf("%s: got %q", event, g.Notes)
		}
	}
	for leave, notes := range map[string]int{"3": 0, "4": 1} {
		if g := resolve(t, toy(world.Tuning{}), "bots: 2\nevents: [{at: 2s, leave: "+leave+"}, {at: 1s, join: 1}]"); len(g.Notes) != notes {
			t.Errorf("%s leave: got %q", leave, g.Notes)
		}
	}
	for pattern, notes := range map[string]int{"{choose: [0, 255]}": 0, "{choose: [-1, 1]}": 1, "{between: [0, 256]}": 1, "{seek: {x: 0}}": 1} {
		if g := resolve(t, toy(world.Tuning{}), "behavior: {jump: "+pattern+"}"); len(g.Notes) != notes {
			t.Errorf("%s: got %q", pattern, g.Notes)
		}
	}
}

func TestCohortSizes(t *testing.T) {
	for text, want := range map[string]string{
		"bots: 200\ncohorts: [{name: a, share: 30%}, {name: b, count: 7}]":   "a=60 b=7 default=133 ",
		"bots: 100\ncohorts: [{name: a, share: 29%}, {name: b, share: 71%}]": "a=29 b=71 ",
		"bots: 3\ncohorts: [{name: a, share: 50%}, {name: b, share: 50%}]":   "a=2 b=1 ",
		"bots: 10\ncohorts: [{name: a, count: 40}, {name: b, count: 10}]":    "a=8 b=2 ",
	} {
		var got string
		for _, c := range resolve(t, toy(world.Tuning{}), text).Cohorts {
			got += fmt.Sprintf("%s=%d ", c.Name, c.Bots)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEveryPrefixHoldsItsShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		bots, text := 1+random.IntN(300), ""
		for i := range random.IntN(5) {
			text += fmt.Sprintf("{name: c%d, share: %d%%},", i, random.IntN(26))
		}
		g := resolve(t, toy(world.Tuning{}), fmt.Sprintf("bots: %d\ncohorts: [%s]", bots, text))
		seen := make([]int, len(g.Cohorts))
		for bot := range bots {
			seen[g.CohortOf(bot)]++
			for i, c := range g.Cohorts {
				off := float64(seen[i]) - float64(c.Bots*(bot+1))/float64(bots)
				if math.Abs(off) > 1.5 || bot == bots-1 && off != 0 {
					t.Fatalf("%s: %s is off by %v in the first %d of %d bots", text, c.Name, off, bot+1, bots)
				}
			}
		}
	}
}

func TestPanicInRulesFactoryIsAFault(t *testing.T) {
	definition := toy(world.Tuning{})
	definition.Rules = func(world.Context) world.Rules { panic("no level") }
	_, err := FromGo(definition, nil).NewRules(nil, nil, world.Context{})
	if fault, ok := errors.AsType[*fault.Fault](err); !ok || !strings.Contains(fault.Location, "resolve_test.go") {
		t.Errorf("got %v", err)
	}
}

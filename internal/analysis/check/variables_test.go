package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/testkit/cases"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// named writes what each finding points at.
func named(result report.Check) string {
	var all []string
	for _, f := range result.Findings {
		words := []string{f.Kind, f.Variable, f.Hook}
		if f.Variable == "" && f.Kind != "hidden-state" {
			words = append(words, "field", f.Field)
		}
		if f.Value != nil {
			words = append(words, f.Body, fmt.Sprint(*f.Value), f.Type)
		}
		if strings.Contains(f.Fix, "the type degrees") {
			words = append(words, "degrees")
		}
		if f.Allowed {
			words = append(words, "allowed")
		}
		all = append(all, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(all, "; ")
}

func TestSmallGamesGetTheirAnswers(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"cooldown-in-update": "per-frame update field cooldown",
		"frame-time":         "per-frame frameTime update",
		"empty-gun":          "hidden-state ammo",
		"flag-overflow":      "overflow field flags players/p0 131072 u16",
		"wide-box":           "overflow field half boxes/0 300 u8",
		"yaw-range":          "server-only field yaw degrees",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for mended, want := range map[bool]string{false: want, true: ""} {
				scenario, err := scenarios.Load(cases.Write(t, name, mended))
				if err != nil {
					t.Fatal(err)
				}
				g, err := load.Game(t.Context(), scenario, nil)
				if err != nil {
					t.Fatal(err)
				}
				if got := named(run(t, g, quick)); got != want {
					t.Errorf("mended %t: got %q, want %q", mended, got, want)
				}
			}
		})
	}
}

func TestAllowingOneVariableLetsNoOtherThrough(t *testing.T) {
	t.Parallel()
	// The cache matters at every step, the timer seldom, and move and jump never.
	world := func(withTimer bool) world.Definition {
		return define(func() *toy {
			return each(func(w *walker) {
				w.kept = (w.kept - w.vx) / 2
				w.vx += w.kept / 2
				if w.hidden++; withTimer && int(w.hidden)%200 == 0 {
					w.vx += 5
				}
			})
		})
	}
	for _, test := range []struct {
		timer       bool
		allow, want string
	}{
		{false, "hidden-state:kept", "hidden-state kept allowed"},
		{false, "hidden-state:kep", "hidden-state kept"},
		{true, "hidden-state:kept", "hidden-state kept allowed; hidden-state hidden"},
		{true, `"Hidden-State: kept", hidden-state:hidden`, "hidden-state kept allowed"},
		{true, "hidden-state", "hidden-state allowed"},
	} {
		if got := named(run(t, loadToy(t, toyScenario, world(test.timer), "check.allow=["+test.allow+"]"), quick)); got != test.want {
			t.Errorf("allowing %s: got %q, want %q", test.allow, got, test.want)
		}
	}
}

// framed is a toy with a once-per-frame hook.
type framed struct {
	*toy
	elapsed, drawn float64
}

func (f *framed) Update(dt float64) { f.elapsed, f.drawn = f.elapsed+dt, f.drawn+1 }

func TestAClockInUpdateIsPerFrameAndNotHiddenStateToo(t *testing.T) {
	t.Parallel()
	for wind, want := range map[float64]string{0: "", 30: "per-frame elapsed update"} {
		windy := world.Definition{Name: "toy", New: func(world.Context) world.Stepper {
			f := &framed{}
			f.toy = each(func(w *walker) { w.vx += wind * f.elapsed })
			return f
		}}
		if got := named(run(t, loadToy(t, toyScenario, windy), quick)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOverflowIsOnlyWhatTheTypeClamps(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		memo           float64
		override, want string
	}{
		{255.4, "", ""},
		{-0.5, "", ""},
		{255.5, "", "overflow field memo walkers/p0 255.5 u8"},
		{-1, "check.allow=[overflow:memo]", "overflow field memo walkers/p0 -1 u8 allowed"},
		{-1, "check.allow=[overflow:x]", "overflow field memo walkers/p0 -1 u8"},
		{0, "schema.walkers.spawn.memo=300", "overflow field memo walkers 300 u8"},
	} {
		holding := define(func() *toy { return each(func(w *walker) { w.memo = test.memo }) })
		if got := named(run(t, loadToy(t, toyScenario, holding, "schema.walkers.fields.memo=u8", test.override), quick)); got != test.want {
			t.Errorf("%v: got %q, want %q", test.memo, got, test.want)
		}
	}
}

func TestAScenarioCanAllowEveryWarning(t *testing.T) {
	g := loadToy(t, toyScenario, plain, "check.allow=["+strings.Join(check.Warnings(), ",")+"]")
	if !slices.Equal(g.Scenario.Check.Allow, check.Warnings()) {
		t.Errorf("got %v", g.Scenario.Check.Allow)
	}
	for entry, want := range map[string]string{"per-frame:x": "write per-frame alone", `"hidden-state:"`: "needs a name", "overflw:x": `"overflow"`} {
		if _, err := scenarios.Parse("s.yaml", []byte(toyScenario), "check.allow=["+entry+"]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", entry, err)
		}
	}
}

package compare_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"simulate.example/simulate/internal/command/compare"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

var pairs = flag.Int("pairs", 2, "how many seeded pairs of virtual runs to compare")

// gusts is the runner with mispredictions that cluster both ways: a gust shoves
// several players at once, and some players are far likelier to be caught.
func gusts() world.Definition {
	game := runner.World()
	game.Name, game.Params = "gusts", nil
	game.Rules = func(context world.Context) world.Rules {
		exposure := context.Number("exposure", 1)
		return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
			if room.Random() > 0.3 {
				return
			}
			strength := room.Random()
			for i, row := range room.Rows("runners") {
				if room.Random() < exposure*strength*0.04*float64(2+i%4) {
					row.Set("x", row.Get("x")+0.5+room.Random())
				}
			}
		}}
	}
	return game
}

const gustsScenario = `
world: gusts
bots: 24
ramp: 0s
warmup: 1s
duration: 15s
network: {rtt: 40ms, jitter: 10ms, loss: 1%}
diagnosis: off
`

func play(t *testing.T, checked *report.Check, seed int, overrides ...string) *report.Report {
	t.Helper()
	scenario, err := scenarios.Parse("gusts.yaml", []byte(gustsScenario), slices.Concat(overrides, []string{fmt.Sprint("seed=", seed)})...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := load.Game(t.Context(), scenario, []world.Definition{gusts()})
	if err != nil {
		t.Fatal(err)
	}
	rep, err := run.Virtual(t.Context(), g, run.Options{Workers: 1, Checked: checked})
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestCalibration(t *testing.T) {
	var falseAlarms, caught int
	var baseRates, doubledRates float64
	for pair := range *pairs {
		base := play(t, nil, 3*pair+1)
		same, doubled := play(t, base.Check, 3*pair+2), play(t, base.Check, 3*pair+3, "params.exposure=2")
		baseRates, doubledRates = baseRates+*base.Mispredictions.Rate, doubledRates+*doubled.Mispredictions.Rate
		if result := compare.Runs([]*report.Report{base}, []*report.Report{same}, compare.DefaultTolerance); result.Verdict != report.Pass {
			falseAlarms++
			t.Log(result.Reasons)
		}
		result := compare.Runs([]*report.Report{base}, []*report.Report{doubled}, compare.DefaultTolerance)
		if slices.ContainsFunc(result.Figures, func(c compare.Change) bool { return c.Path == "mispredictions.rate" && c.Outcome == compare.Regressed }) {
			caught++
		}
	}
	factor := doubledRates / baseRates
	t.Logf("of %d pairs: %d false alarms; a rate %.2f times as high was caught in %d", *pairs, falseAlarms, factor, caught)
	if math.Abs(factor-2) > 0.5/math.Sqrt(float64(*pairs)) {
		t.Error("the planted change does not double the rate")
	}
	if falseAlarms*100 > 2**pairs || caught*100 < 95**pairs {
		t.Error("want at most 2% false alarms, and at least 95% caught")
	}
}

package arena_test

import (
	"fmt"
	"strings"
	"testing"

	"simulate.example/simulate"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/arena"
)

// unculled is the arena's stepper without its ProxyRange.
type unculled interface {
	world.Stepper
	world.IntentApplier
	world.StateKeeper
	world.KinematicSetter
}

type shortSighted struct{ unculled }

func (shortSighted) ProxyRange() float64 { return 0.1 }

func playCrowd(t *testing.T, proxies string, wrap func(unculled) world.Stepper) (*report.Report, error) {
	t.Helper()
	scenario, err := scenarios.Load("arena", "world=crowd", "bots=12", "duration=2s", "params.size=10", "prediction.proxies="+proxies)
	if err != nil {
		t.Fatal(err)
	}
	crowd := arena.World()
	crowd.Name, crowd.New = "crowd", func(c world.Context) world.Stepper { return wrap(arena.World().New(c).(unculled)) }
	return simulate.Run(t.Context(), scenario, crowd)
}

func TestCullingProxiesChangesNoResult(t *testing.T) {
	for _, proxies := range []string{"latest", "interpolated", "extrapolated"} {
		var results [2]string
		for i, wrap := range []func(unculled) world.Stepper{
			func(s unculled) world.Stepper { return s },
			func(s unculled) world.Stepper { return struct{ unculled }{s} },
		} {
			got, err := playCrowd(t, proxies, wrap)
			if err != nil || got.Mispredictions.Causes["other-body"] == 0 {
				t.Fatalf("%s: no contact was mispredicted; error %v", proxies, err)
			}
			results[i] = fmt.Sprint(got.Digest, got.Mispredictions.Causes)
		}
		if results[0] != results[1] {
			t.Errorf("%s: %s with culling, and %s without", proxies, results[0], results[1])
		}
	}
}

func TestARangeThatIsTooShortEndsTheRun(t *testing.T) {
	got, err := playCrowd(t, "latest", func(s unculled) world.Stepper { return shortSighted{s} })
	if err != nil {
		t.Fatal(err)
	}
	if got.Verdict != "world-fault" || !strings.Contains(fmt.Sprint(got.Reasons), "beyond the world's ProxyRange") {
		t.Errorf("%s: %v", got.Verdict, got.Reasons)
	}
}

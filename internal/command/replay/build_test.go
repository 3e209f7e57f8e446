package replay

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
)

func TestADifferenceSaysWhatIsKnownOfTheBuild(t *testing.T) {
	t.Parallel()
	file := toys.Record(t, toys.Toy{}.Game(t), run.Options{})
	today := toys.Toy{Also: func(_ int, cart *toys.Cart) { cart.Z++ }}.Game(t)
	if recorded := toys.Open(t, file).Runtime; recorded != today.Runtime {
		t.Fatalf("the recording's runtime is %q", recorded)
	}
	today.Build, today.Runtime, today.Scenario.World.Module = "b1", "node v24.0.0", "./world.ts"
	for want, recorded := range map[string]struct{ build, runtime string }{
		"The world's code has not changed":                        {"b1", "node v24.0.0"},
		"The build was b0, and is b1 today":                       {"b0", "node v24.0.0"},
		"The runtime was node v22.0.0, and is node v24.0.0 today": {"b0", "node v22.0.0"},
		"cannot tell whether the world's code has changed":        {"b0", ""},
	} {
		r := toys.Open(t, file)
		r.Build, r.Runtime = recorded.build, recorded.runtime
		result, err := Run(t.Context(), today, r)
		toys.Must(t, err)
		if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], want) {
			t.Errorf("notes = %q, want %q", result.Notes, want)
		}
	}
}

package bots_test

import (
	"slices"
	"testing"
)

// The slider's step is 20 ms, so these are the steps of a whole cycle of turns.
func TestAFrameRunsTheStepsThatAreDue(t *testing.T) {
	for rate, cycle := range map[string][]int{"144": {1}, "50": {1}, "40": {0, 1, 1, 1, 2}, "25": {0, 2}, "10": {0, 0, 0, 0, 5}} {
		for _, model := range []string{"step", "queue"} {
			var o outsider
			o.play(t, 100, "server.inputs="+model, "prediction.frame_rate="+rate)
			for steps := range slices.Chunk(o.steps[50:], len(cycle)) {
				if got := slices.Sorted(slices.Values(steps)); !slices.Equal(got, cycle) {
					t.Fatalf("%s frames a second, by %s: the turns ran %v steps", rate, model, o.steps[50:])
				}
			}
		}
	}
}

func TestInputIsSampledOnceInAFrame(t *testing.T) {
	changes := func(settings ...string) (count int) {
		var o outsider
		o.play(t, 110, append(settings, "server.inputs=queue", "behavior.steer={between: [1, 1000], every: 20ms}")...)
		return len(slices.Compact(o.steers[len(o.steers)-100:]))
	}
	if each, fast, slow := changes(), changes("prediction.frame_rate=144"), changes("prediction.frame_rate=10"); each != 100 || fast != 100 || slow != 20 {
		t.Errorf("100 steps had %d different inputs, %d at 144 frames a second and %d at 10", each, fast, slow)
	}
}

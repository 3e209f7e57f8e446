package run

import "testing"

func TestASlotThatSkippedATurnDoesNotHoldUpTheOthers(t *testing.T) {
	var w liveWorker
	w.slots[0].turn = 1
	for i := range 2*phases - 1 {
		phase := w.nextPhase()
		if want := (i + 1) % phases; phase != want {
			t.Fatalf("turn %d went to slot %d, not %d", i, phase, want)
		}
		w.slots[phase].turn++
	}
}

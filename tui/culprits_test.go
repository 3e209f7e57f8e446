package tui

import (
	"fmt"
	"strings"
	"testing"

	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/internal/testkit/viewtest"
)

func TestCulpritsShowWhileTheRunGoesOn(t *testing.T) {
	r := viewtest.Run("", 20)
	wantShown(t, showing(r, 80, 24, "").View(), "5 Culprits", "other-body (900) crates/7 was a stale proxy")
	wantShown(t, showing(r, 80, 24, "5").View(), "other-body (900) design: predict the bodies", "crates/7 was a stale proxy")
	wantShown(t, showing(viewtest.Bug(""), 80, 24, "").View(), "hidden-state (120) world.ts:12: a step reads")
	r.Validity.Starved = true
	if screen := showing(r, 80, 24, "5").View(); strings.Contains(screen, "crates/7") || !strings.Contains(screen, "Not ranked") {
		t.Errorf("starved bots have culprits:\n%s", screen)
	}
}

func TestASolversDataIsNotToBeAddedToTheSchema(t *testing.T) {
	for variable, advice := range map[string]string{"solver": "prediction.rollback", "cooldown": "to the schema"} {
		r := viewtest.Bug("")
		for i, c := range r.Mispredictions.Culprits {
			if c.Cause == "hidden-state" {
				r.Mispredictions.Culprits[i].Variable = variable
			}
		}
		var summary strings.Builder
		if err := r.WriteText(&summary); err != nil {
			t.Fatal(err)
		}
		wantShown(t, showing(r, 200, 40, "5").View(), advice)
		wantShown(t, summary.String(), advice)
		wantShown(t, fmt.Sprint(view.Findings(r)), advice)
	}
}

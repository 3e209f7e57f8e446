package tui

import (
	"strings"
	"testing"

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

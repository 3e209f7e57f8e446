package diagnose

import (
	"testing"

	"simulate.example/simulate/internal/game/engine"
)

func TestAVariableIsNamedOnceHoweverManyBodiesHoldIt(t *testing.T) {
	if got := namesOf([]engine.Change{{Name: "ammo"}, {Name: "heat"}, {Name: "ammo"}}); got != "ammo and heat" {
		t.Errorf("got %q", got)
	}
}

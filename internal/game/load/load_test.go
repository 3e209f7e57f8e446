package load

import (
	"fmt"
	"testing"

	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

func TestBuiltinScenariosResolveCleanly(t *testing.T) {
	for _, name := range scenarios.Builtins() {
		s, err := scenarios.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		if g, err := Game(t.Context(), s, nil); err != nil || len(g.Notes) > 0 {
			t.Errorf("%s: got %+v, %v", name, g, err)
		}
	}
}

func TestGoWorldsByName(t *testing.T) {
	own := runner.World()
	own.New = nil
	s, _ := scenarios.Parse("s.yaml", []byte("world: Runner"))
	if g, err := Game(t.Context(), s, []world.Definition{own}); err != nil || g.Predicts {
		t.Errorf("a user's world does not come first: %v", err)
	}
	s, _ = scenarios.Parse("s.yaml", []byte("\nworld: areena"))
	if _, err := Game(t.Context(), s, nil); fmt.Sprint(err) != `s.yaml:2: unknown world "areena"; did you mean "arena"?` {
		t.Errorf("got %v", err)
	}
}

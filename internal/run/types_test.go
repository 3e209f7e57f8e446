package run

import (
	"math"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// playRetyped plays a toy in which one of a skater's fields has another type.
func playRetyped(t *testing.T, rink toy, name string, kind world.Type, overrides ...string) *report.Report {
	t.Helper()
	definition := rink.definition()
	for i, field := range definition.Schema[0].Fields {
		if field.Name == name {
			definition.Schema[0].Fields[i].Type = kind
		}
	}
	scenario, err := scenarios.Parse("toy.yaml", []byte(toyScenario), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.FromGo(&definition, nil))
	if err != nil {
		t.Fatal(err)
	}
	rep, err := Virtual(t.Context(), g, Options{Checked: &report.Check{}})
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestEachTypeMispredictsOnlyWhatItCanTellApart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind                 world.Type
		client, alike, other float64
	}{
		{world.Bool, 1, 1, 0},
		{world.Names("walk", "swim", "fly"), 1, 1, 2},
		{world.Scaled(world.I16, 0.01), 1.234, 1.226, 1.236},
		{world.Degrees, -90, 270, 271},
		{world.Degrees, 359.999, 0.001, 0.1},
		{world.Radians, -math.Pi, 3 * math.Pi, 0},
	} {
		against := func(server float64) *report.Report {
			return playRetyped(t, toy{afterBirth: func(side world.Side, body *skater) {
				if body.fuel = c.client; side == world.Server {
					body.fuel = server
				}
			}}, "fuel", c.kind)
		}
		if rep := against(c.alike); rep.Mispredictions.Count != 0 || rep.Mispredictions.Judged == 0 {
			t.Errorf("%s, %v against %v: %s", c.kind, c.client, c.alike, describe(rep))
		}
		rep := against(c.other)
		if m := rep.Mispredictions; m.Count == 0 || m.Count != m.Judged || m.Causes["server-only"] == 0 || m.Causes["server-only"]+m.Causes["unexamined"] != m.Count {
			t.Errorf("%s, %v against %v: %s", c.kind, c.client, c.other, describe(rep))
		}
	}
}

func TestAPositionThatIsAnAngleErrsAndJumpsTheShortWayRound(t *testing.T) {
	t.Parallel()
	for by, want := range map[float64]int64{360: 0, 359: toyBots} {
		rep := playRetyped(t, toy{rules: eachSkater(once, shove(by))}, "x", world.Degrees, "behavior.steer=0")
		m := rep.Mispredictions
		if m.Count != want || m.Causes["server-write"] != want || want > 0 && (!near(m.Distance.Max, 1) || !near(m.Jump.Max, 1)) {
			t.Errorf("turned by %v: %s", by, describe(rep))
		}
	}
}

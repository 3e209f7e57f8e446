package replay

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
)

func TestADifferenceInAListIsToldByName(t *testing.T) {
	t.Parallel()
	schema := func(names string) []string {
		return []string{"schema.carts.state=[count]", "schema.carts.fields={x: f32, z: f32, vx: f32, steer: i8, count: [" + names + "]}"}
	}
	// Each toy holds the count at one place in its list, and moves it to another from step 100.
	toy := func(early, late float64) toys.Toy {
		return toys.Toy{Also: func(steps int, cart *toys.Cart) {
			if cart.Count = early; steps >= 100 {
				cart.Count = late
			}
		}}
	}
	file := toys.Record(t, toy(0, 1).Game(t, schema("walk, swim, fly")...), run.Options{})
	for names, today := range map[string]toys.Toy{"walk, swim, fly": toy(0, 2), "walk, fly, swim": toy(0, 1)} {
		var text strings.Builder
		toys.Must(t, replay(t, today.Game(t, schema(names)...), file).WriteText(&text))
		if !strings.Contains(text.String(), "recorded  swim\n  today     fly\n") {
			t.Errorf("with %s:\n%s", names, &text)
		}
	}
}

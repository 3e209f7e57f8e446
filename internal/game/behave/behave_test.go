package behave

import (
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

func driver(bot int, kind world.Type, pattern scenarios.Pattern) *Driver {
	schema := &layout.Schema{Input: []world.Field{{Name: "act", Type: kind}}}
	behavior := scenarios.Behavior{Intents: map[string]scenarios.Pattern{"act": pattern}}
	return New(schema, behavior, 1.0/60, rng.New(1, bot, "behavior"))
}

func play(d *Driver, steps int) []float64 {
	values := make([]float64, steps)
	for i := range values {
		d.Next(world.Vec3{}, values[i:i+1])
	}
	return values
}

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func TestPressKeepsItsDutyOutOfPhase(t *testing.T) {
	var starts []float64
	for bot := range 40 {
		values := play(driver(bot, world.U8, scenarios.Pattern{Press: 100 * time.Millisecond, Every: time.Second}), 600)
		var pressed float64
		for _, value := range values {
			pressed += value
		}
		if pressed != 60 {
			t.Fatalf("bot %d pressed for %v of 600 steps, want 60", bot, pressed)
		}
		starts = append(starts, float64(slices.Index(values, 1)))
	}
	if phases := len(distinct(starts)); phases < 20 {
		t.Errorf("40 bots pressed in only %d phases", phases)
	}
}

func TestBetweenChangesOncePerPeriod(t *testing.T) {
	values := play(driver(0, world.F32, scenarios.Pattern{Between: &world.Range{Min: 2, Max: 3}, Every: 400 * time.Millisecond}), 241)
	if held := len(slices.Compact(slices.Clone(values))); held != 11 {
		t.Errorf("held %d values, want 11", held)
	}
	for _, value := range values {
		if value < 2 || value > 3 || value != float64(float32(value)) {
			t.Fatalf("%v is not an f32 between 2 and 3", value)
		}
	}
}

func TestValuesSuitTheirType(t *testing.T) {
	for kind, want := range map[world.Type][]float64{world.U8: {0, 1, 2, 3}, world.I16: {-1, 0, 1}} {
		if got := distinct(play(driver(0, kind, scenarios.Pattern{}), 3000)); !slices.Equal(got, want) {
			t.Errorf("%s took %v, want %v", kind, got, want)
		}
	}
	floats := distinct(play(driver(0, world.F32, scenarios.Pattern{}), 3000))
	if len(floats) < 20 || floats[0] != -1 || floats[len(floats)-1] != 1 || !slices.Contains(floats, 0) {
		t.Errorf("f32 took %v", floats)
	}
	if got := distinct(play(driver(0, world.U8, scenarios.Pattern{Choose: []float64{300}}), 100)); !slices.Equal(got, []float64{255}) {
		t.Errorf("a constant of 300 in a u8 gave %v", got)
	}
}

func TestSeekIsTheWayLeftToGo(t *testing.T) {
	d := driver(0, world.F64, scenarios.Pattern{Seek: &scenarios.Seek{Axis: "z", Target: 5}})
	input := []float64{0}
	for z, want := range map[float64]float64{-9: 1, 4.75: 0.25, 5: 0, 40: -1} {
		if d.Next(world.Vec3{X: 100, Z: z}, input); input[0] != want {
			t.Errorf("at %v: got %v, want %v", z, input[0], want)
		}
	}
}

func TestNextDoesNotAllocate(t *testing.T) {
	d, input := driver(0, world.F32, scenarios.Pattern{}), []float64{0}
	if allocations := testing.AllocsPerRun(500, func() { d.Next(world.Vec3{}, input) }); allocations != 0 {
		t.Errorf("%v allocations a step", allocations)
	}
}

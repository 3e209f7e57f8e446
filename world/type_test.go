package world_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"simulate.example/simulate/world"
)

func ExampleScaled() {
	centimetres := world.Scaled(world.I16, 0.01)
	fmt.Println(centimetres, centimetres.Round(1.2345), centimetres.Round(500))
	// Output: i16*0.01 1.23 327.67
}

func TestATypeIsReadFromEachOfItsJSONForms(t *testing.T) {
	var got []world.Type
	err := json.Unmarshal([]byte(`["degrees", "i16*0.01", {"type": "i16", "scale": 1e-2}, {"type": "u8"}, ["walk", "swim"]]`), &got)
	if want := []world.Type{world.Degrees, "i16*0.01", "i16*0.01", world.U8, "[walk, swim]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{`{"type": "i16", "scal": 0.01}`, `[1, 2]`, `8`} {
		if json.Unmarshal([]byte(text), new(world.Type)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

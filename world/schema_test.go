package world_test

import (
	"math"
	"testing"

	"simulate.example/simulate/world"
)

func TestRound(t *testing.T) {
	for _, test := range []struct {
		kind        world.Type
		value, want float64
	}{
		{world.U8, 2.5, 3}, {world.U8, 0.49999999999999994, 0}, {world.U8, -1, 0}, {world.U8, 255.5, 255},
		{world.I8, -2.5, -2}, {world.I8, -0.4, 0}, {world.I8, math.Copysign(0, -1), 0}, {world.I8, -200, -128},
		{world.U16, 1e6, 65535}, {world.I16, 1e6, 32767},
		{world.U32, math.Inf(1), 1<<32 - 1}, {world.I32, math.Inf(-1), -1 << 31},
		{world.F32, 100000.01, 100000.0078125}, {world.F64, 0.1, 0.1},
	} {
		if got := test.kind.Round(test.value); math.Float64bits(got) != math.Float64bits(test.want) {
			t.Errorf("%s of %v is %v, want %v", test.kind, test.value, got, test.want)
		}
		if got := test.kind.Round(math.NaN()); !math.IsNaN(got) {
			t.Errorf("%s hides NaN as %v", test.kind, got)
		}
	}
}

func TestTheHashCoversWhatBothEndsMustAgreeOn(t *testing.T) {
	hash := func(change func(*world.Collection)) string {
		c := world.Collection{Name: "cars", Fields: []world.Field{{Name: "x", Type: world.F32}}}
		change(&c)
		return world.Schema{c}.Hash()
	}
	plain := hash(func(*world.Collection) {})
	for name, change := range map[string]func(*world.Collection){
		"name":    func(c *world.Collection) { c.Name = "vans" },
		"owned":   func(c *world.Collection) { c.Owned = true },
		"type":    func(c *world.Collection) { c.Fields[0].Type = world.F64 },
		"body":    func(c *world.Collection) { c.Body = map[string]string{"x": "x"} },
		"intents": func(c *world.Collection) { c.Intents = []string{"x"} },
		"state":   func(c *world.Collection) { c.State = []string{"x"} },
	} {
		if hash(change) == plain {
			t.Errorf("it misses a change of %s", name)
		}
	}
	if hash(func(c *world.Collection) { c.Count, c.Predicted, c.Spawn = 3, true, map[string]world.Range{"x": {}} }) != plain {
		t.Error("it covers what only one end needs")
	}
}

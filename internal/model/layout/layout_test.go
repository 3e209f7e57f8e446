package layout_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// The fields of cars.
const (
	east = iota
	north
	speed
	turnY
	turnW
	fuel
	steer
)

func cars() world.Collection {
	return world.Collection{
		Name: "cars", Owned: true,
		Fields: []world.Field{
			{Name: "east", Type: world.F32}, {Name: "north", Type: world.F64}, {Name: "speed", Type: world.F64},
			{Name: "turn_y", Type: world.F64}, {Name: "turn_w", Type: world.F64},
			{Name: "fuel", Type: world.U8}, {Name: "steer", Type: world.I8},
		},
		Body:    map[string]string{"x": "east", "z": "north", "vx": "speed", "qy": "turn_y", "qw": "turn_w"},
		State:   []string{"fuel"},
		Intents: []string{"steer"},
		Spawn:   map[string]world.Range{"north": {Min: 10, Max: 20}, "fuel": {Min: 300, Max: 300}},
	}
}

func compile(t *testing.T, source ...world.Collection) *layout.Schema {
	t.Helper()
	schema, err := layout.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestCompileFindsEachMistake(t *testing.T) {
	for want, spoil := range map[string]func(*world.Collection){
		"schema.cars.fields: has 0 fields":            func(c *world.Collection) { c.Fields = nil },
		"schema.cars.fields: has 70 fields":           func(c *world.Collection) { c.Fields = slices.Repeat(c.Fields, 10) },
		`schema.cars.fields.east: unknown type "int"`: func(c *world.Collection) { c.Fields[east].Type = "int" },
		"schema.cars.fields.east: is declared twice":  func(c *world.Collection) { c.Fields = append(c.Fields, c.Fields[east]) },
		"schema.cars.body.yaw: is not a pose channel": func(c *world.Collection) { c.Body["yaw"] = "steer" },
		`schema.cars.body.y: "up" is not a field`:     func(c *world.Collection) { c.Body["y"] = "up" },
		`schema.cars.state: "oil" is not a field`:     func(c *world.Collection) { c.State = []string{"oil"} },
		`field "fuel" is already used in state`:       func(c *world.Collection) { c.Intents = []string{"fuel"} },
		"schema.cars.spawn.oil: is not a field":       func(c *world.Collection) { c.Spawn["oil"] = world.Range{} },
	} {
		c := cars()
		spoil(&c)
		_, err := layout.Compile(world.Schema{c})
		if problems := layout.Problems(err); len(problems) != 1 || !strings.Contains(problems[0].Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for want, schema := range map[int]world.Schema{1: nil, 2: {cars(), cars(), cars()}} {
		if _, err := layout.Compile(schema); len(layout.Problems(err)) != want {
			t.Errorf("got %v, want %d problems", err, want)
		}
	}
}

func TestAnInputCoversEachOwnedCollectionInTurn(t *testing.T) {
	traffic, trailers := cars(), cars()
	traffic.Name, traffic.Owned, trailers.Name = "traffic", false, "trailers"
	schema := compile(t, cars(), traffic, trailers)
	row := make([]float64, len(trailers.Fields))
	schema.Find("trailers").Steer([]float64{1, -1}, row)
	if len(schema.Input) != 2 || row[steer] != -1 {
		t.Errorf("input %v steered %v", schema.Input, row)
	}
}

func TestRowsAndVectors(t *testing.T) {
	c := compile(t, cars()).Collections[0]
	row := c.NewRow(nil)
	if want := []float64{north: 15, turnW: 1, fuel: 255, steer: 0}; !slices.Equal(row, want) {
		t.Errorf("spawned %v, want %v", row, want)
	}
	if drawn := c.NewRow(rng.New(1, 0, "test"))[north]; drawn < 10 || drawn >= 20 || drawn == 15 {
		t.Errorf("drew %v", drawn)
	}
	vector := c.NewVector(row)
	if vector.Pose() != (world.Pose{Z: 15, QW: 1}) || vector[layout.PoseChannels] != 255 {
		t.Errorf("vector %v", vector)
	}
	vector[layout.X], vector[layout.Y], vector[layout.PoseChannels] = 0.1, 7, 2.5
	c.Sync(vector, row)
	c.Lay(row, vector)
	if vector.Position() != (world.Vec3{X: float64(float32(0.1)), Y: 7, Z: 15}) || vector[layout.PoseChannels] != 3 {
		t.Errorf("after the wire: %v", vector)
	}
}

func TestCompare(t *testing.T) {
	c := compile(t, cars()).Collections[0]
	type changes = map[int]float64
	row := []float64{turnY: 0.6, turnW: 0.8, fuel: 3, steer: 1}
	for name, test := range map[string]struct {
		predicted changes
		epsilon   world.Epsilon
		want      layout.Difference
	}{
		"equal":                     {nil, nil, layout.Difference{Exact: true}},
		"equal once rounded":        {changes{layout.X: 1e-60, layout.PoseChannels: 2.5}, nil, layout.Difference{Exact: true}},
		"an unmapped channel":       {changes{layout.Y: 9}, nil, layout.Difference{Exact: true}},
		"q and -q":                  {changes{layout.QY: -0.6, layout.QW: -0.8}, nil, layout.Difference{Exact: true}},
		"the opposite turn":         {changes{layout.QY: -0.6}, nil, layout.Difference{Fields: 1 << turnY}},
		"at epsilon":                {changes{layout.Z: 0.01}, nil, layout.Difference{Distance: 0.01}},
		"past epsilon":              {changes{layout.X: 3, layout.Z: -4}, nil, layout.Difference{Fields: 1<<east | 1<<north, Distance: 5}},
		"a velocity, within":        {changes{layout.VX: 0.59}, nil, layout.Difference{}},
		"a velocity, past":          {changes{layout.VX: 0.61}, nil, layout.Difference{Fields: 1 << speed}},
		"state ignores default":     {changes{layout.PoseChannels: 4}, world.Epsilon{"default": 5}, layout.Difference{Fields: 1 << fuel}},
		"state with a key":          {changes{layout.PoseChannels: 4}, world.Epsilon{"fuel": 1}, layout.Difference{}},
		"a key is not rescaled":     {changes{layout.VX: 0.2}, world.Epsilon{"vx": 0.1}, layout.Difference{Fields: 1 << speed}},
		"a field's key comes first": {changes{layout.VX: 2}, world.Epsilon{"vx": 0.1, "speed": 3}, layout.Difference{}},
		"a default of zero":         {changes{layout.VX: 1e-9}, world.Epsilon{"default": 0}, layout.Difference{Fields: 1 << speed}},
		"NaN":                       {changes{layout.PoseChannels: math.NaN()}, world.Epsilon{"fuel": 1e9}, layout.Difference{Fields: 1 << fuel}},
	} {
		predicted := c.NewVector(row)
		for entry, value := range test.predicted {
			predicted[entry] = value
		}
		if got := c.Tolerance(test.epsilon, 1.0/60).Compare(predicted, row); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestOneRotationChannelKeepsItsSign(t *testing.T) {
	angled := cars()
	delete(angled.Body, "qw")
	c := compile(t, angled).Collections[0]
	row := []float64{turnY: 0.6, steer: 0}
	predicted := c.NewVector(row)
	predicted[layout.QY] = -0.6
	if got := c.Tolerance(nil, 1).Compare(predicted, row); got.Fields != 1<<turnY {
		t.Errorf("got %+v", got)
	}
}

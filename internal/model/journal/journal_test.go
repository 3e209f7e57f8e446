package journal

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

var schema, _ = layout.Compile(world.Schema{{
	Name: "carts", Fields: []world.Field{{Name: "x", Type: world.F32}, {Name: "fuel", Type: world.U8}},
	Body: map[string]string{"x": "x"}, State: []string{"fuel"},
}})

func stepOne(room *RoomWriter, step int, vector layout.Vector) {
	room.Step(int64(step), func(yield func(int, layout.Vector) bool) { yield(0, vector) })
}

func opened(w *Writer) *RoomWriter {
	room := w.Room(3)
	room.Open(Open)
	room.Create(0, schema.Collections[0], "p0", []float64{1, 2})
	return room
}

func TestEveryValueComesBackToTheBit(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Float32(), func(v float32) float64 { return float64(v) }),
		rapid.SampledFrom([]float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		var w Writer
		room, written := opened(&w), rapid.SliceOfN(rapid.SliceOfN(value, 14, 14), 1, 12).Draw(t, "values")
		for i, values := range written {
			switch i % 4 {
			case 1:
				room.Set(Write, 0, values)
			case 2:
				written[i] = values[:2]
				room.SetRow(0, written[i])
			default:
				stepOne(room, i, values)
			}
		}
		var read [][]float64
		err := NewReader(schema).Read(w.Take(), func(c *Call) error {
			switch c.Kind {
			case SetRow:
				read = append(read, slices.Clone(c.Body.Row))
			case Write, Step:
				read = append(read, slices.Clone(c.Room.Bodies[0].Vector))
			}
			return nil
		})
		if err != nil || !slices.EqualFunc(read, written, sameBits) {
			t.Fatalf("%v: %v", err, read)
		}
	})
}

func glide(steps int) []byte {
	var w Writer
	room, vector := opened(&w), schema.Collections[0].NewVector([]float64{64, 2})
	room.Configure(&world.Settings{SleepSpeed: 1})
	for step := range steps {
		vector[layout.X] += 0.125
		stepOne(room, step, vector)
	}
	return w.Take()
}

func TestSteadyMotionCostsOnlyMasks(t *testing.T) {
	// The kind, the step, two masks and the hash.
	if size := len(glide(100)) - len(glide(99)); size != 1+1+2+8 {
		t.Errorf("a step takes %d bytes", size)
	}
}

func TestTheStateHashCatchesAWrongValue(t *testing.T) {
	calls := glide(1)
	calls[len(calls)-10] ^= 2 // in x
	if err := NewReader(schema).Read(calls, func(*Call) error { return nil }); !errors.Is(err, ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(glide(3))
	f.Fuzz(func(t *testing.T, calls []byte) {
		_ = NewReader(schema).Read(calls, func(c *Call) error {
			if c.Room == nil || c.Kind < Open || c.Kind > Failed || (c.Kind >= Create && c.Kind <= Began) != (c.Body != nil) {
				t.Errorf("%+v", c)
			}
			return nil
		})
	})
}

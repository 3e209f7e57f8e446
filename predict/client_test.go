package predict_test

import (
	"testing"

	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

func TestSnapshotsThatComeInABunchKeepTheirJumps(t *testing.T) {
	predictor, err := predict.New(world.Definition{
		Schema: world.Schema{{
			Name: "sliders", Owned: true, Fields: []world.Field{{Name: "x", Type: world.F32}, {Name: "speed", Type: world.F32}},
			Body: map[string]string{"x": "x"}, Intents: []string{"speed"},
		}},
		New: func(world.Context) world.Stepper { return &slider{} },
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	hear := func(step int64, x float64) {
		predictor.Observe(&predict.Snapshot{Step: step, Rows: []predict.Row{{Serial: 1, Own: true, Values: []float64{x, 0}}}})
	}
	hear(1, 0)
	for range 5 {
		predictor.Advance([]float64{0})
	}
	hear(2, 1)
	hear(3, 3)
	got, err := predictor.Settle()
	if err != nil || len(got) != 2 || got[0].Jump != 1 || got[1].Jump != 2 {
		t.Errorf("got %+v, %v; want jumps of 1 and 2", got, err)
	}
	if at, _ := predictor.Position(); at.X != 0 {
		t.Errorf("drawn at %v before any step has faded the corrections", at.X)
	}
}

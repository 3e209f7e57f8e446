package predict_test

import (
	"fmt"

	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

// slider is a world of one body that moves along x at the speed of its intent.
type slider struct{ x, speed float64 }

func (s *slider) CreateBody(string, string, world.Record) world.Body { return s }
func (s *slider) RemoveBody(world.Body)                              {}
func (s *slider) ReadPose(_ world.Body, into *world.Pose)            { *into = world.Pose{X: s.x, QW: 1} }
func (s *slider) WritePose(_ world.Body, pose world.Pose)            { s.x = pose.X }
func (s *slider) Step(dt float64)                                    { s.x += s.speed * dt }
func (s *slider) ApplyIntent(_ string, _ world.Body, record world.Record) {
	s.speed = record.Get("speed")
}

func Example() {
	predictor, err := predict.New(world.Definition{
		Schema: world.Schema{{
			Name: "sliders", Owned: true, Fields: []world.Field{{Name: "x", Type: world.F32}, {Name: "speed", Type: world.F32}},
			Body: map[string]string{"x": "x"}, Intents: []string{"speed"},
		}},
		New:    func(world.Context) world.Stepper { return &slider{} },
		Tuning: world.Tuning{Timestep: 0.1}, // one half-life of smoothing
	}, nil)
	if err != nil {
		panic(err)
	}
	hear := func(step int64, x float64) {
		predictor.Observe(&predict.Snapshot{Step: step, Rows: []predict.Row{{Serial: 1, ID: "me", Own: true, Values: []float64{x, 0}}}})
	}
	show := func(what string) {
		mispredictions, err := predictor.Settle()
		at, _ := predictor.Position()
		fmt.Printf("%s: drawn at %.1f, %d mispredicted, %v\n", what, at.X, len(mispredictions), err)
	}

	hear(100, 0)
	show("joined")
	for range 5 {
		predictor.Advance([]float64{10})
	}
	hear(102, 2)
	show("confirmed")
	hear(104, 6) // the server shoved it by 2
	show("corrected")
	predictor.Advance([]float64{0})
	show("a step later")
	// Output:
	// joined: drawn at 0.0, 0 mispredicted, <nil>
	// confirmed: drawn at 5.0, 0 mispredicted, <nil>
	// corrected: drawn at 5.0, 1 mispredicted, <nil>
	// a step later: drawn at 6.0, 0 mispredicted, <nil>
}

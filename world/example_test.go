package world_test

import (
	"fmt"
	"slices"

	"simulate.example/simulate/world"
)

type cart struct{ x, speed float64 }

// rail is a whole stepper: carts roll along x.
type rail struct{ carts []*cart }

func (r *rail) CreateBody(string, string, world.Record) world.Body {
	c := &cart{}
	r.carts = append(r.carts, c)
	return c
}

func (r *rail) RemoveBody(body world.Body) {
	r.carts = slices.DeleteFunc(r.carts, func(c *cart) bool { return c == body })
}

func (r *rail) ReadPose(body world.Body, into *world.Pose) {
	*into = world.Pose{X: body.(*cart).x, QW: 1}
}

func (r *rail) WritePose(body world.Body, pose world.Pose) { body.(*cart).x = pose.X }

func (r *rail) ApplyIntent(_ string, body world.Body, row world.Record) {
	body.(*cart).speed = row.Get("throttle") * 6
}

func (r *rail) Step(dt float64) {
	for _, c := range r.carts {
		c.x += float64(c.speed * dt) // the conversion keeps the result alike on every processor
	}
}

// A game is a schema and a stepper. The last lines do by hand what the server
// and each bot do with them.
func Example() {
	game := world.Definition{
		Name: "carts",
		Schema: world.Schema{{
			Name:    "carts",
			Owned:   true,
			Fields:  []world.Field{{Name: "x", Type: world.F32}, {Name: "throttle", Type: world.I8}},
			Body:    map[string]string{"x": "x"},
			Intents: []string{"throttle"},
		}},
		New: func(world.Context) world.Stepper { return &rail{} },
	}

	stepper := game.New(world.Context{Side: world.Client})
	row := world.Record{Fields: game.Schema[0].Fields, Values: []float64{0, 1}}
	body := stepper.CreateBody("carts", "p0", row)
	for range 30 {
		stepper.(world.IntentApplier).ApplyIntent("carts", body, row)
		stepper.Step(1.0 / 60)
	}
	var pose world.Pose
	stepper.ReadPose(body, &pose)
	fmt.Println(world.F32.Round(pose.X))
	// Output: 3
}

func ExampleType_Round() {
	fmt.Println(world.U8.Round(2.5), world.U8.Round(300), world.I8.Round(-2.5))
	// Output: 3 255 -2
}

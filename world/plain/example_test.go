package plain_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/plain"
)

func Example() {
	type cart struct {
		X, VX float64
		Fuel  uint8
	}
	type controls struct{ Steer int8 }

	carts, err := plain.Game[cart, controls]{
		Name:   "carts",
		Inputs: map[string]plain.Values{"steer": plain.Choose(-1, 0, 1)},
		Spawn:  func(random *rand.Rand, _ world.Context) cart { return cart{X: random.Float64() * 20, Fuel: 200} },
		Step: func(c *cart, input controls, dt float64, _ *plain.Context[cart]) {
			if c.VX = 0; input.Steer != 0 && c.Fuel > 0 {
				c.VX, c.Fuel = 6*float64(input.Steer), c.Fuel-1
			}
			c.X += float64(c.VX * dt)
		},
	}.World()
	if err != nil {
		log.Fatal(err)
	}
	// Pass it to cli.Main, simulate.Run or worldtest.Check.
	fmt.Println(carts.Schema[0].Fields)
	// Output: [{x f64} {vx f64} {fuel u8} {steer i8}]
}

package bots_test

import (
	"context"
	"fmt"

	"simulate.example/simulate"
	"simulate.example/simulate/scenarios"
)

// A scenario says how its bots connect, act and predict, and a run builds them.
func Example() {
	scenario, err := scenarios.Parse("crowd.yaml", []byte(`
world: runner
bots: 4
duration: 1s
behavior: {move: {choose: [-1, 1], every: 400ms}}
cohorts:
  - {name: watchers, count: 1, predict: false}
`))
	if err != nil {
		panic(err)
	}
	result, err := simulate.Run(context.Background(), scenario)
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Bots.Predicting, "predict and", result.Bots.Interpolating, "interpolates")
	// Output: 3 predict and 1 interpolates
}

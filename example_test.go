package simulate_test

import (
	"context"
	"fmt"

	"simulate.example/simulate"
	"simulate.example/simulate/scenarios"
)

func ExampleRun() {
	scenario, err := scenarios.Load("runner", "bots=4", "duration=1s", "network=lan")
	if err != nil {
		panic(err)
	}
	result, err := simulate.Run(context.Background(), scenario)
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Verdict, "with", result.Mispredictions.Count, "mispredictions")
	// Output: pass with 0 mispredictions
}

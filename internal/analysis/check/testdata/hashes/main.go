// Command hashes prints the state hashes of the built-in worlds, or with
// -control, that of a world whose arithmetic may be fused. It links little, so
// that building it for another processor level is quick.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/arena"
	"simulate.example/simulate/world/runner"
)

type fusing struct{ world.Stepper }

func (f fusing) ReadPose(body world.Body, into *world.Pose) {
	f.Stepper.ReadPose(body, into)
	into.X = advance(into.X, 0.1, 0.7)
}

// advance has its operands in registers: Go does not fuse a product that reads from memory.
//
//go:noinline
func advance(v, dt, x float64) float64 { return x + v*dt }

func main() {
	control := flag.Bool("control", false, "hash a world that is open to fusing")
	flag.Parse()
	worlds := []world.Definition{runner.World(), arena.World()}
	if *control {
		worlds = worlds[:1]
		worlds[0].New = func(c world.Context) world.Stepper { return fusing{runner.World().New(c)} }
	}
	for _, definition := range worlds {
		scenario, err := scenarios.Load(definition.Name)
		if err != nil {
			log.Fatal(err)
		}
		g, err := game.Resolve(scenario, game.FromGo(&definition, scenario.Params))
		if err != nil {
			log.Fatal(err)
		}
		result, err := check.Run(context.Background(), g, check.Options{Quick: true})
		if err != nil || result.Hash == "" {
			log.Fatal(result.Findings, err)
		}
		fmt.Println(definition.Name, result.Hash)
	}
}

// Command hashes prints the state hashes of the built-in worlds. It links
// little, so that building it for another processor level is quick.
package main

import (
	"context"
	"fmt"
	"log"

	"simulate.example/simulate/internal/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/arena"
	"simulate.example/simulate/world/runner"
)

func main() {
	for _, definition := range []world.Definition{runner.World(), arena.World()} {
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

// Package load finds the world that a scenario names, in whatever language,
// and resolves the two into a game. It does not run anything.
package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/game/luagame"
	"simulate.example/simulate/internal/game/wasm"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/arena"
	"simulate.example/simulate/world/runner"
)

func builtins() []world.Definition {
	// The arena with no rules is for scripts to bring their own.
	floor := arena.World()
	floor.Name, floor.Rules = "arena-floor", nil
	return []world.Definition{arena.World(), floor, runner.World()}
}

// Game loads a scenario's world. Extra worlds come before built-ins of the same name.
func Game(ctx context.Context, scenario *scenarios.Scenario, extra []world.Definition) (*game.Game, error) {
	source, err := findSource(ctx, scenario, extra)
	if err == nil {
		source, err = extern.Beside(ctx, scenario, source)
	}
	if err != nil {
		return nil, err
	}
	g, err := game.Resolve(scenario, source)
	if err == nil && scenario.Adapter == (scenarios.Adapter{}) {
		err = g.RequireSharedSteps()
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

func findSource(ctx context.Context, scenario *scenarios.Scenario, extra []world.Definition) (game.Source, error) {
	if scenario.World.Wasm != "" {
		return wasm.Load(ctx, scenario)
	}
	if scenario.World.Lua != "" {
		return luagame.Load(scenario)
	}
	if scenario.World.Name == "" {
		return extern.Load(ctx, scenario)
	}
	var names []string
	for _, definition := range slices.Concat(extra, builtins()) {
		if strings.EqualFold(definition.Name, scenario.World.Name) {
			return game.FromGo(&definition, scenario.Params), nil
		}
		names = append(names, definition.Name)
	}
	return game.Source{}, fmt.Errorf("%s: %s", scenario.Where("world"), suggest.Unknown("world", scenario.World.Name, names))
}

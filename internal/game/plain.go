package game

import (
	"encoding/json"
	"maps"
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Plain is what a plain game, which is a spawn and a step function, brings
// beside its inferred collections.
type Plain struct {
	// Inputs drive the intents that the scenario gives no pattern.
	Inputs map[string]scenarios.Pattern
	// Spawns are results of spawn, as the first fields of a row. There is at least one.
	Spawns [][]float64
	// Solitary says that no player's step can see another player.
	Solitary bool
	// Plan is how the Node host carries a player, for any other process that meets one.
	Plan json.RawMessage
	// Legend says what stands for each value that is not a number.
	Legend *layout.Legend
}

// plainSchema puts the inferred collections before any that the scenario adds.
func (g *Game) plainSchema() (world.Schema, error) {
	players := g.Schema[0]
	for _, inferred := range g.Schema {
		if slices.ContainsFunc(g.Scenario.Schema, func(c world.Collection) bool { return c.Name == inferred.Name }) {
			return nil, g.mistake("schema."+inferred.Name, "the fields of %s are inferred from %s; remove this collection, and choose fields and their types with `synced`", inferred.Name, g.Name)
		}
	}
	players.Spawn = map[string]world.Range{}
	for field := range g.Plain.Spawns[0] {
		var values []float64
		for _, row := range g.Plain.Spawns {
			values = append(values, row[field])
		}
		slices.Sort(values)
		// The check draws players together within a range, so a few set places or the cells of a grid are given none.
		if distinct := len(slices.Compact(values)); distinct == 1 || distinct == len(g.Plain.Spawns) {
			players.Spawn[players.Fields[field].Name] = world.Range{Min: values[0], Max: values[distinct-1]}
		}
	}
	return slices.Concat(world.Schema{players}, g.Schema[1:], g.Scenario.Schema), nil
}

// layInputs gives each behaviour a plain game's inputs, under its own patterns.
func (g *Game) layInputs() {
	if g.Plain == nil {
		return
	}
	lay := func(b *scenarios.Behavior) {
		intents := map[string]scenarios.Pattern{}
		maps.Copy(intents, g.Plain.Inputs)
		for name, pattern := range b.Intents {
			// An input that shares its name with a field of the player has a prefix.
			if _, prefixed := intents["input."+name]; prefixed {
				name = "input." + name
			}
			intents[name] = pattern
		}
		b.Intents = intents
	}
	s := g.Scenario
	lay(&s.Behavior)
	s.Cohorts = slices.Clone(s.Cohorts)
	for i := range s.Cohorts {
		lay(&s.Cohorts[i].Behavior)
	}
}

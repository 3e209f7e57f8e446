// Package game resolves a scenario and its world into what both ends of a run
// need, whatever language the world is written in.
package game

import (
	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Source is a loaded world.
type Source struct {
	// Name is how reports name the world: a built-in's name, a path or a command.
	Name string
	// Runtime says what runs it, with its version, such as "node v20.20.2".
	Runtime string
	// Build changes whenever the world's code, its packages or its runtime do, where that can be known.
	Build string
	// Files are those of the project that the world reads, by absolute path, apart from code that is bundled.
	Files []string
	// Schema is the world's own, if it brings one.
	Schema world.Schema
	// Plain is set for a game whose schema was inferred.
	Plain  *Plain
	Tuning world.Tuning
	// Params is as in [world.Definition].
	Params map[string]world.Range
	// Predicts is false when the world has no factory.
	Predicts bool
	// LacksSaves, if set, says how to give the world the hooks that save it, or nothing if it has them.
	LacksSaves func() (remedy string)
	// LacksSettings says how to make a world that is not in Go take a room's settings, or nothing if it does.
	LacksSettings string
	Solver        world.Solver
	// Behaviors are the scripts that a scenario can name.
	Behaviors []string
	// NewHost starts a host. The caller closes it.
	NewHost func(schema *layout.Schema) (engine.Host, error)
	// NewRules builds the rules of the room that runs in a world. It may be nil.
	NewRules func(host engine.Host, in engine.World, context world.Context) (Rules, error)
	Room     RoomConfig
	// Scripts are the scenario's, if it has any.
	Scripts *luavm.Program
	// Notes are sentences for the user, each said once.
	Notes []string
}

// Game is a scenario that has been checked against its world.
type Game struct {
	Scenario *scenarios.Scenario
	Source
	Layout   *layout.Schema
	Timestep pace.Timestep
	// Cohorts are those that have bots, then "default" if any bot is in none.
	Cohorts []Cohort

	// EventTables are the globals through which scripts read events.
	EventTables []string

	cohortOf []uint16
	// asked and loaded are what Resolve was given.
	asked  *scenarios.Scenario
	loaded Source
}

// Cohort is a group of bots with everything resolved.
type Cohort struct {
	Name string
	Bots int
	scenarios.Play
	// Tuning is the world's, under the cohort's overrides and over the defaults.
	// Its Timestep is the dt that these bots pass to their step.
	Tuning world.Tuning
}

// StartHost starts a host for the game's worlds. The caller closes it.
func (g *Game) StartHost() (engine.Host, error) { return g.NewHost(g.Layout) }

// CohortOf returns the index of a bot's cohort. Bots added past the scenario's
// count repeat the pattern.
func (g *Game) CohortOf(bot int) int { return int(g.cohortOf[bot%len(g.cohortOf)]) }

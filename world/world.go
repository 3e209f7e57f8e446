// Package world is the contract that a game implements: a [Schema] of rows, a
// [Stepper] that the server and every predicting client build alike, and
// optional server-only [Rules].
//
// It knows nothing of networks, bots or reports.
package world

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/inferred"
)

// Definition is everything simulate needs to know about a game.
type Definition struct {
	// Name is what a scenario's `world:` key calls it.
	Name string
	// Schema lists the game's collections. A scenario's own schema replaces it.
	Schema Schema
	// New builds one independent world. If it is nil, only Rules move rows and
	// bots interpolate.
	New func(Context) Stepper
	// Rules builds the server-only code of one room. It may be nil.
	Rules func(Context) Rules
	// Behaviors are scripts that a scenario can name as its `behavior`. Each
	// function is called once per bot.
	Behaviors map[string]func() Behavior
	// Tuning holds the game's defaults, which a scenario may override.
	Tuning Tuning
	// Params, unless nil, lists every param that the game reads, each a number in a
	// range. A scenario with any other, such as a mistyped one, is then refused.
	Params map[string]Range
	// Solver describes the physics engine, if there is one.
	Solver Solver
	// Inferred is set by the package plain, and is not for other programs to read or set.
	Inferred *inferred.Game
}

// Tuning is how a game's own client predicts. A zero field takes the default.
type Tuning struct {
	// Timestep is the seconds in one step, such as 1.0 / 60.
	Timestep float64 `json:"timestep,omitempty"`
	// Epsilon is how far a prediction may be off and still match.
	Epsilon Epsilon `json:"epsilon,omitempty"`
	// MaxPredictedBodies caps what a client simulates, its own bodies included.
	MaxPredictedBodies int `json:"max_predicted_bodies,omitempty"`
	// SmoothingHalfLife is the time in which half of a correction fades on screen.
	SmoothingHalfLife time.Duration `json:"smoothing_half_life,omitempty"`
	// SmoothingSnapUnits is the distance past which a correction is shown at once.
	SmoothingSnapUnits float64 `json:"smoothing_snap_units,omitempty"`
	// RenderLagTicks is how far behind the latest snapshot other bodies are drawn.
	RenderLagTicks int `json:"render_lag_ticks,omitempty"`
}

// Epsilon maps a pose channel or state field to its tolerance, in its own units.
//
// The key "default" covers channels with no key: positions and rotations are
// held to it, and velocities to it divided by the timestep. A state field with
// no key must match exactly.
type Epsilon map[string]float64

// Side says which end of the wire a world was built for.
type Side string

// The two sides.
const (
	Server Side = "server"
	Client Side = "client"
)

// Context is what a world is built from.
type Context struct {
	Side Side
	// Params is the scenario's `params`, as encoding/json decodes it. Do not change it.
	Params  map[string]any
	Queries Queries
	Metrics Metrics
	// Rows is for the stepper. The rules do not get it.
	Rows Rows
}

// Number returns an entry of Params, quoted or not, or fallback if there is none.
// It panics on an entry that is no number, so that a run never goes on without it.
func (c Context) Number(name string, fallback float64) float64 {
	given := c.Params[name]
	if given == nil {
		return fallback
	}
	if value, ok := given.(float64); ok {
		return value
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(given)), 64)
	if err != nil {
		panic(fmt.Sprintf("params.%s is %.60q; write a number", name, fmt.Sprint(given)))
	}
	return value
}

// Queries applies the scenario's query cap and counts what it drops.
type Queries interface {
	// Keep counts one query at a named call site, and returns how many of its
	// matches the caller may use.
	Keep(site string, matched int) int
	// KeepAt is Keep for a query around a point, which the maps then show.
	KeepAt(site string, matched int, center Vec3) int
}

// Cap counts one query and returns the matches that fit under the cap.
func Cap[T any](queries Queries, site string, matches []T) []T {
	return matches[:queries.Keep(site, len(matches))]
}

// Metrics carries a game's own figures from the server to the report.
// On a client it discards them.
type Metrics interface {
	// Count adds to a running total.
	Count(name string, amount float64)
	// Gauge sets a level.
	Gauge(name string, value float64)
}

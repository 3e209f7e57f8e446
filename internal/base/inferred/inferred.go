// Package inferred is how a plain Go game tells simulate what a schema cannot.
// It knows nothing of either.
package inferred

import "math/rand/v2"

// Game goes with a definition whose one collection was inferred from a struct.
type Game struct {
	// Spawn returns a new player as the first fields of a row.
	Spawn func(random *rand.Rand, params map[string]any) []float64
	// Inputs are by intent.
	Inputs map[string]Values
	// Notes say what was inferred.
	Notes []string
}

// Values are what bots give an input: one of Choose or, if that is empty, a number from Min to Max.
type Values struct {
	Choose   []float64
	Min, Max float64
}

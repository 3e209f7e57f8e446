package cause

import "slices"

// Curable reports whether `simulate cure` has changes to try for a cause. The others need a change to the game's logic.
func Curable(kind Kind) bool {
	return slices.Contains([]Kind{LateInput, OtherBody, HiddenState, Overflow, Precision, Timestep, QueryCap}, kind)
}

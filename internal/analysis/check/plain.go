package check

import (
	"fmt"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
)

// plainFix is a finding's advice for a plain game, which has no schema, factory or hooks to change.
func plainFix(g *game.Game, f report.Finding) string {
	synced, types := "`synced`", "`synced`"
	if g.Scenario.World.Module == "" && g.Scenario.World.Lua == "" {
		synced, types = "Synced", "Types"
	}
	switch {
	case f.Kind == hiddenState && f.Variable != "":
		return fmt.Sprintf("Have your netcode send %s: keep it on the player, in a form that is carried, and let %s cover it. Or work it out again at the start of each step. "+
			"To live with it, put \"hidden-state:%[1]s\" in check.allow.", f.Variable, synced)
	case f.Kind == hiddenState:
		return fmt.Sprintf("Keep all that a step remembers on the player, and let %s cover it. The notes say what is not synced or cannot be carried.", synced)
	case f.Kind == sharedState:
		return "Keep everything that a step changes on the player, not in a variable or an object that players share."
	case f.Kind == random:
		return "Draw from a generator whose seed is a field of the player, or move the draw into spawn or room code."
	case f.Kind == overflow:
		return fmt.Sprintf("In %s, give the field a type that holds the value, or keep the value within the type.", types)
	}
	return f.Fix
}

package cure

import (
	"cmp"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
)

// forHiddenState syncs a variable. No row can carry a solver's data, so for that it offers the other ways to roll back.
func forHiddenState(g *game.Game, culprit report.Culprit) (some []candidate) {
	if culprit.Variable != cause.Solver {
		return syncVariable(g, culprit)
	}
	for _, way := range []struct{ mode, change string }{
		{"world", "restore the whole world before each rebase"},
		{"rebuild", "make a fresh world before each rebase"},
		{"rows", "rebase by writing rows alone"},
	} {
		if way.mode != cmp.Or(g.Scenario.Prediction.Rollback, "rows") {
			some = append(some, setting(g, way.change, "prediction.rollback", way.mode))
		}
	}
	return some
}

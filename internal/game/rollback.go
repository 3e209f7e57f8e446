package game

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// RollsBack reports whether any bots are set to a value of prediction.rollback.
func (g *Game) RollsBack(mode string) bool {
	return g.Scenario.Prediction.Rollback == mode || slices.ContainsFunc(g.Scenario.Cohorts, func(c scenarios.Cohort) bool { return c.Prediction.Rollback == mode })
}

func (g *Game) checkRollback() error {
	if !g.RollsBack("world") || !g.Predicts || g.LacksSaves == nil {
		return nil
	}
	if remedy := g.LacksSaves(); remedy != "" {
		return g.mistake("prediction.rollback", "prediction.rollback is world, but %s cannot be saved; %s, or choose rows or rebuild", g.Name, remedy)
	}
	return nil
}

// lacksGoSaves builds a stepper to look at. A fault in that is left for the check to report.
func lacksGoSaves(definition *world.Definition, params map[string]any) string {
	host := engine.Native(definition, &layout.Schema{}, params)
	if engine.AsSaver(host.Open(engine.Options{Side: world.Client, EveryProxy: true})) != nil || host.Collect() != nil {
		return ""
	}
	return "make its stepper a world.Saver"
}

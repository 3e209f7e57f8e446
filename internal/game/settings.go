package game

import (
	"slices"

	"simulate.example/simulate/scenarios"
)

// Settings is the scenario's, with what it left to the world filled in.
func (g *Game) Settings() map[string]string {
	s := *g.Scenario
	s.Prediction = g.filled(s.Prediction)
	s.Cohorts = slices.Clone(s.Cohorts)
	for i := range s.Cohorts {
		s.Cohorts[i].Prediction = g.filled(s.Cohorts[i].Prediction)
	}
	return s.Settings()
}

func (g *Game) filled(p scenarios.Prediction) scenarios.Prediction {
	t := g.tuning(p)
	p.Epsilon, p.Timestep, p.MaxPredictedBodies = t.Epsilon, t.Timestep, &t.MaxPredictedBodies
	p.SmoothingHalfLife, p.SmoothingSnapUnits, p.RenderLagTicks = &t.SmoothingHalfLife, &t.SmoothingSnapUnits, &t.RenderLagTicks
	return p
}

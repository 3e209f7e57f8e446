// Package simulate runs a scenario inside a Go test: in virtual time, in this
// process, and with the same result for the same seed.
package simulate

import (
	"context"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Run plays a scenario, whose `world:` may name any of the given worlds. Whatever
// goes wrong in the run is in the report's verdict; the error is for a scenario
// that does not fit its world.
func Run(ctx context.Context, scenario *scenarios.Scenario, worlds ...world.Definition) (*report.Report, error) {
	g, err := load.Game(ctx, scenario, worlds)
	if err != nil {
		return nil, err
	}
	return run.Virtual(ctx, g, run.Options{})
}

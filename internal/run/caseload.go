package run

import (
	"time"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/evidence"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/record"
)

type caseload struct{}
type openCase struct{}

func newCaseload(*game.Game, *record.Recorder, bool) *caseload { return &caseload{} }
func (*caseload) closeTurn(time.Duration, []*openCase)         {}
func (*openCase) examine(*game.Game, engine.Host, func(evidence.Request) (*evidence.Truth, error)) error {
	return nil
}
func (*crew) witness(int) func(int64, uint32, bool, float64, func() *evidence.Case) { return nil }

package collect

import (
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// rollbacks is what some bots did to take their worlds back.
type rollbacks report.Rollback

func (r *rollbacks) add(counts *measure.Rollback) {
	r.Restores += int64(counts.Restores)
	r.Saves += int64(counts.Saves)
	r.Steps += int64(counts.Steps)
	r.Rebuilds += int64(counts.Rebuilds)
	r.HeldBytes += int64(counts.HeldBytes)
}

func (r *rollbacks) figures(out sheet) *report.Rollback {
	if r.Restores+r.Rebuilds == 0 {
		return nil
	}
	return verdict.Derive(new(report.Rollback(*r)), out.report)
}

package report

import (
	"fmt"

	"simulate.example/simulate/internal/base/figure"
)

// Rollback counts what bots did to take their worlds back, beyond writing rows to them.
type Rollback struct {
	// Restores and Saves are those of `rollback: world`, and Steps were run again to get from a save to a snapshot's step.
	Restores int64 `json:"restores"`
	Saves    int64 `json:"saves"`
	Steps    int64 `json:"steps"`
	// Rebuilds are those of `rollback: rebuild`.
	Rebuilds int64 `json:"rebuilds"`
	// HeldBytes sums the size of a bot's saves at each restore, and BytesPerBot is its mean. That is nil if the world gives no sizes.
	HeldBytes   int64    `json:"held_bytes"`
	BytesPerBot *float64 `json:"bytes_per_bot"`
}

// RollbackCosts is how long one rebase takes with each value of prediction.rollback, before its replay.
// The check times them in a world of so many Bodies.
type RollbackCosts struct {
	Bodies    int     `json:"bodies"`
	RowsMs    float64 `json:"rows_ms"`
	RebuildMs float64 `json:"rebuild_ms"`
	// WorldMs has a restore and a save. It is nil for a world that cannot be saved, and SaveBytes also if that gives no size.
	WorldMs   *float64 `json:"world_ms"`
	SaveBytes *int64   `json:"save_bytes"`
	// StepMs is one step, to compare them with.
	StepMs float64 `json:"step_ms"`
}

func kilobytes(bytes float64) string { return figure.Number(bytes/1000) + " kB" }

// String tells the costs in one line.
func (c *RollbackCosts) String() string {
	text := fmt.Sprintf("with %d bodies a step takes %s, and a rebase by rows %s", c.Bodies, figure.Millis(c.StepMs), figure.Millis(c.RowsMs))
	if c.WorldMs != nil {
		text += ", world " + figure.Millis(*c.WorldMs)
	}
	if c.SaveBytes != nil {
		text += " and " + kilobytes(float64(*c.SaveBytes)) + " a save"
	}
	return text + ", rebuild " + figure.Millis(c.RebuildMs)
}

func (r *Report) rollbackSection() section {
	s := section{label: "Rollback"}
	if r.Check != nil && r.Check.Rollback != nil {
		s.say("%s", r.Check.Rollback)
	}
	if r.Mispredictions == nil || r.Mispredictions.Rollback == nil {
		return s
	}
	m := r.Mispredictions.Rollback
	if m.Restores > 0 {
		s.say("%s took %s and %s more; a bot's saves: %s", figure.Plural(m.Restores, "restore"), figure.Plural(m.Saves, "save"), figure.Plural(m.Steps, "step"), figure.Or(m.BytesPerBot, kilobytes))
	}
	if m.Rebuilds > 0 {
		s.say("%s", figure.Plural(m.Rebuilds, "rebuild"))
	}
	return s
}

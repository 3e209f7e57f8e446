package view

import (
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Spawns lists the rows that bots made in a step, such as bullets. It has no rows if they made none.
func Spawns(r *report.Report) Table {
	if r.Mispredictions == nil || r.Mispredictions.Spawns == nil {
		return Table{}
	}
	const under = "mispredictions.spawns."
	return Figures(r, "Predicted spawns",
		"Made on both sides", under+"made.both",
		"Made only by the bot", under+"made.client_only",
		"Made only by the server", under+"made.server_only",
		"Removed on both sides", under+"removed.both",
		"Removed only by the bot", under+"removed.client_only",
		"Removed only by the server", under+"removed.server_only",
		"Withdrawn by a replay", under+"withdrawn",
		"Never in a snapshot", under+"unjudged",
		"Spawns mispredicted", under+"rate",
		"Spawns' distance p99", under+"distance.p99")
}

// Rollback lists what it took the bots to restore or rebuild their worlds. It has no rows if they did neither.
func Rollback(r *report.Report) Table {
	if r.Mispredictions == nil || r.Mispredictions.Rollback == nil {
		return Table{}
	}
	const under = "mispredictions.rollback."
	return Figures(r, "Rollback",
		"Restores", under+"restores",
		"Saves", under+"saves",
		"Steps from a save to a snapshot", under+"steps",
		"Rebuilds", under+"rebuilds",
		"Bytes in a bot's saves", under+"bytes_per_bot")
}

// RollbackCosts lists what the check timed. It has no rows if it timed nothing.
func RollbackCosts(r *report.Report) Table {
	if r.Check == nil || r.Check.Rollback == nil {
		return Table{}
	}
	c := r.Check.Rollback
	return Table{Title: "The cost of one rebase, with " + figure.Count(c.Bodies) + " bodies", Columns: headed("", ""), Rows: [][]Cell{
		{text("By `rollback: rows`"), text(figure.Millis(c.RowsMs))},
		{text("By `rollback: world`"), optional(c.WorldMs, figure.Millis)},
		{text("By `rollback: rebuild`"), text(figure.Millis(c.RebuildMs))},
		{text("One step, to compare"), text(figure.Millis(c.StepMs))},
		{text("Bytes in one save"), optional(c.SaveBytes, figure.Count[int64])},
	}}
}

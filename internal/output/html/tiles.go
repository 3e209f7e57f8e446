package html

import (
	"slices"

	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// A tile is one headline figure. Path is where the JSON has it.
type tile struct {
	Name, Path, Note string
	Value            view.Cell
}

// newTile shows a figure, in red if it failed the run. A figure that was not measured has no note.
func newTile(r *report.Report, name, path, note string) tile {
	t := tile{Name: name, Path: path, Note: note, Value: view.Figure(r, path)}
	if _, measured := r.Figure(path); !measured {
		t.Note = "not measured"
	}
	if !view.Decided(r) {
		t.Value.Tone = view.Faint
	} else if slices.ContainsFunc(r.Thresholds, func(t report.Threshold) bool { return t.Path == path && t.Outcome == report.Failed }) {
		t.Value.Tone = view.Bad
	}
	return t
}

func tiles(r *report.Report) []tile {
	at := func(path string) string { return view.Figure(r, path).Text }
	rate := newTile(r, "Mispredicted", "mispredictions.rate", at("mispredictions.count")+" of "+at("mispredictions.judged"))
	distance := newTile(r, "Distance p99", "mispredictions.distance.p99", "max "+at("mispredictions.distance.max"))
	if own := view.Own(r.Mispredictions); own != nil && own.Count == 0 {
		distance.Note = "none mispredicted"
	}
	age := newTile(r, "Snapshot age p99", "network.snapshot_age_ms.p99", "max "+at("network.snapshot_age_ms.max"))
	switch {
	case r.Trace != nil:
		return []tile{rate, distance,
			newTile(r, "Widest gap", "trace.widest_gap", "in "+at("trace.wrong_lines")+" wrong lines"),
			newTile(r, "Longest time wrong", "trace.longest_wrong_s", "for one body")}
	case r.Pace != nil:
		return []tile{rate, distance,
			newTile(r, "Server's speed", "pace.speed", "as the bots saw it"),
			newTile(r, "Snapshots a second", "pace.snapshot_rate", "of "+at("pace.usual_snapshot_rate")),
			newTile(r, "Input to effect p99", "network.inputs.delay_ms.p99", "max "+at("network.inputs.delay_ms.max")), age}
	}
	return []tile{rate, distance,
		newTile(r, "Tick work p99", "tick.work_ms.p99", "budget "+at("world.period_ms")),
		newTile(r, "Overruns", "tick.overrun_rate", at("tick.overruns")+" of "+at("tick.count")+" ticks"),
		newTile(r, "Truncated queries", "queries.truncated", "of "+at("queries.calls")), age}
}

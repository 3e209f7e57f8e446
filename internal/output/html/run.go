package html

import (
	"fmt"
	"maps"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// runPage is what run.tmpl shows.
type runPage struct {
	*report.Report
	// Ran is false for a report with no measurements, such as that of a check.
	Ran      bool
	Headline string
	Remarks  []string
	Tiles    []tile

	Limits, Failures, Trials                      view.Table
	Culprits                                      view.Table
	Causes, Fields, Prediction, Percentiles       view.Table
	Passes, Loop, Stages, Sites                   view.Table
	Groups, Worst, Links, Trust, Usage, OwnCounts view.Table
	Setup, Host                                   view.Table

	CapacityTiles                     []tile
	CapacityCurves, Timelines, Spread []plot
	Overhead                          chart
}

// A tile is one headline figure. Path is where the JSON has it.
type tile struct {
	Name, Path, Note string
	Value            view.Cell
}

func newRunPage(r *report.Report) (runPage, error) {
	own := view.Own(r.Mispredictions)
	page := runPage{
		Report:   r,
		Ran:      r.Mispredictions != nil || r.Tick != nil || r.Network != nil,
		Headline: headline(r),
		Remarks:  remarks(r),
		Tiles:    tiles(r),

		Limits: view.Thresholds(r), Failures: view.Failures(r.Tick), Culprits: view.Culprits(r),
		Causes: view.Causes(r, own), Fields: view.Fields(own), Percentiles: view.Percentiles(r, view.Spreads...),
		Passes: view.Passes(r.Tick, 8), Stages: view.Stages(r.Tick), Sites: view.Sites(r.Queries),
		Groups: view.Cohorts(r), Worst: view.WorstBots(r), Links: view.Network(r), OwnCounts: view.Metrics(r),
		Prediction: view.Figures(r, "Prediction",
			"Judged", "mispredictions.judged",
			"Mispredicted", "mispredictions.count",
			"Too far to smooth", "mispredictions.snaps",
			"Steps replayed", "mispredictions.replayed",
			"Other bodies mispredicted", "mispredictions.others.rate",
			"Predicted over true travel", "mispredictions.bias.ratio"),
		Loop: view.Figures(r, "Loop",
			"Ticks", "tick.count",
			"Overruns", "tick.overruns",
			"Most passes in a tick", "tick.passes_max",
			"Game time dropped", "tick.dropped_ms",
			"Paused by the collector", "tick.collector.total_ms",
			"Pre-empted", "tick.preempted.total_ms"),
		Trust: view.Figures(r, "Validity",
			"Bots requested", "bots.requested",
			"Bots joined", "bots.joined",
			"Bots finished", "bots.finished",
			"Snapshots judged", "validity.judged_share",
			"Bot lag p99", "validity.bot_lag_ms.p99"),
		Usage: view.Figures(r, "Cost",
			"Server CPU", "cost.server_cpu_s",
			"Server memory", "cost.server_rss_mb",
			"Bots' CPU", "cost.bots_cpu_s",
			"Bots' memory", "cost.bots_rss_mb"),
		Setup: settings(r), Host: host(r),

		Timelines: timelines(r), Spread: curves(r),
	}
	if r.Capacity != nil {
		page.Trials, page.CapacityTiles, page.CapacityCurves = view.Trials(r.Capacity), capacityTiles(r), capacityCurves(r)
	}
	var err error
	page.Overhead, err = overhead(r.Map)
	return page, err
}

// headline is the sentence beside the verdict.
func headline(r *report.Report) string {
	outcomes := map[report.Outcome]int{}
	for _, t := range r.Thresholds {
		outcomes[t.Outcome]++
	}
	held := fmt.Sprintf("%d of %s held", outcomes[report.Held], figure.Plural(len(r.Thresholds), "threshold"))
	switch {
	case len(r.Reasons) > 0:
		return r.Reasons[0]
	case r.Capacity != nil:
		return "The server holds " + view.Holds(r.Capacity)
	case outcomes[report.Skipped] > 0:
		return fmt.Sprintf("%s; %d skipped in virtual time", held, outcomes[report.Skipped])
	case len(r.Thresholds) > 0:
		return held
	case r.Check != nil && r.Mode == report.Checked:
		return "The check made " + figure.Plural(len(r.Check.Findings), "finding")
	default:
		return "The scenario sets no thresholds"
	}
}

// remarks are the reasons past the first, and whatever else a reader must know before the figures.
func remarks(r *report.Report) []string {
	all := slices.Clone(r.Reasons[min(1, len(r.Reasons)):])
	for _, reason := range r.Validity.Reasons {
		if !slices.Contains(r.Reasons, reason) {
			all = append(all, reason)
		}
	}
	if r.ChangedByHand {
		all = append(all, "This run was changed by hand, so it is not the scenario as written.")
	}
	if r.Tick != nil && r.Tick.Modelled {
		all = append(all, "Tick times are modelled from the scenario's costs and stalls, not measured.")
	}
	if r.Mode == report.Checked && r.Check != nil && r.Check.Hash != "" {
		all = append(all, "The state hash is "+string(r.Check.Hash)+".")
	}
	if r.Shard != nil {
		all = append(all, fmt.Sprintf("This is shard %d/%d alone.", r.Shard.Index, r.Shard.Count))
	}
	return append(all, r.Notes...)
}

// newTile shows a figure, in red if a threshold on it failed. A figure that was not measured has no note.
func newTile(r *report.Report, name, path, note string) tile {
	t := tile{Name: name, Path: path, Note: note, Value: view.Figure(r, path)}
	if _, measured := r.Figure(path); !measured {
		t.Note = "not measured"
	}
	if slices.ContainsFunc(r.Thresholds, func(t report.Threshold) bool { return t.Path == path && t.Outcome == report.Failed }) {
		t.Value.Tone = view.Bad
	}
	return t
}

func tiles(r *report.Report) []tile {
	at := func(path string) string { return view.Figure(r, path).Text }
	distance := newTile(r, "Distance p99", "mispredictions.distance.p99", "max "+at("mispredictions.distance.max"))
	if own := view.Own(r.Mispredictions); own != nil && own.Count == 0 {
		distance.Note = "none mispredicted"
	}
	return []tile{
		newTile(r, "Mispredicted", "mispredictions.rate", at("mispredictions.count")+" of "+at("mispredictions.judged")),
		distance,
		newTile(r, "Tick work p99", "tick.work_ms.p99", "budget "+at("world.period_ms")),
		newTile(r, "Overruns", "tick.overrun_rate", at("tick.overruns")+" of "+at("tick.count")+" ticks"),
		newTile(r, "Truncated queries", "queries.truncated", "of "+at("queries.calls")),
		newTile(r, "Snapshot age p99", "network.snapshot_age_ms.p99", "max "+at("network.snapshot_age_ms.max")),
	}
}

func settings(r *report.Report) view.Table {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(r.Settings)) {
		pairs = append(pairs, key, r.Settings[key])
	}
	return facts("Settings", pairs...)
}

func host(r *report.Report) view.Table {
	pairs := []string{"World", string(r.World.Name), "Runtime", string(r.World.Runtime), "Build", string(r.World.Build), "Digest", string(r.Digest)}
	if m := r.Machine; m != nil {
		pairs = append(pairs, "CPU", string(m.CPU), "Cores", figure.Count(m.Cores), "Workers", figure.Or(m.Workers, figure.Count),
			"System", m.OS+"/"+m.Arch, "Go", m.Go, "simulate", string(m.Version), "Server", m.Server)
	}
	return facts("World and machine", pairs...)
}

// facts lists pairs of name and text, leaving out those with no text.
func facts(title string, pairs ...string) view.Table {
	table := view.Table{Title: title, Columns: []view.Column{{Kind: view.Words}, {Kind: view.Words}}, Empty: "Not recorded."}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			table.Rows = append(table.Rows, []view.Cell{{Text: figure.Clean(pair[0]), Tone: view.Faint}, {Text: figure.Clean(pair[1])}})
		}
	}
	return table
}

package html

import (
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// A section is the details of one topic. What it has no figures for is only named, so that it takes no room.
type section struct {
	Topic  view.Topic
	Title  string
	Charts []chart
	Tables []view.Table
	Absent []string
}

func sections(r *report.Report) []section {
	time := spansOf(r.Timeline)
	prediction := section{Topic: view.OfPrediction, Title: "Prediction"}
	prediction.plot(slices.Concat(time.predictionPlots(r), curves(r, "mispredictions."))...)
	prediction.figures(r, "Corrections",
		"Judged", "mispredictions.judged",
		"Mispredicted", "mispredictions.count",
		"Too far to smooth", "mispredictions.snaps",
		"Steps replayed", "mispredictions.replayed",
		"Other bodies mispredicted", "mispredictions.others.rate",
		"Predicted over true travel", "mispredictions.bias.ratio")
	prediction.percentiles(r, "mispredictions.")
	prediction.measured(view.Spawns(r))
	prediction.measured(view.Rollback(r))
	if len(r.Cohorts) > 1 {
		prediction.ifAny(view.Cohorts(r))
	}
	worst := view.WorstBots(r)
	worst.Rows = worst.Rows[:min(len(worst.Rows), 8)]
	prediction.ifAny(worst)

	server := section{Topic: view.OfServer, Title: "Server"}
	server.plot(slices.Concat(time.serverPlots(r), curves(r, "tick."))...)
	server.ifAny(view.Failures(r.Tick), view.Spikes(r), view.Passes(r.Tick, 8))
	server.figures(r, "Loop",
		"Ticks", "tick.count",
		"Overruns", "tick.overruns",
		"Most passes in a tick", "tick.passes_max",
		"Game time dropped", "tick.dropped_ms",
		"Paused by the collector", "tick.collector.total_ms",
		"Pre-empted", "tick.preempted.total_ms")
	server.percentiles(r, "tick.")
	if r.Tick != nil && r.Tick.Profiler != nil {
		server.figures(r, "Lua",
			"Instructions in a tick, p50", "tick.profiler.instructions.p50",
			"Instructions in a tick, p99", "tick.profiler.instructions.p99",
			"Instructions in a tick, at most", "tick.profiler.instructions.max",
			"Script time in a tick", "tick.profiler.script_ms",
			"Script memory", "tick.profiler.memory_mb")
	}
	server.ifAny(view.HotLines(r.Tick), view.Scripts(r.Tick), view.Metrics(r))
	if _, timed := r.Figure("tick.work_ms.count"); timed {
		server.ifAny(view.Stages(r.Tick))
	}

	queries := section{Topic: view.OfQueries, Title: "Queries", Tables: []view.Table{view.Sites(r.Queries)}}
	queries.plot(time.queryPlots(r)...)

	network := section{Topic: view.OfNetwork, Title: "Network"}
	network.plot(append([]plot{time.spread("Snapshot age", figure.Millis, view.SnapshotAge)}, curves(r, "network.")...)...)
	network.measured(view.Network(r))
	network.percentiles(r, "network.")

	run := section{Topic: view.OfTheRun, Title: "Validity"}
	run.plot(slices.Concat(time.botPlots(r), curves(r, "validity."))...)
	run.figures(r, "Bots",
		"Requested", "bots.requested",
		"Joined", "bots.joined",
		"Finished", "bots.finished",
		"Not recovered from a stall", "validity.unrecovered_bots",
		"Snapshots judged", "validity.judged_share",
		"Bot lag p99", "validity.bot_lag_ms.p99")
	run.figures(r, "Cost",
		"Server CPU", "cost.server_cpu_s",
		"Server memory", "cost.server_rss_mb",
		"Bots' CPU", "cost.bots_cpu_s",
		"Bots' memory", "cost.bots_rss_mb")

	if r.Mode == report.Traced {
		return []section{prediction}
	}
	return []section{prediction, server, queries, network, run}
}

func (s *section) plot(plots ...plot) {
	for _, p := range plots {
		if c := p.draw(); c.Drawn {
			s.Charts = append(s.Charts, c)
		} else {
			s.absent(c.Title)
		}
	}
}

func (s *section) absent(name string) {
	if name = strings.ToLower(name[:1]) + name[1:]; !slices.Contains(s.Absent, name) {
		s.Absent = append(s.Absent, name)
	}
}

func (s *section) ifAny(tables ...view.Table) {
	for _, t := range tables {
		if len(t.Rows) > 0 {
			s.Tables = append(s.Tables, t)
		}
	}
}

// measured adds the rows of a table whose first figure was measured.
func (s *section) measured(t view.Table) {
	t.Rows = slices.DeleteFunc(t.Rows, func(row []view.Cell) bool {
		if row[1].Text == figure.Missing {
			s.absent(row[0].Text)
		}
		return row[1].Text == figure.Missing
	})
	s.ifAny(t)
}

func (s *section) figures(r *report.Report, title string, pairs ...string) {
	s.measured(view.Figures(r, title, pairs...))
}

func (s *section) percentiles(r *report.Report, under string) {
	s.measured(view.Percentiles(r, spreadsUnder(under)...))
}

func spreadsUnder(path string) []view.Named {
	return slices.DeleteFunc(slices.Clone(view.Spreads), func(spread view.Named) bool { return !strings.HasPrefix(spread.Path, path) })
}

package prometheus

import (
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

const (
	counter = prometheus.CounterValue
	gauge   = prometheus.GaugeValue
	// Prometheus wants seconds where the report has milliseconds.
	same, milli = 1, 1000
)

// A metric is one figure of the report, divided by per.
type metric struct {
	name, help string
	kind       prometheus.ValueType
	path       string
	per        float64
}

// standing is there from the start of a run.
var standing = []metric{
	{"changed_by_hand", "1 once bots or stalls were added from the dashboard.", gauge, "changed_by_hand", same},
	{"bots_requested", "Bots asked for.", gauge, "bots.requested", same},
	{"bots_joined_total", "Bots that joined.", counter, "bots.joined", same},
	{"bots_failed_total", "Bots that could not join.", counter, "bots.failed", same},
	{"bots_dropped_total", "Bots that lost their connection.", counter, "bots.dropped", same},
}

// figures, like all that follow, appear when measuring begins, so that no counter holds the warm-up.
var figures = []metric{
	{"measured_seconds", "Time measured so far.", gauge, "progress.measured_s", same},
	{"valid", "1 while the run can be trusted.", gauge, "validity.ok", same},
	{"judged_total", "Pairs of snapshot and own body that were judged.", counter, "mispredictions.judged", same},
	{"mispredictions_total", "Mispredictions of the bots' own bodies.", counter, "mispredictions.count", same},
	{"ticks_total", "Server ticks.", counter, "tick.count", same},
	{"tick_overruns_total", "Ticks whose work took longer than the period.", counter, "tick.overruns", same},
	{"tick_dropped_seconds_total", "Game time given up to the catch-up limit.", counter, "tick.dropped_ms", milli},
	{"tick_period_seconds", "The budget of a tick.", gauge, "world.period_ms", milli},
	{"tick_spiral", "1 once the server has spiralled.", gauge, "tick.spiral", same},
	{"late_inputs_total", "Steps for which the server had no input in time.", counter, "network.late_inputs", same},
	{"packet_loss_ratio", "Share of packets lost, over both directions.", gauge, "network.loss", same},
}

var spreads = []metric{
	{"misprediction_distance", "Distance of mispredictions, in world units.", gauge, "mispredictions.distance", same},
	{"tick_work_seconds", "Work in a tick.", gauge, "tick.work_ms", milli},
	{"tick_late_seconds", "How long after its deadline a tick started.", gauge, "tick.late_ms", milli},
	{"rtt_seconds", "Round trip.", gauge, "network.rtt_ms", milli},
	{"snapshot_age_seconds", "Age of a snapshot when it arrived.", gauge, "network.snapshot_age_ms", milli},
	{"bot_lag_seconds", "How far the bots were behind their schedule.", gauge, "validity.bot_lag_ms", milli},
}

// collector leaves out what was not measured, which is how Prometheus says null.
type collector func() *report.Report

// Describe sends nothing, since which metrics there are depends on the run.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (latest collector) Collect(metrics chan<- prometheus.Metric) {
	r := latest()
	if r == nil {
		return
	}
	out := sink(metrics)
	out.send("run_info", "The run and its phase.", gauge, 1, "scenario", r.Scenario, "mode", string(r.Mode), "phase", string(r.Progress.Phase))
	out.figures(r, standing)
	if r.Progress.Phase != report.Measuring && r.Progress.Phase != report.Done {
		return
	}
	out.figures(r, figures)
	for _, m := range spreads {
		for _, stat := range []string{"p50", "p90", "p99", "max"} {
			if value, measured := r.Figure(m.path + "." + stat); measured {
				out.send(m.name, m.help, m.kind, value/m.per, "stat", stat)
			}
		}
	}
	out.bots(r)
	out.server(r)
	held := map[string]float64{} // A scenario may list a threshold twice, and a metric may not repeat.
	for _, t := range r.Thresholds {
		switch t.Outcome {
		case report.Held:
			held[t.Text] = 1
		case report.Failed:
			held[t.Text] = 0
		}
	}
	for text, value := range held {
		out.send("threshold_held", "1 while a threshold holds, 0 while it fails.", gauge, value, "threshold", text)
	}
}

type sink chan<- prometheus.Metric

func (out sink) figures(r *report.Report, metrics []metric) {
	for _, m := range metrics {
		if value, measured := r.Figure(m.path); measured {
			out.send(m.name, m.help, m.kind, value/m.per)
		}
	}
}

func (out sink) bots(r *report.Report) {
	if own := view.Own(r.Mispredictions); own != nil {
		// A gauge, because "unexamined" falls as causes are proved.
		for cause, n := range own.Causes {
			out.send("mispredictions_by_cause", "Mispredictions so far, by cause.", gauge, float64(n), "cause", cause)
		}
	}
	for _, name := range view.CohortNames(r) {
		if own := view.Own(r.Cohorts[name].Mispredictions); own != nil {
			out.send("cohort_judged_total", "Judged pairs, by cohort.", counter, float64(own.Judged), "cohort", name)
			out.send("cohort_mispredictions_total", "Mispredictions, by cohort.", counter, float64(own.Count), "cohort", name)
		}
	}
}

func (out sink) server(r *report.Report) {
	if r.Tick != nil {
		for passes, n := range r.Tick.Passes {
			out.send("ticks_by_passes_total", "Ticks, by how many steps they ran.", counter, float64(n), "passes", passes)
		}
		for kind, costs := range map[string]map[string]report.Stage{"stage": r.Tick.Stages, "system": r.Tick.Systems} {
			for name, cost := range costs {
				if cost.TotalMs != nil {
					out.send(kind+"_seconds_total", "Time spent, by "+kind+".", counter, *cost.TotalMs/milli, kind, name)
				}
			}
		}
	}
	if r.Queries != nil {
		for name, site := range r.Queries.Sites {
			out.send("queries_total", "Capped queries, by call site.", counter, float64(site.Calls), "site", name)
			out.send("queries_truncated_total", "Queries that matched more than the cap.", counter, float64(site.Truncated), "site", name)
		}
	}
	for name, total := range r.Counters {
		out.send("game_count_total", "The game's own counters.", counter, total, "name", name)
	}
	for name, level := range r.Gauges {
		out.send("game_level", "The game's own gauges.", gauge, level.Last, "name", name)
	}
}

// send takes labels as pairs of name and value.
func (out sink) send(name, help string, kind prometheus.ValueType, value float64, labels ...string) {
	named := prometheus.Labels{}
	for pair := range slices.Chunk(labels, 2) {
		// Quoting, unlike cleaning, keeps different names different.
		if named[pair[0]] = pair[1]; figure.Clean(pair[1]) != pair[1] {
			named[pair[0]] = strconv.Quote(pair[1])
		}
	}
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("simulate_"+name, help, nil, named), kind, value)
}

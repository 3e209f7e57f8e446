package html

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/go-analyze/charts/chartdraw"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// trended are the figures that every trend follows. Those that the latest run has thresholds on join them.
var trended = []view.Named{
	{Name: "Players held", Path: "capacity.bots"},
	{Name: "Mispredicted", Path: "mispredictions.rate"},
	{Name: "Distance p99", Path: "mispredictions.distance.p99"},
	{Name: "Tick work p99", Path: "tick.work_ms.p99"},
	{Name: "Overruns", Path: "tick.overrun_rate"},
	{Name: "Truncated queries", Path: "queries.truncated"},
	{Name: "Snapshot age p99", Path: "network.snapshot_age_ms.p99"},
}

// trendPage is what trend.tmpl shows.
type trendPage struct {
	Latest   *report.Report
	Headline string
	Tiles    []tile
	Plots    []plot
	Runs     view.Table
}

// WriteTrend renders how the main figures moved over some runs. They are put in
// the order in which they started; those that do not say keep the order given.
func WriteTrend(w io.Writer, runs []*report.Report) error {
	if len(runs) == 0 {
		return errors.New("a trend needs at least one run")
	}
	runs = slices.Clone(runs)
	if !slices.ContainsFunc(runs, func(r *report.Report) bool { return r.Started.IsZero() }) {
		slices.SortStableFunc(runs, func(a, b *report.Report) int { return a.Started.Compare(b.Started) })
	}
	latest := runs[len(runs)-1]
	figures := slices.DeleteFunc(slices.Clone(trended), func(f view.Named) bool {
		return !slices.ContainsFunc(runs, func(r *report.Report) bool { _, measured := r.Figure(f.Path); return measured })
	})
	page := trendPage{Latest: latest, Headline: headline(latest), Runs: history(runs, figures)}
	for _, f := range figures[:min(len(figures), 6)] {
		page.Tiles = append(page.Tiles, trendTile(runs, f))
	}
	for _, t := range latest.Thresholds {
		if !slices.ContainsFunc(figures, func(f view.Named) bool { return f.Path == t.Path }) {
			figures = append(figures, view.Named{Name: figure.Clean(t.Path), Path: t.Path})
		}
	}
	for _, f := range figures {
		page.Plots = append(page.Plots, overRuns(runs, f))
	}
	return execute(w, "trend.tmpl", page)
}

// trusted rules out the runs whose figures say more about the test than about the game.
func trusted(r *report.Report) bool { return r.Verdict == report.Pass || r.Verdict == report.Fail }

// lowerBound reports whether a figure is a capacity that the search did not reach.
func lowerBound(r *report.Report, path string) bool {
	return path == "capacity.bots" && r.Capacity != nil && r.Capacity.AtLeast
}

func trendCell(r *report.Report, path string) view.Cell {
	cell := view.Figure(r, path)
	if lowerBound(r, path) {
		cell.Text = "≥ " + cell.Text
	}
	if !trusted(r) {
		cell.Tone = view.Faint
	}
	return cell
}

func trendTile(runs []*report.Report, f view.Named) tile {
	latest := runs[len(runs)-1]
	t := newTile(latest, f.Name, f.Path, "")
	t.Value.Text = trendCell(latest, f.Path).Text
	for _, before := range slices.Backward(runs[:len(runs)-1]) {
		if t.Note == "" && trusted(before) {
			t.Note = "was " + trendCell(before, f.Path).Text
			if changed := changes(before, latest); changed != "" {
				t.Note += "; changed: " + changed
			}
		}
	}
	return t
}

func runName(runs []*report.Report, i int, layout string) string {
	if runs[i].Started.IsZero() {
		return fmt.Sprintf("run %d", i+1)
	}
	return runs[i].Started.UTC().Format(layout)
}

func overRuns(runs []*report.Report, f view.Named) plot {
	p := plot{title: f.Name, format: view.Format(f.Path), dots: true, xTicks: []chartdraw.Tick{{Value: -0.5}}}
	exact, bound := line{name: "measured"}, line{name: "at least"}
	if runs[len(runs)-1].Capacity != nil && f.Path != "capacity.bots" {
		p.note = "at each run's own capacity"
	}
	layout := "2 Jan"
	if runs[len(runs)-1].Started.Sub(runs[0].Started).Hours() < 20 {
		layout = "15:04"
	}
	for i, r := range runs {
		p.at = append(p.at, float64(i))
		p.labels = append(p.labels, runName(runs, i, "2 Jan 15:04")+": "+figure.Clean(string(r.Verdict)))
		if (len(runs)-1-i)%((len(runs)+5)/6) == 0 {
			p.xTicks = append(p.xTicks, chartdraw.Tick{Value: float64(i), Label: runName(runs, i, layout)})
		}
		if i > 0 && changes(runs[i-1], r) != "" {
			p.marks = append(p.marks, float64(i)-0.5)
		}
		exact.values, bound.values = append(exact.values, math.NaN()), append(bound.values, math.NaN())
		switch value, measured := r.Figure(f.Path); {
		case !measured || !trusted(r):
		case lowerBound(r, f.Path):
			bound.values[i] = value
		default:
			exact.values[i] = value
		}
	}
	p.xTicks = append(p.xTicks, chartdraw.Tick{Value: float64(len(runs)) - 0.5})
	if p.lines = []line{exact}; bound.measured() {
		p.lines = append(p.lines, bound)
	}
	for _, t := range runs[len(runs)-1].Thresholds {
		if t.Path == f.Path {
			p.limit = &limit{"threshold, " + p.format(t.Limit), t.Limit}
		}
	}
	return p
}

// changes names what, other than the game, differs between two runs.
func changes(before, after *report.Report) string {
	switch {
	case before.Scenario != after.Scenario:
		return "scenario"
	case before.Mode != after.Mode:
		return "mode"
	case after.Mode == report.Live && before.Machine != nil && after.Machine != nil &&
		(before.Machine.CPU != after.Machine.CPU || before.Machine.Cores != after.Machine.Cores):
		return "machine"
	case before.ChangedByHand || after.ChangedByHand:
		return "by hand"
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.Settings)), maps.Keys(after.Settings))
	slices.Sort(keys)
	for _, key := range keys {
		// A nightly job may vary its seed, and a search settles on its own number of bots.
		if before.Settings[key] != after.Settings[key] && key != "seed" && (key != "bots" || after.Capacity == nil) {
			return figure.Clean(key)
		}
	}
	return ""
}

// history lists the runs, the latest first.
func history(runs []*report.Report, figures []view.Named) view.Table {
	table := view.Table{Title: "Runs", Columns: []view.Column{{Name: "started (UTC)", Kind: view.Words}, {Name: "verdict", Kind: view.Words}}}
	for _, f := range figures {
		table.Columns = append(table.Columns, view.Column{Name: f.Name, Kind: view.Numbers})
	}
	table.Columns = append(table.Columns, view.Column{Name: "changed", Kind: view.Words})
	for i, r := range slices.Backward(runs) {
		row := []view.Cell{{Text: runName(runs, i, "2006-01-02 15:04")}, {Text: figure.Clean(string(r.Verdict)), Tone: view.VerdictTone(r.Verdict)}}
		for _, f := range figures {
			row = append(row, trendCell(r, f.Path))
		}
		table.Rows = append(table.Rows, append(row, view.Cell{Text: changes(runs[max(i-1, 0)], r), Tone: view.Doubt}))
	}
	return table
}

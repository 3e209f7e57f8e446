package html

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// trended are the figures that every trend follows. Those that the latest run has thresholds on join them.
var trended = []view.Named{
	{Name: "Players held", Path: heldPath},
	{Name: "Mispredicted", Path: "mispredictions.rate"},
	{Name: "Distance p99", Path: "mispredictions.distance.p99"},
	{Name: "Tick work p99", Path: "tick.work_ms.p99"},
	{Name: "Overruns", Path: "tick.overrun_rate"},
	{Name: "Truncated queries", Path: "queries.truncated"},
	{Name: "Snapshot age p99", Path: "network.snapshot_age_ms.p99"},
}

// trendPage is what trend.tmpl shows.
type trendPage struct {
	Nights []night
	Latest night
	// Marked are the nights that need a look, the latest first.
	Marked   []night
	Commands []report.Command
	Tiles    []tile
	Charts   []chart
	Runs     view.Table
}

// WriteTrend renders how the main figures moved over some runs, as a page for the folder dir. They
// are put in the order in which they started; those that do not say keep the order given.
func WriteTrend(w io.Writer, runs []*report.Report, dir string) error {
	if len(runs) == 0 {
		return errors.New("a trend needs at least one run")
	}
	runs = slices.Clone(runs)
	if !slices.ContainsFunc(runs, func(r *report.Report) bool { return r.Started.IsZero() }) {
		slices.SortStableFunc(runs, func(a, b *report.Report) int { return a.Started.Compare(b.Started) })
	}
	figures := slices.DeleteFunc(slices.Clone(trended), func(f view.Named) bool {
		return !slices.ContainsFunc(runs, func(r *report.Report) bool { _, measured := r.Figure(f.Path); return measured })
	})
	nights := nightsOf(runs, figures, dir)
	latest := nights[len(nights)-1]
	page := trendPage{Nights: nights, Latest: latest, Runs: history(nights, figures), Commands: latest.Next()}
	for _, n := range slices.Backward(nights) {
		if n.Mark != "" && len(page.Marked) < mostMarked {
			page.Marked = append(page.Marked, n)
		}
	}
	if commands := append(page.Marked, latest)[0].comparison(); commands != nil {
		page.Commands = commands
	}
	for _, f := range figures[:min(len(figures), 6)] {
		page.Tiles = append(page.Tiles, trendTile(latest, f))
	}
	for _, t := range latest.Thresholds {
		if !slices.ContainsFunc(figures, func(f view.Named) bool { return f.Path == t.Path }) {
			figures = append(figures, view.Named{Name: figure.Clean(t.Path), Path: t.Path})
		}
	}
	for _, f := range figures {
		if c := overNights(nights, f).draw(); c.Drawn {
			page.Charts = append(page.Charts, c)
		}
	}
	return execute(w, "trend.tmpl", page)
}

// mostMarked are told in full. The table has the rest.
const mostMarked = 5

func trendCell(r *report.Report, path string) view.Cell {
	cell := view.Figure(r, path)
	if path == heldPath && r.Capacity != nil {
		cell.Text = r.Capacity.Held()
	}
	if !view.Decided(r) {
		cell.Tone = view.Faint
	}
	return cell
}

func trendTile(latest night, f view.Named) tile {
	t := newTile(latest.Report, f.Name, f.Path, "")
	t.Value.Text = trendCell(latest.Report, f.Path).Text
	if t.Note == "" && latest.before != nil {
		t.Note = "was " + trendCell(latest.before.Report, f.Path).Text
	}
	return t
}

func overNights(nights []night, f view.Named) plot {
	first, latest := nights[0], nights[len(nights)-1]
	p := plot{title: f.Name, format: view.Format(f.Path), dots: true, whole: f.Path == heldPath, xTicks: axis{{Value: -0.5}}}
	p.lines = []line{{name: "measured"}, {name: "at least"}, {name: "fewer than"}}
	if latest.Capacity != nil && f.Path != heldPath {
		p.note = "at each run's own capacity"
	}
	layout := "2 Jan"
	if latest.Started.Sub(first.Started).Hours() < 20 {
		layout = "15:04"
	}
	for i, n := range nights {
		p.at, p.labels = append(p.at, float64(i)), append(p.labels, n.Name+": "+n.Standing.Word)
		p.tones, p.links, p.remarks = append(p.tones, n.Mark), append(p.links, n.Page), append(p.remarks, changeList(n.Changes))
		if (len(nights)-1-i)%((len(nights)+5)/6) == 0 {
			label := fmt.Sprint("run ", i+1)
			if !n.Started.IsZero() {
				label = n.Started.UTC().Format(layout)
			}
			p.xTicks = append(p.xTicks, tick{float64(i), label})
		}
		if slices.ContainsFunc(n.Changes, func(c change) bool { return c.ofTheTest }) {
			p.marks = append(p.marks, float64(i)-0.5)
		}
		for l := range p.lines {
			p.lines[l].values = append(p.lines[l].values, math.NaN())
		}
		switch value, measured := n.Figure(f.Path); {
		case !measured || !view.Decided(n.Report):
		case f.Path == heldPath && n.Capacity.AtLeast:
			p.lines[1].values[i] = value
		case f.Path == heldPath && n.Capacity.FewerThan() > 0:
			p.lines[2].values[i] = float64(n.Capacity.FewerThan())
		default:
			p.lines[0].values[i] = value
		}
	}
	p.xTicks = append(p.xTicks, tick{Value: float64(len(nights)) - 0.5})
	if !slices.ContainsFunc(p.lines[1:], line.measured) {
		p.lines = p.lines[:1]
	}
	for _, t := range latest.Thresholds {
		if t.Path == f.Path {
			p.limit = &limit{"threshold, " + p.format(t.Limit), t.Limit}
		}
	}
	return p
}

// history lists the runs, the latest first.
func history(nights []night, figures []view.Named) view.Table {
	table := view.Table{Title: "Runs", Columns: []view.Column{{Name: "run", Kind: view.Words}, {Name: "verdict", Kind: view.Words}}}
	for _, f := range figures {
		table.Columns = append(table.Columns, view.Column{Name: f.Name, Kind: view.Numbers})
	}
	for _, n := range slices.Backward(nights) {
		row := []view.Cell{{Text: n.Name, Link: n.Page, Hint: changeList(n.Changes)}, {Text: n.Standing.Word, Tone: n.Standing.Tone}}
		for _, f := range figures {
			row = append(row, trendCell(n.Report, f.Path))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

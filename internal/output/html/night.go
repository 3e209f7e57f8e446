package html

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/shell"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// FileName is the name of a run's page in its folder.
const FileName = "report.html"

// A night is one run of a trend.
type night struct {
	*report.Report
	Name     string
	Standing view.Standing
	// Page is the address of its own page, if that was kept.
	Page string
	// Mark is set if it needs a look.
	Mark view.Tone
	// Changes are since the run before. Moves are of the figures, since the last run that passed.
	Changes, Moves []change
	// before is the last earlier run that passed or failed, and Baseline the last that needed no look.
	before, Baseline *night
}

type change struct {
	What, From, To string
	// ofTheTest says that figures on its two sides cannot be compared.
	ofTheTest bool
}

// A capacity is marked when it is under this share of the one before.
const heldShare = 0.9

func nightsOf(runs []*report.Report, figures []view.Named, dir string) []night {
	nights := make([]night, len(runs))
	var before, baseline *night
	for i, r := range runs {
		n := &nights[i]
		*n = night{Report: r, Name: nameOf(r, i), Standing: view.StandingOf(r, view.Findings(r)), Page: pageOf(r, dir), before: before, Baseline: baseline}
		if i > 0 {
			n.Changes = changes(runs[i-1], r)
		}
		if r.Verdict != report.Pass {
			n.Mark = n.Standing.Tone
		} else if before != nil && fell(before.Capacity, r.Capacity) {
			n.Mark, n.Standing.Headline = view.Doubt, n.Standing.Headline+", down from "+before.Capacity.Held()
		}
		if view.Decided(r) {
			before = n
		}
		if n.Mark == "" {
			baseline = n
		} else if baseline != nil && view.Decided(r) {
			n.Moves = moves(baseline.Report, r, figures)
		}
	}
	return nights
}

func fell(before, after *report.Capacity) bool {
	return before != nil && after != nil && !after.AtLeast && float64(after.Bots) < heldShare*float64(before.Bots)
}

// nameOf is the run's folder, or else when it started.
func nameOf(r *report.Report, i int) string {
	switch {
	case r.Dir != "" && r.Dir != ".":
		return figure.Clean(filepath.Base(r.Dir))
	case r.Started.IsZero():
		return fmt.Sprint("run ", i+1)
	default:
		return r.Started.UTC().Format("2006-01-02 15:04")
	}
}

// pageOf is the way from a folder to a run's page.
func pageOf(r *report.Report, dir string) string {
	page, err := filepath.Abs(filepath.Join(r.Dir, FileName))
	if _, missing := os.Stat(page); r.Dir == "" || cmp.Or(err, missing) != nil {
		return ""
	}
	dir, _ = filepath.Abs(dir) // it has just worked for the page
	way, err := filepath.Rel(dir, page)
	if err != nil {
		return ""
	}
	return (&url.URL{Path: filepath.ToSlash(way)}).String()
}

// comparison is the command that tells whether a night differs from its baseline by more than noise.
func (n night) comparison() []report.Command {
	if n.Baseline == nil || n.Baseline.Dir == "" || n.Dir == "" || !view.Decided(n.Report) {
		return nil
	}
	return []report.Command{{Purpose: "tell a regression from noise", Line: "simulate compare " + shell.Word(n.Baseline.Dir) + " " + shell.Word(n.Dir)}}
}

func moves(before, after *report.Report, figures []view.Named) (all []change) {
	for _, f := range figures {
		if from, to := trendCell(before, f.Path).Text, trendCell(after, f.Path).Text; from != to {
			all = append(all, change{What: f.Name, From: from, To: to})
		}
	}
	return all
}

// changes lists what differs between two runs, other than their figures.
func changes(before, after *report.Report) (all []change) {
	add := func(what string, ofTheTest bool, of func(*report.Report) string) {
		if from, to := of(before), of(after); from != to {
			all = append(all, change{figure.Clean(what), figure.Clip(cmp.Or(from, "unset"), 80), figure.Clip(cmp.Or(to, "unset"), 80), ofTheTest})
		}
	}
	add("scenario", true, func(r *report.Report) string { return r.Scenario })
	add("mode", true, func(r *report.Report) string { return string(r.Mode) })
	add("changed by hand", true, func(r *report.Report) string { return fmt.Sprint(r.ChangedByHand) })
	add("the game's build", false, func(r *report.Report) string { return string(r.World.Build) })
	if before.Machine != nil && after.Machine != nil {
		if after.Mode == report.Live {
			add("machine", true, func(r *report.Report) string {
				return figure.Plural(r.Machine.Cores, "core") + " of " + string(r.Machine.CPU)
			})
		}
		add("simulate", false, func(r *report.Report) string { return string(r.Machine.Version) })
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.Settings)), maps.Keys(after.Settings))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		// A nightly job may vary its seed, and a search settles on its own number of bots.
		if key != "seed" && (key != "bots" || after.Capacity == nil) {
			add(key, true, func(r *report.Report) string { return r.Settings[key] })
		}
	}
	return all
}

// changeList tells the first few changes in a line.
func changeList(all []change) string {
	const most = 4
	var parts []string
	for _, c := range all[:min(len(all), most)] {
		parts = append(parts, fmt.Sprintf("%s from %s to %s", c.What, c.From, c.To))
	}
	if len(all) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(all)-most))
	}
	if parts == nil {
		return ""
	}
	return "Changed: " + strings.Join(parts, "; ")
}

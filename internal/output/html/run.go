package html

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/shell"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// runPage is what run.tmpl shows.
type runPage struct {
	*report.Report
	Standing view.Standing
	Findings []finding
	Remarks  []string
	Commands []report.Command
	// Ran is false for a report with no measurements, such as that of a check.
	Ran    bool
	Tiles  []tile
	Limits view.Table

	Search   *search
	Episodes episodeList
	// Opening is the episode that the viewer starts with.
	Opening  string
	Culprits []culpritRow
	Causes   view.Table
	Fields   view.Table
	Map      *worldMap
	Sections []section

	RollbackCosts, Setup, Host view.Table
	// Printed is the text report.
	Printed string
}

// A finding is one of view's, with a way from each clue to an episode.
type finding struct {
	view.Finding
	Links []link
}

func newRunPage(r *report.Report, kept []Episode) (runPage, error) {
	own, findings, episodes := view.Own(r.Mispredictions), view.Findings(r), shown(r, kept)
	page := runPage{
		Report: r, Standing: view.StandingOf(r, findings), Remarks: remarks(r), Commands: commands(r, findings),
		Ran: r.Mispredictions != nil || r.Tick != nil || r.Network != nil, Tiles: tiles(r), Limits: view.Thresholds(r),
		Search: newSearch(r), Episodes: episodes, Culprits: culpritRows(r, episodes),
		Causes: view.Causes(r, own), Fields: view.Fields(own), Map: newMap(r, episodes),
		RollbackCosts: view.RollbackCosts(r), Setup: settings(r), Host: host(r),
	}
	for _, f := range findings {
		links := make([]link, len(f.Clues))
		for i, clue := range f.Clues {
			links[i] = episodes.linkTo(clue.Cause, clue.Culprit)
			page.Opening = cmp.Or(page.Opening, links[i].Episode)
		}
		if !page.Ran {
			f.Topic = ""
		}
		page.Findings = append(page.Findings, finding{f, links})
	}
	if len(episodes) > 0 {
		page.Opening = cmp.Or(page.Opening, episodes[0].ID)
	}
	if page.Ran {
		page.Sections = sections(r)
	}
	var printed strings.Builder
	err := r.WriteText(&printed)
	page.Printed = figure.CleanLines(printed.String())
	return page, err
}

// commands are the text report's, and the search for a cure if a finding has a cause that it can try.
func commands(r *report.Report, findings []view.Finding) []report.Command {
	next, cure := r.Next(), "simulate cure "+shell.Scenario(r.Scenario, r.Overrides)
	curable := slices.ContainsFunc(findings, func(f view.Finding) bool {
		return slices.ContainsFunc(f.Clues, func(c view.Clue) bool { return cause.Curable(cause.Kind(c.Cause)) })
	})
	if adapted := r.Machine != nil && r.Machine.Adapter != ""; !curable || adapted || r.Mode == report.Traced || next[0].Line == cure {
		return next
	}
	return append([]report.Command{{Line: cure}}, next...)
}

// remarks are whatever else a reader must know before the figures.
func remarks(r *report.Report) (all []string) {
	if r.Capacity != nil && r.Capacity.Bots == 0 && len(r.Reasons) > 0 {
		all = append(all, r.Reasons[0])
	}
	if r.ChangedByHand {
		all = append(all, "This run was changed by hand, so it is not the scenario as written.")
	}
	if r.Tick != nil && r.Tick.Modelled {
		all = append(all, "Tick times are modelled from the scenario's costs and stalls, not measured.")
	}
	if r.Tick != nil && r.Tick.DroppedMs > 0 {
		all = append(all, "The server dropped "+figure.Millis(r.Tick.DroppedMs)+" of game time to keep up.")
	}
	if lacks := serverLacks(r); lacks != "" {
		all = append(all, lacks)
	}
	if r.Shard != nil {
		all = append(all, fmt.Sprintf("This is shard %d/%d alone.", r.Shard.Index, r.Shard.Count))
	}
	if r.Check != nil {
		for _, f := range r.Check.Findings {
			if f.Allowed {
				all = append(all, "The scenario allows "+f.Kind+": "+f.Message)
			}
		}
		if r.Mode == report.Checked && r.Check.Hash != "" {
			all = append(all, "The state hash is `"+string(r.Check.Hash)+"`.")
		}
		all = append(all, r.Check.Notes...)
	}
	return append(all, r.Notes...)
}

// serverLacks leaves out the ticks, which the report has a note on.
func serverLacks(r *report.Report) string {
	costs := map[string]string{
		"truth":   "does not tell what happened in each step, so causes are inferred from its snapshots",
		"journal": "sends no journal, so the run cannot be replayed",
	}
	var parts []string
	for _, lack := range r.ServerLacks {
		if costs[lack] != "" {
			parts = append(parts, costs[lack])
		}
	}
	if parts == nil {
		return ""
	}
	return "This server " + strings.Join(parts, ". It ") + "."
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
			"System", m.OS+"/"+m.Arch, "Go", m.Go, "simulate", string(m.Version), "Server", m.Server, "Adapter", m.Adapter, "Probe", m.Probe)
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

package cure

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// candidate is a change to try. The zero value changes nothing.
type candidate struct {
	change, location string
	// The change is made by overrides, or else by edit, which may write files in a folder.
	set  []string
	edit func(s *scenarios.Scenario, scratch string) error
	// obstacle says why it can be neither.
	obstacle string
	// examine leaves diagnosis on.
	examine bool
}

// suggesters give the changes that may cure a culprit. Raising epsilon is not among
// them: it hides an error from the report, and not from the player.
var suggesters = map[cause.Kind]func(*game.Game, report.Culprit) []candidate{
	cause.LateInput:   forLateInput,
	cause.OtherBody:   forOtherBody,
	cause.HiddenState: forHiddenState,
	cause.Overflow:    widenToFit,
	cause.Precision:   widenToExact,
	cause.Timestep: func(g *game.Game, _ report.Culprit) []candidate {
		return []candidate{setting(g, "step the client with the server's dt", "prediction.timestep", "null")}
	},
	cause.QueryCap: func(g *game.Game, _ report.Culprit) []candidate {
		limit := 4 * g.Scenario.Server.QueryCap
		return []candidate{setting(g, fmt.Sprintf("let a query keep %d hits", limit), "server.query_cap", limit)}
	},
}

// Culprits with under leastShare of those examined could not be the whole of a cure.
const (
	leastShare    = 0.02
	maxCandidates = 24
)

func candidatesFor(g *game.Game, examined *trial) (all []candidate) {
	culprits := examined.culprits()
	slices.SortStableFunc(culprits, func(a, b report.Culprit) int { return cmp.Compare(b.Count, a.Count) })
	var total int64
	byCause := map[string]int64{}
	for _, culprit := range culprits {
		total, byCause[culprit.Cause] = total+culprit.Count, byCause[culprit.Cause]+culprit.Count
	}
	for _, culprit := range culprits {
		if float64(byCause[culprit.Cause]) < leastShare*float64(total) {
			continue
		}
		for _, c := range suggest(g, culprit, examined) {
			if len(all) < maxCandidates && !slices.ContainsFunc(all, func(known candidate) bool { return known.change == c.change }) {
				all = append(all, c)
			}
		}
	}
	return all
}

func suggest(g *game.Game, culprit report.Culprit, examined *trial) (some []candidate) {
	kind := cause.Kind(culprit.Cause)
	if suggester := suggesters[kind]; suggester != nil {
		return suggester(g, culprit)
	}
	if kind == cause.Mixed {
		for _, part := range cause.All {
			if suggester := suggesters[part]; suggester != nil && examined.runs[0].Report.Mispredictions.Mixed[string(part)] > 0 {
				some = append(some, suggester(g, report.Culprit{})...)
			}
		}
	} else if remedy := cause.For(kind); remedy.Owner == cause.Game || remedy.Owner == cause.Design {
		some = []candidate{{change: remedy.Advice, obstacle: "it is a change to the game's own logic: " + culprit.Message}}
	}
	return some
}

func setting(g *game.Game, change, key string, value any) candidate {
	location := g.Scenario.Where(key)
	// A game that was run with no scenario has no place for a setting.
	if file, _, _ := strings.Cut(filepath.Base(location), ":"); strings.HasPrefix(location, g.Scenario.File) && isGame(file) {
		location = "the command line"
	}
	return candidate{change: change, location: location, set: []string{fmt.Sprintf("%s=%v", key, value)}}
}

func isGame(file string) bool {
	return scenarios.IsModule(file) || scenarios.IsLua(file) || strings.EqualFold(filepath.Ext(file), ".wasm")
}

func forLateInput(g *game.Game, _ report.Culprit) []candidate {
	some := []candidate{setting(g, "have the server repeat a missing input", "server.missing_input", "repeat")}
	if g.Scenario.Server.MissingInput == "repeat" {
		some[0] = setting(g, "have the server take a missing input as idle", "server.missing_input", "idle")
	}
	now := g.Scenario.Prediction
	for _, more := range []int{1, 3} {
		margin, copies := now.InputMargin+more, now.InputRedundancy+more
		some = append(some,
			setting(g, fmt.Sprintf("send inputs %d steps early", margin), "prediction.input_margin", margin),
			setting(g, fmt.Sprintf("send each input %d times", copies), "prediction.input_redundancy", copies))
	}
	// A copy of a lost input helps only if it is still in time, so against bursts of loss neither key helps alone.
	for _, more := range []int{1, 3} {
		margin := now.InputMargin + more
		copies := max(now.InputRedundancy+more, margin+1)
		both := setting(g, fmt.Sprintf("send inputs %d steps early, and each %d times", margin, copies), "prediction.input_margin", margin)
		both.set = append(both.set, fmt.Sprintf("prediction.input_redundancy=%d", copies))
		some = append(some, both)
	}
	return some
}

func forOtherBody(g *game.Game, culprit report.Culprit) (some []candidate) {
	server := g.Scenario.Server
	if culprit.Sight == cause.OutOfView && server.VisibleBodies > 0 {
		return []candidate{
			setting(g, fmt.Sprintf("send the nearest %d bodies", 2*server.VisibleBodies), "server.visible_bodies", 2*server.VisibleBodies),
			setting(g, "send every body", "server.visible_bodies", 0),
		}
	}
	for _, mode := range []string{"latest", "extrapolated", "interpolated"} {
		if mode != g.Scenario.Prediction.Proxies {
			some = append(some, setting(g, "place other bodies as "+mode, "prediction.proxies", mode))
		}
	}
	if server.SnapshotEvery > 1 {
		some = append(some, setting(g, "send a snapshot in every tick", "server.snapshot_every", 1))
	}
	name, _, _ := strings.Cut(culprit.Body, "/")
	if collection := g.Layout.Find(name); collection != nil && !collection.Predicted && g.Plain == nil {
		some = append(some, predictCollection(g, name))
	}
	return some
}

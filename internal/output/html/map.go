package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// worldMap is what the script draws as the map. Its type of the same name must agree.
type worldMap struct {
	Across int    `json:"across"`
	Up     int    `json:"up"`
	Spots  []spot `json:"spots"`
	// Layers can each be hidden, and Sample says how much of the run is drawn.
	Layers []layer `json:"-"`
	Sample string  `json:"-"`
}

// A layer is the spots of one kind, or of one cohort.
type layer struct{ Key, Class, Name string }

type spot struct {
	At [3]float32 `json:"at"`
	// Kind and Cohort are keys of layers.
	Kind    string  `json:"kind"`
	Cohort  string  `json:"cohort,omitempty"`
	Class   string  `json:"class"`
	Size    float32 `json:"size,omitempty"`
	Title   string  `json:"title"`
	Detail  string  `json:"detail"`
	Episode string  `json:"episode,omitempty"`
}

// newMap is nil if nothing went wrong that has a place. Spots come in the order in which the keyboard visits them.
func newMap(r *report.Report, episodes episodeList) *worldMap {
	if r.Map == nil || len(r.Map.Corrections)+len(r.Map.Truncations) == 0 {
		return nil
	}
	m := &worldMap{}
	m.Across, m.Up = view.Axes(r.Map)
	for _, e := range episodes {
		if path := e.Scene.Bodies[0].True; path[len(path)-1] != nil {
			m.Spots = append(m.Spots, spot{At: *path[len(path)-1], Kind: "episode", Class: causeColour(e.Cause), Title: e.Name, Detail: "Choose it to see its steps.", Episode: e.ID})
		}
	}
	cohorts, cohortOf := view.CohortNames(r), map[int]string{}
	for _, p := range r.Map.Bots {
		cohortOf[p.Bot] = p.Name
	}
	add := func(p report.Point, kind, title, detail string) {
		s := spot{At: [3]float32{float32(p.X), float32(p.Y), float32(p.Z)}, Kind: kind, Class: "rest", Size: float32(min(max(p.Size, 0), 1e12)), Title: figure.Clean(title)}
		// The first reports name the cohort only of a bot's last place.
		if at := slices.Index(cohorts, cmp.Or(p.Name, cohortOf[p.Bot])); kind == "truncation" {
			s.Class = "bad"
		} else if at >= 0 {
			s.Class, s.Cohort = cohortColour(at), fmt.Sprint("cohort", at)
			detail += ", cohort " + cohorts[at]
		} else if len(cohorts) < 2 {
			s.Class = cohortColour(0)
		}
		if s.Detail = figure.Clean(detail); view.Placed(p) {
			m.Spots = append(m.Spots, s)
		}
	}
	for _, p := range largestFirst(r.Map.Truncations) {
		add(p, "truncation", "Truncated: "+p.Name, "matched "+figure.Number(p.Size)+" bodies, at "+view.Seconds(p.Second))
	}
	for _, p := range largestFirst(r.Map.Corrections) {
		add(p, "correction", "Mispredicted by "+figure.Number(p.Size), fmt.Sprintf("bot %d at %s", p.Bot, view.Seconds(p.Second)))
	}
	for _, p := range r.Map.Bots {
		add(p, "bot", fmt.Sprintf("Bot %d", p.Bot), "where it last stood")
	}
	if len(m.Spots) == 0 {
		return nil
	}
	layers := []layer{{"episode", "diamond", "episodes"}, {"correction", "disc", "mispredictions"}, {"truncation", "triangle bad", "truncated queries"}, {"bot", "ring", "bots"}}
	for at, name := range cohorts {
		if len(cohorts) > 1 {
			layers = append(layers, layer{fmt.Sprint("cohort", at), "disc " + cohortColour(at), figure.Clean(name)})
		}
	}
	m.Layers = slices.DeleteFunc(layers, func(l layer) bool {
		return !slices.ContainsFunc(m.Spots, func(s spot) bool { return s.Kind == l.Key || s.Cohort == l.Key })
	})
	m.Sample = sampleOf(r)
	return m
}

// cohortColour starts away from the colours of the commonest causes, which the episodes have.
func cohortColour(at int) string { return seriesColour(at + 3) }

func largestFirst(points []report.Point) []report.Point {
	return slices.SortedStableFunc(slices.Values(points), func(a, b report.Point) int { return cmp.Compare(b.Size, a.Size) })
}

func sampleOf(r *report.Report) string {
	var parts []string
	add := func(points []report.Point, path, nouns string) {
		if total, _ := r.Figure(path); total > float64(len(points)) && len(points) > 0 {
			parts = append(parts, fmt.Sprintf("a sample of %s of the %s %s", figure.Count(len(points)), figure.Number(total), nouns))
		} else if len(points) > 0 {
			parts = append(parts, "all the "+nouns)
		}
	}
	add(r.Map.Corrections, "mispredictions.count", "mispredictions")
	add(r.Map.Truncations, "queries.truncated", "truncated queries")
	add(r.Map.Bots, "bots.joined", "bots")
	return "Shows " + strings.Join(parts, ", and ") + ". A larger disc is a longer misprediction."
}

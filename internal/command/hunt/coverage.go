package hunt

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// coverage is what the plays that were taken in have reached.
type coverage struct {
	report.Hunt
	schema  *layout.Schema
	extents extents
	queries measure.Tally
	// ran is the code that rooms or trials ran, and skipped the lines of the branches that some play did not, by offset.
	ran     code
	skipped map[int]string
}

// extents are the least and greatest value of each field, by collection. They are nil for one that had no row.
type extents [][]report.Extent

func (x *extents) add(schema *layout.Schema, c *layout.Collection, row []float64) {
	if *x == nil {
		*x = make(extents, len(schema.Collections))
	}
	if (*x)[c.Index] == nil {
		for _, field := range c.Fields {
			(*x)[c.Index] = append((*x)[c.Index], report.Extent{Collection: c.Name, Field: field.Name, Min: math.Inf(1), Max: math.Inf(-1)})
		}
	}
	for field, value := range row {
		if extent := &(*x)[c.Index][field]; value < extent.Min || value > extent.Max {
			extent.Min, extent.Max = min(extent.Min, value), max(extent.Max, value)
		}
	}
}

func (c *coverage) add(a *attempt) {
	c.schema = a.search.game.Layout
	c.Plays++
	c.Steps += int64(a.steps)
	c.LongestSteps = max(c.LongestSteps, int64(a.trail.Steps))
	c.queries.Add(&measure.Tally{Sites: a.sites})
	for index, fields := range a.extents {
		var least, greatest []float64
		for _, extent := range fields {
			least, greatest = append(least, extent.Min), append(greatest, extent.Max)
		}
		if fields != nil {
			c.extents.add(c.schema, c.schema.Collections[index], least)
			c.extents.add(c.schema, c.schema.Collections[index], greatest)
		}
	}
	for _, branches := range a.branches {
		c.ran = c.ran.union(ranIn(branches))
		for _, b := range branches {
			if c.skipped == nil {
				c.skipped = map[int]string{}
			}
			if b.Location != "" {
				c.skipped[b.At] = b.Location
			}
		}
	}
}

func (c *coverage) figures(a *archive) report.Hunt {
	h := c.Hunt
	h.Places, h.Reached = int64(a.places), []report.Extent{}
	for index, fields := range c.extents {
		for field, extent := range fields {
			if !slices.Contains(c.schema.Collections[index].IntentFields, field) {
				h.Reached = append(h.Reached, extent)
			}
		}
	}
	if c.skipped != nil {
		h.NotRun = []string{}
	}
	for _, offset := range slices.Sorted(maps.Keys(c.skipped)) {
		if line := c.skipped[offset]; !c.ran.has(offset) && !slices.Contains(h.NotRun, line) {
			h.NotRun = append(h.NotRun, line)
		}
	}
	return h
}

func (c *coverage) notes(g *game.Game) (notes []string) {
	for _, site := range c.queries.Sites {
		if site.Truncated > 0 {
			notes = append(notes, fmt.Sprintf("In the hunt, the query %q matched up to %s, past the cap of %d.", figure.Clip(site.Name, 80), figure.Count(site.MaxMatched), g.Scenario.Server.QueryCap))
		}
	}
	return notes
}

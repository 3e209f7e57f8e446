package collect

import (
	"maps"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// spawns is what became of the rows that some bots' steps made and removed.
type spawns struct {
	corrections
	made, removed       report.Sides
	withdrawn, unjudged int64
	// occurred is false until there is something to count.
	occurred bool
}

func (s *spawns) addCounts(counts *measure.Spawns) {
	if *counts == (measure.Spawns{}) {
		return
	}
	addSides(&s.made, counts.Made)
	addSides(&s.removed, counts.Removed)
	s.withdrawn += int64(counts.Withdrawn)
	s.unjudged += int64(counts.Unjudged)
	s.judged += int64(counts.Judged)
	s.occurred = true
}

func addSides(sum *report.Sides, sides measure.Sides) {
	sum.Both += int64(sides.Both)
	sum.ClientOnly += int64(sides.ClientOnly)
	sum.ServerOnly += int64(sides.ServerOnly)
}

func (s *spawns) figures(out sheet, schema *layout.Schema) *report.Spawns {
	if !s.occurred {
		return nil
	}
	figures := &report.Spawns{
		Made: s.made, Removed: s.removed, Withdrawn: s.withdrawn, Unjudged: s.unjudged,
		Judged: s.judged, Count: s.count, Distance: out.spread("distance", &s.distance), Fields: map[string]int64{},
		Causes: s.listed(), Culprits: s.culprits.list(),
	}
	for _, collection := range schema.Collections {
		for _, binding := range collection.Bindings {
			if collection.Spawnable {
				figures.Fields[collection.Fields[binding.Field].Name] = 0
			}
		}
	}
	maps.Copy(figures.Fields, s.fields)
	return verdict.Derive(figures, out.report)
}

package game

import (
	"simulate.example/simulate/internal/base/inferred"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// goSpawns is how many results of Spawn the rooms take their players from.
const goSpawns = 1024

// adoptPlain completes the source of a plain Go game. A panic in its Spawn becomes
// the fault of every host, so that it gets a report like any other.
func (s *Source) adoptPlain(described *inferred.Game, params map[string]any) {
	s.Notes, s.Plain = described.Notes, &Plain{Inputs: map[string]scenarios.Pattern{}}
	s.Plain.Legend = &layout.Legend{Words: []layout.Word{{Value: layout.Reserved, Text: "+Inf"}, {Value: -layout.Reserved, Text: "-Inf"}}}
	for name, values := range described.Inputs {
		pattern := scenarios.Pattern{Choose: values.Choose}
		if len(values.Choose) == 0 {
			pattern.Between = &world.Range{Min: values.Min, Max: values.Max}
		}
		s.Plain.Inputs[name] = pattern
	}
	defer func() {
		if value := recover(); value != nil {
			failure := engine.Panicked(value)
			s.Plain.Spawns = [][]float64{nil}
			s.NewHost = func(*layout.Schema) (engine.Host, error) { return nil, failure }
		}
	}()
	for number := range goSpawns {
		s.Plain.Spawns = append(s.Plain.Spawns, described.Spawn(rng.New(1, number, "plain spawn"), params))
	}
}

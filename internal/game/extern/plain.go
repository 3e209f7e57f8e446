package extern

import (
	"encoding/json"
	"fmt"
	"strconv"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
)

// plainDescription is what the Node host inferred of a module that exports spawn and step.
type plainDescription struct {
	// Plan is for the processes that play the game.
	Plan json.RawMessage `json:"plan"`
	// Patterns are the inputs, as a scenario's behavior.
	Patterns json.RawMessage `json:"patterns"`
	// Spawns are results of spawn, by field. They are text, since JSON loses the sign of 0.
	Spawns   [][]string     `json:"spawns"`
	Solitary bool           `json:"solitary"`
	Legend   *layout.Legend `json:"legend"`
}

func (d *plainDescription) read(name string) (*game.Plain, error) {
	behaving, err := scenarios.Parse("the inputs of "+name, fmt.Appendf(nil, `{"world": "plain", "behavior": %s}`, d.Patterns))
	if err != nil {
		return nil, err
	}
	plain := &game.Plain{Inputs: behaving.Behavior.Intents, Plan: d.Plan, Solitary: d.Solitary, Legend: d.Legend}
	for _, texts := range d.Spawns {
		row := make([]float64, len(texts))
		for i, text := range texts {
			if row[i], err = strconv.ParseFloat(text, 64); err != nil {
				return nil, fmt.Errorf("%s: a result of spawn: %w", name, err)
			}
		}
		plain.Spawns = append(plain.Spawns, row)
	}
	return plain, nil
}

package game

import (
	"errors"
	"slices"

	"simulate.example/simulate/internal/base/suggest"
)

// checkInputModel finds each latched intent that does not exist, and notes the keys that the model has no use for.
func (g *Game) checkInputModel() error {
	server := &g.Scenario.Server
	if server.Inputs != "queue" && server.InputsPerTick+server.InputQueue > 0 {
		g.note("server.inputs_per_tick and server.input_queue do nothing unless server.inputs is queue.")
	}
	var intents []string
	for _, field := range g.Layout.Input {
		intents = append(intents, field.Name)
	}
	var mistakes []error
	for _, name := range server.Latched() {
		if !slices.Contains(intents, name) {
			mistakes = append(mistakes, g.mistake("server.latch", "%s", suggest.Unknown("intent", name, intents)))
		}
	}
	return errors.Join(mistakes...)
}

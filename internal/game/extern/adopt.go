package extern

import (
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
)

// Adopt completes the source of a world that runs in this process, from a description such as a program gives.
func Adopt(description []byte, scenario *scenarios.Scenario, source *game.Source) error {
	build := source.Build
	p := &program{build: func([]string) string { return build }}
	return p.adopt(description, scenario, source)
}

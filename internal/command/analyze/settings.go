package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// keys are the parts of a scenario that bear on traces.
var keys = []string{"prediction.epsilon", "server.tick_rate", "thresholds"}

func applies(key string) bool {
	return slices.ContainsFunc(keys, func(known string) bool { return key == known || strings.HasPrefix(key, known+".") })
}

// blank stands in for the game that wrote the traces.
const blank = `{world: traces, schema: {bodies: {owned: true, fields: {x: f64}}}}`

// resolve returns the epsilon apart from the game, whose schema cannot know the traces' fields yet.
func resolve(overrides []string) (*game.Game, world.Epsilon, error) {
	for _, override := range overrides {
		if key, _, _ := strings.Cut(override, "="); !applies(strings.TrimSpace(key)) {
			return nil, nil, fmt.Errorf("--set %q: only these keys apply to traces: %s", override, strings.Join(keys, ", "))
		}
	}
	scenario, err := scenarios.Parse("analyze", []byte(blank), overrides...)
	if err != nil {
		return nil, nil, err
	}
	epsilon := scenario.Prediction.Epsilon
	scenario.Prediction.Epsilon = nil
	// The length is not known ahead, so the timeline is by the second.
	scenario.Duration = 0
	g, err := game.Resolve(scenario, game.Source{Predicts: true})
	return g, epsilon, err
}

// checkEpsilon refuses a key that names nothing, since a misspelt one would quietly leave the default.
func (a *analysis) checkEpsilon() error {
	known := append([]string{"default"}, a.judge.columns.names...)
	for _, key := range slices.Sorted(maps.Keys(a.judge.epsilon)) {
		if a.judged > 0 && a.model == nil && !slices.Contains(known, key) {
			return fmt.Errorf("--set prediction.epsilon: %s", suggest.Unknown("field", key, known))
		}
	}
	return nil
}

func (a *analysis) settings() map[string]string {
	resolved := *a.game
	scenario := *resolved.Scenario
	scenario.Prediction.Epsilon, resolved.Scenario = a.judge.epsilon, &scenario
	settings := resolved.Settings()
	maps.DeleteFunc(settings, func(key, _ string) bool { return !applies(key) })
	return settings
}

package extern

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

func TestADescriptionAsPeopleWriteIt(t *testing.T) {
	source := game.Source{Name: "w"}
	must(t, unbuilt.adopt([]byte(`{"epsilon": 0.5, "time_step": 0.1}`), &scenarios.Scenario{}, &source))
	equal(t, "tuning", source.Tuning, world.Tuning{Epsilon: world.Epsilon{"default": 0.5}})
	equal(t, "notes", source.Notes, []string{`The description of w has the key "time_step", which is not used. Did you mean "timestep"?`})
	for text, want := range map[string]string{
		`{"epsilon": "tight"}`: "must be a number",
		`{"epsilon": -1}`:      `the epsilon of "default" must be 0 or more`,
		`[]`:                   "its description must be an object",
		`{`:                    "not JSON",
	} {
		if err := unbuilt.adopt([]byte(text), &scenarios.Scenario{}, &source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzDescription(f *testing.F) {
	f.Add(`{"runtime": "C\u001b", "timestep": 0.02, "epsilon": {"default": 0.01, "vx": 1}, "renderLagTicks": 3, "\u001b": 1,
"schema": [{"name": "a", "owned": true, "fields": [{"name": "x", "type": "f32"}], "body": {"x": "x"}, "spawn": {"x": {"min": 0, "max": 1}}}]}`)
	f.Add(`{"epsilon": 2, "notes": ["\u001b"], "smoothingHalfLifeMs": 0, "maxPredictedBodies": 1}`)
	f.Add(`{"epsilon": {"\u001b": "\u001b"}}`)
	f.Add(`{"schema": [{"name": "\u001b", "fields": [{"name": "\u001b", "type": "f32"}], "intents": ["\u001b["]}]}`)
	scenario, err := scenarios.Parse("game.yaml", []byte("world: {exec: [w]}"))
	must(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		var source game.Source
		err := unbuilt.adopt([]byte(text), scenario, &source)
		shown := source.Runtime + strings.Join(source.Notes, "")
		if err != nil {
			shown += err.Error()
		} else if g, err := game.Resolve(scenario, source); err == nil && (len(g.Layout.Collections) == 0 || g.Timestep <= 0) {
			t.Errorf("accepted %d collections and a timestep of %v", len(g.Layout.Collections), g.Timestep)
		}
		if strings.Contains(shown, "\x1b") {
			t.Errorf("an escape got through: %q", shown)
		}
	})
}

var unbuilt = &program{build: func([]string) string { return "" }}

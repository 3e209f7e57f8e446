package run

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/scenarios"
)

func TestALiveRunSaysWhenItsSpeedIsNotTheGames(t *testing.T) {
	module := scenarios.World{Wasm: "./game.wasm"}
	for _, c := range []struct {
		world   scenarios.World
		options Options
		want    string
	}{
		{module, Options{}, "three times as long"},
		{scenarios.World{Lua: "./game.lua"}, Options{}, "gopher-lua"},
		{module, Options{Virtual: true}, ""},
		{module, Options{Server: target.Remote{Adapter: &target.Adapter{}}.Target()}, ""},
		{scenarios.World{Exec: []string{"./game"}}, Options{}, ""},
	} {
		g := toy{}.game(t)
		g.Scenario.World, g.Notes = c.world, nil
		if notes := strings.Join(New(g, c.options).Report().Notes, ""); !strings.Contains(notes, c.want) || c.want == "" && notes != "" {
			t.Errorf("%+v: the notes are %q, want %q", c.world, notes, c.want)
		}
	}
}

package drive

import (
	"encoding/json"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/scenarios"
)

// FuzzCall holds that any call gets one answer, and that a refusal is never a fault of ours.
func FuzzCall(f *testing.F) {
	scenario, err := scenarios.Parse("s.yaml", []byte("world: arena"))
	if err != nil {
		f.Fatal(err)
	}
	g, err := load.Game(f.Context(), scenario, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"call":"teleport","collection":"players","id":"p0","value":{"x":1e308}}`)
	f.Add(`{"call":"row","collection":"nothing","id":"p9"}`)
	f.Add(`{"call":"ids","collection":"nothing"}`)
	f.Add(`{"call":"setIntent","id":"p0","name":"jump","value":[]}`)
	f.Add(`{"call":"send","id":"p-1","name":"","value":null}`)
	f.Fuzz(func(t *testing.T, line string) {
		var c call
		if json.Unmarshal([]byte(line), &c) == nil && c.Ticks > 10 || strings.Contains(line, "\n") {
			return
		}
		var answers strings.Builder
		err := Serve(func() (*game.Game, error) { return g, nil }, strings.NewReader("{\"call\":\"join\"}\n"+line+"\n"), &answers)
		if got := answers.String(); err != nil || strings.Count(got, "\n") != 3 || strings.Contains(got, `"error":"runtime error`) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

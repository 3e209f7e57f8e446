package extern

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

func TestOneWorldIsTheSameInGoTypeScriptAndC(t *testing.T) {
	t.Parallel()
	definition := runner.World()
	inGo, err := game.Resolve(runnerScenario(t, scenarios.World{Name: "runner"}), game.FromGo(&definition, nil))
	must(t, err)
	wantHash, wantReads := stateHash(t, inGo), churn(t, inGo)
	for language, scenario := range map[string]func(testing.TB) *scenarios.Scenario{
		"C":          cScenario,
		"TypeScript": func(t testing.TB) *scenarios.Scenario { return runnerScenario(t, typeScriptRunner) },
	} {
		t.Run(language, func(t *testing.T) {
			g := resolve(t, scenario(t))
			equal(t, "state hash", stateHash(t, g), wantHash)
			for i, got := range churn(t, g) {
				if !slices.Equal(got, wantReads[i]) {
					t.Fatalf("read %d is %v, and in Go %v", i, got, wantReads[i])
				}
			}
		})
	}
}

func stateHash(t *testing.T, g *game.Game) string {
	result, err := check.Run(t.Context(), g, check.Options{Quick: true})
	must(t, err)
	if len(result.Findings) > 0 || result.Hash == "" {
		t.Fatalf("the check gave %+v", result)
	}
	return string(result.Hash)
}

// churn makes every kind of call in a seeded order, and returns all that it read.
// Its last batch is too large for one frame.
func churn(t *testing.T, g *game.Game) (reads []layout.Vector) {
	host, c, random := startHost(t, g), g.Layout.Collections[0], rng.New(1, 0, "churn")
	var worlds [3]engine.World
	var live [3][6]bool
	for call := range int64(60_000) {
		i, slot := random.IntN(3), random.IntN(6)
		row := []float64{random.Float64(), random.Float64(), 1, 2, float64(random.IntN(3) - 1), float64(random.IntN(2))}
		switch w, choice := worlds[i], random.IntN(100); {
		case w == nil:
			// A Go client would leave out the proxies that are out of range.
			worlds[i], live[i] = host.Open(engine.Options{Side: world.Server}), [6]bool{}
		case !live[i][slot]:
			w.Create(slot, c, "id", row)
			live[i][slot] = true
		case choice < 1:
			w.Close()
			worlds[i] = nil
		case choice < 5:
			w.Remove(slot)
			live[i][slot] = false
		case choice < 8:
			w.Pin(slot, &layout.Pin{Vector: c.NewVector(row), Drift: world.Vec3{X: 0.1, Y: row[0]}, From: call + 5, Span: 30})
		case choice < 15:
			w.Write(slot, c.NewVector(row))
		case choice < 30:
			w.SetRow(slot, row)
		case choice < 60:
			w.Update(0.1)
			w.Step(call, 1.0/60)
		case choice < 62 && call < 5000:
			must(t, host.Collect())
		default:
			reads = append(reads, make(layout.Vector, c.Width()))
			w.Read(slot, reads[len(reads)-1])
		}
	}
	must(t, host.Collect())
	return reads
}

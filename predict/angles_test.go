package predict

import (
	"math"
	"testing"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

func TestAnAngleIsDrawnTheShortWayRound(t *testing.T) {
	for kind, want := range map[world.Type]float64{world.Degrees: 0, world.F32: 180} {
		schema, err := layout.Compile(world.Schema{{Name: "cars", Fields: []world.Field{{Name: "lap", Type: kind}}, Body: map[string]string{"x": "lap"}}})
		if err != nil {
			t.Fatal(err)
		}
		p := Config{Schema: schema, Proxies: "latest", Trails: true, Tuning: world.Tuning{Timestep: 1, RenderLagTicks: 1}}.Start()
		p.Observe(&Snapshot{Step: 2, Rows: []Row{{Serial: 1, Values: []float64{350}}}})
		p.Observe(&Snapshot{Step: 4, Rows: []Row{{Serial: 1, Values: []float64{10}}}})
		var view world.View
		if p.View(&view); view.SeenStep != 3 || math.Mod(view.Others[0].Position.X, 360) != want {
			t.Errorf("%s: halfway from 350 to 10 is drawn as %+v", kind, view)
		}
	}
}

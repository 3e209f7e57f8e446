package predict

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// stage is a world that notes where its one proxy stands in each step.
type stage struct {
	proxy *world.Pose
	stood []float64
}

func (s *stage) CreateBody(string, string, world.Record) world.Body { return new(world.Pose) }
func (s *stage) RemoveBody(world.Body)                              {}
func (s *stage) ReadPose(body world.Body, into *world.Pose)         { *into = *body.(*world.Pose) }
func (s *stage) WritePose(body world.Body, pose world.Pose)         { *body.(*world.Pose) = pose }
func (s *stage) SetKinematic(body world.Body, _ bool)               { s.proxy = body.(*world.Pose) }
func (s *stage) Step(float64)                                       { s.stood = append(s.stood, s.proxy.X) }

func TestWhereAProxyStandsAndIsDrawn(t *testing.T) {
	// The other body is at x = step. The client is 3 steps ahead when it hears of step 8.
	for mode, want := range map[string][]float64{"latest": {8, 8}, "interpolated": {4, 5}, "extrapolated": {11, 12}} {
		s := &stage{}
		definition := world.Definition{
			Schema: world.Schema{{Name: "bodies", Owned: true, Fields: []world.Field{{Name: "x", Type: world.F32}}, Body: map[string]string{"x": "x"}}},
			New:    func(world.Context) world.Stepper { return s },
		}
		schema, err := layout.Compile(definition.Schema)
		if err != nil {
			t.Fatal(err)
		}
		p := Config{
			Schema: schema, World: engine.Native(&definition, schema, nil).Open(engine.Options{}), Proxies: mode, Trails: true,
			Tuning: world.Tuning{Timestep: 1, MaxPredictedBodies: 1, RenderLagTicks: 4},
		}.Start()
		for step := int64(2); step <= 8; step += 2 {
			p.Observe(&Snapshot{Step: step, Rows: []Row{{Serial: 1, Own: true, Values: []float64{0}}, {Serial: 2, Values: []float64{float64(step)}}}})
			for p.Present() < step+5 {
				p.Advance(nil)
			}
			if mispredictions, err := p.Settle(); err != nil || len(mispredictions) > 0 {
				t.Fatal(mispredictions, err)
			}
		}
		var view world.View
		if p.View(&view); !slices.Equal(s.stood[len(s.stood)-2:], want) || view.SeenStep != 6 || view.Others[0].Position.X != 6 {
			t.Errorf("%s: stood at %v, drawn as %+v", mode, s.stood, view)
		}
	}
}

package run

import (
	"math"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// gustyRink counts on a frame being a step: each step blows a skater along z by as much as
// the last frame was long. Mended, it goes by the step's own time.
type gustyRink struct {
	*rink
	mended bool
	frame  float64
}

func (r *gustyRink) Update(dt float64) { r.frame = dt }

func (r *gustyRink) Step(dt float64) {
	if r.rink.Step(dt); !r.mended {
		dt = r.frame
	}
	for _, b := range r.bodies {
		b.pose.Z += 6 * dt
	}
}

func playAtFrameRates(t *testing.T, stepper func(*rink) world.Stepper, overrides ...string) *report.Report {
	t.Helper()
	scenario, err := scenarios.Parse("toy.yaml", []byte(toyScenario+
		"cohorts: [{name: fast, count: 1, prediction: {frame_rate: 144}}, {name: slow, count: 1, prediction: {frame_rate: 40}}]\n"), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	definition := toy{}.definition()
	definition.New = func(context world.Context) world.Stepper { return stepper(&rink{context: context}) }
	g, err := game.Resolve(scenario, game.FromGo(&definition, nil))
	if err != nil {
		t.Fatal(err)
	}
	rep, err := Virtual(t.Context(), g, Options{Checked: &report.Check{}})
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func TestAStepThatUsesTheFramesTimeIsMispredictedByCohort(t *testing.T) {
	rep := playAtFrameRates(t, func(r *rink) world.Stepper { return &gustyRink{rink: r} })
	// A snapshot comes every two steps, at 60 a second.
	for name, frames := range map[string]float64{"fast": 144, "slow": 40} {
		if m := rep.Cohorts[name].Mispredictions; m.Count != m.Judged || !near(m.Distance.P50, 2*6*math.Abs(1/frames-1.0/60)) {
			t.Errorf("cohort %s: %d of %d mispredicted, by %v", name, m.Count, m.Judged, *m.Distance.P50)
		}
	}
	if m := rep.Cohorts["default"].Mispredictions; m.Count != 0 {
		t.Errorf("with a frame in each tick, %d were mispredicted", m.Count)
	}
}

func TestAFixedStepIsNotMispredictedAtAnyFrameRate(t *testing.T) {
	for _, model := range []string{"step", "queue"} {
		rep := playAtFrameRates(t, func(r *rink) world.Stepper { return &gustyRink{rink: r, mended: true} }, "server.inputs="+model, "prediction.input_margin=0")
		for name, cohort := range rep.Cohorts {
			if m := cohort.Mispredictions; m.Count != 0 || m.Judged < 85 || math.Abs(float64(*m.Steps)/float64(cohort.Bots)-180) > 1 {
				t.Errorf("%s, cohort %s: %d of %d mispredicted in %d steps", model, name, m.Count, m.Judged, *m.Steps)
			}
		}
	}
}

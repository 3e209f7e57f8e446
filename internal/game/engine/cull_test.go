package engine_test

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// cullingSpy has a range of 2 around its simulated body, which always reads as at 7.
type cullingSpy struct{ *spy }

func (cullingSpy) ProxyRange() float64 { return 2 }

func openCulling(t *testing.T, s *spy, options engine.Options) (engine.World, *layout.Collection) {
	t.Helper()
	_, cars := spyOn(t, s, nil)
	definition := &world.Definition{New: func(world.Context) world.Stepper { return cullingSpy{s} }}
	return engine.Native(definition, &layout.Schema{}, nil).Open(options), cars
}

func TestAProxyHasABodyOnlyWhileItIsInRange(t *testing.T) {
	s := &spy{}
	w, cars := openCulling(t, s, engine.Options{Side: world.Client})
	w.Create(0, cars, "own", []float64{7, 0, 0})
	w.Create(1, cars, "other", []float64{20, 5, 0})
	w.Pin(1, &layout.Pin{Vector: cars.NewVector([]float64{11, 6, 0}), Drift: world.Vec3{X: -2}, Span: 9})
	for step, want := range [][]string{
		{"create own", "pose own 7", "state own 0", "read own", "intent own 0"},
		{"read own", "create other", "pose other 20", "state other 5", "kinematic other", "intent own 0", "pose other 9", "state other 6"},
		{"read own", "intent own 0", "pose other 7", "state other 6"},
		{"read own", "intent own 0", "pose other 5", "state other 6"},
		{"read own", "remove other", "intent own 0"},
	} {
		s.calls = nil
		if w.Step(int64(step), 1); !slices.Equal(s.calls, append(want, "physics-update", "step 1")) {
			t.Errorf("step %d: %q", step, s.calls)
		}
	}
	s.calls = nil
	if w.Remove(1); len(s.calls) > 0 {
		t.Errorf("a proxy with no body was removed with %q", s.calls)
	}
}

func TestOnlyAPlainClientCulls(t *testing.T) {
	for options, want := range map[engine.Options]bool{
		{Side: world.Client}:                   true,
		{Side: world.Server}:                   false,
		{Side: world.Client, Audit: true}:      false,
		{Side: world.Client, EveryProxy: true}: false,
	} {
		if w, _ := openCulling(t, &spy{}, options); engine.Culls(w) != want {
			t.Errorf("%+v: culls is not %t", options, want)
		}
	}
}

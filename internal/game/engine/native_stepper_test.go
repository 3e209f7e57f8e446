package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

type (
	bare       struct{ world.Stepper }
	oldIntents struct{ bare }
	readsOnly  struct{ bare }
	ownUpdate  struct{ bare }
	mistyping  struct{ *spy }
)

func (oldIntents) ApplyIntent(world.Body, world.Record)              {}
func (readsOnly) ReadState(world.Body, world.Record)                 {}
func (ownUpdate) Update() error                                      { return nil }
func (mistyping) ApplyIntent(_ string, _ world.Body, r world.Record) { r.Get("og") }

func TestAMethodThatWouldNeverBeCalledIsAFault(t *testing.T) {
	for _, c := range []struct {
		stepper world.Stepper
		want    string
	}{
		{bare{}, "<nil>"}, {ownUpdate{}, "<nil>"}, {&spy{}, "<nil>"},
		{oldIntents{}, "oldIntents is not a world.IntentApplier"},
		{readsOnly{}, "give it both ReadState and WriteState"},
		{nil, "New returned nil"},
	} {
		host := engine.Native(&world.Definition{New: func(world.Context) world.Stepper { return c.stepper }}, &layout.Schema{}, nil)
		if host.Open(engine.Options{}); !strings.Contains(fmt.Sprint(host.Collect()), c.want) {
			t.Errorf("%T: got %v, want %s", c.stepper, host.Collect(), c.want)
		}
	}
}

func TestAMistypedFieldIsAFaultAtTheGamesLine(t *testing.T) {
	_, cars := spyOn(t, nil, nil)
	host := engine.Native(&world.Definition{New: func(world.Context) world.Stepper { return mistyping{&spy{}} }}, &layout.Schema{}, nil)
	w := host.Open(engine.Options{})
	w.Create(0, cars, "a", []float64{0, 0, 0})
	w.Step(1, 1)
	if got := fmt.Sprint(host.Collect()); !strings.Contains(got, `native_stepper_test.go:24: panic: the row has no field "og"`) {
		t.Error(got)
	}
}

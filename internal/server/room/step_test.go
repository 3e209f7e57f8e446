package room_test

import (
	"errors"
	"math"
	"testing"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

func TestAnUntouchedStepIsNoWriteAndOneCollect(t *testing.T) {
	for _, rules := range []*world.Rules{nil, {}} {
		f := open(t, rules)
		f.Join(0)
		f.inputs = func() { f.SetInput(0, []float64{1}) }
		for step := range 3 {
			f.host.collects = 0
			f.ticks(1)
			e := f.player("p0")
			equal(t, "before and after", []float64{e.Before[layout.X], e.After[layout.X]}, []float64{float64(step) / 10, float64(step+1) / 10})
			equal(t, "row", e.Values, []float64{float64(float32(e.After[layout.X])), 0, 1, float64(step + 1), 100})
			equal(t, "written, overridden", []bool{e.Written, e.Overridden}, []bool{false, false})
			equal(t, "collects", f.host.collects, 1)
		}
	}
}

func TestWritesAreFoundByComparing(t *testing.T) {
	for name, test := range map[string]struct {
		write    func(world.Row)
		x, steps float64
		written  bool
	}{
		"a field":        {func(r world.Row) { r.Set("x", 1) }, 1, 1, true},
		"a pose":         {func(r world.Row) { r.SetPose(world.Pose{X: 0.1, QW: 1}) }, 0.1, 1, true},
		"state":          {func(r world.Row) { r.Set("steps", 8.5) }, 0, 9, true},
		"the body":       {func(r world.Row) { r.Body().(*puck).pose.X = 2 }, 2, 1, true},
		"body and field": {func(r world.Row) { r.Body().(*puck).steps = 5; r.Set("x", 3) }, 3, 5, true},
		"the same value": {func(r world.Row) { r.Set("x", 0); r.SetPose(r.Pose()) }, 0, 1, false},
		"a plain field":  {func(r world.Row) { r.Set("health", 1) }, 0, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, &world.Rules{Update: func(r world.Room, _ float64) {
				if r.Step() == 101 && r.Row("npcs", "1").Get("health") == 100 {
					test.write(r.Row("npcs", "0"))
					r.Row("npcs", "1").Set("health", 99)
				}
			}})
			f.ticks(1)
			must(t, f.tryTick(0))
			f.ticks(1)
			e := f.npc("0")
			equal(t, "before", []float64{e.Before[layout.X], e.Before[layout.PoseChannels]}, []float64{test.x, test.steps})
			equal(t, "written", []bool{e.Written, f.npc("1").Written}, []bool{test.written, false})
			f.ticks(1)
			equal(t, "written a step later", e.Written, false)
		})
	}
}

func TestAWriteReadsBackAtOnceAndReachesTheBodyAtTheStep(t *testing.T) {
	f := open(t, &world.Rules{})
	e := f.npc("0")
	e.Set("x", 4)
	equal(t, "row, pose, body", []float64{e.Get("x"), e.Pose().X, e.Body().(*puck).pose.X}, []float64{4, 4, 0})
	f.ticks(1)
	equal(t, "body", e.Body().(*puck).pose.X, 4)
}

func TestInputsStayIdleAndIgnoreNaN(t *testing.T) {
	f := open(t, nil)
	f.Join(0)
	f.ticks(1)
	f.SetInput(0, []float64{10})
	f.SetInput(5, []float64{10})
	f.ticks(2)
	f.SetInput(0, nil)
	f.ticks(1)
	f.SetInput(0, []float64{math.NaN()})
	f.ticks(1)
	equal(t, "x", f.player("p0").Get("x"), 2)
}

func TestAnOverrideLastsOneStep(t *testing.T) {
	for _, resend := range []bool{true, false} {
		f := open(t, &world.Rules{})
		f.Join(0)
		f.ticks(1)
		f.SetInput(0, []float64{50})
		if resend {
			f.inputs = func() { f.SetInput(0, []float64{50}) }
		}
		e := f.player("p0")
		e.Set("push", 10)
		f.ticks(1)
		equal(t, "clamped", []any{e.Get("x"), e.Applied[2], e.Overridden, e.Written}, []any{1.0, 10.0, true, false})
		f.ticks(1)
		equal(t, "free again", []any{e.Get("x"), e.Applied[2], e.Overridden}, []any{6.0, 50.0, false})
		e.Set("push", 50)
		f.ticks(1)
		equal(t, "set to the owner's own value", e.Overridden, false)
	}
}

func TestNonFiniteValuesFaultTheRoomOrKillAMortal(t *testing.T) {
	for name, spoil := range map[string]func(world.Row){
		"from the step": func(r world.Row) { r.Body().(*puck).pose.VY = math.NaN() },
		"past an f32":   func(r world.Row) { r.Body().(*puck).pose.VY = 1e300 },
		"from Set":      func(r world.Row) { r.Set("y", math.Inf(1)) },
		"from SetPose":  func(r world.Row) { r.SetPose(world.Pose{Y: math.NaN()}) },
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, &world.Rules{})
			spoil(f.npc("1"))
			failure, ok := errors.AsType[*fault.Fault](f.tryTick(1))
			if !ok || failure.Kind != fault.NonFinite || failure.Body != "npcs/1" || failure.Field != "y" {
				t.Errorf("got %+v", failure)
			}

			var causes []world.Death
			f = open(t, &world.Rules{
				Mortal: []world.Mortal{{Collection: "npcs", RespawnAfter: 1e12}},
				Died:   func(_ world.Room, _ world.Row, cause world.Death) { causes = append(causes, cause) },
			})
			spoil(f.npc("1"))
			for range 2 {
				f.ticks(1)
				equal(t, "y on the wire", f.npc("1").Get("y"), 0)
				equal(t, "non-finite entry", f.npc("1").After.NonFinite(), -1)
			}
			equal(t, "causes", causes, []world.Death{world.InvalidTransform})
		})
	}
}

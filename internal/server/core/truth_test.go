package core_test

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

func TestTheTruthSaysWhatHappenedInEachStep(t *testing.T) {
	const shoved = 100.1 // which the wire would round
	shove := before(4, func(room world.Room) {
		row := room.Row("sliders", "p0")
		pose := row.Pose()
		pose.X = shoved
		row.SetPose(pose)
	})
	override := before(5, func(room world.Room) { room.Row("sliders", "p0").Set("steer", -8) })
	m := start(t, world.Rules{PhysicsUpdate: func(room world.Room, dt float64) { shove(room, dt); override(room, dt) }})
	p := m.join(0)
	m.play(1)
	p.steer(2, 1)
	p.steer(4, 2, 4)
	m.play(4)
	serial := p.row("p0").Serial
	truth := m.Truth(evidence.Request{From: 2, To: 9, Serials: []uint32{serial}})
	// Later steps must not change an answer that was given.
	m.play(300)

	type step struct {
		before, after, steer float64
		missed, overridden   bool
	}
	var got []step
	for at := range truth.Steps {
		fact := truth.Find(truth.From+int64(at), serial)
		s := step{after: fact.After[layout.X], steer: fact.Applied[slider.Steer], missed: fact.Missed, overridden: fact.Overridden}
		if fact.Before != nil {
			s.before = fact.Before[layout.X]
		}
		got = append(got, s)
	}
	want := []step{
		{after: 1, steer: 1},
		{after: 2, steer: 1, missed: true},
		{before: shoved, after: shoved + 2, steer: 2},
		{after: shoved + 2 - 8, steer: -8, overridden: true},
	}
	if truth.From != 2 || !slices.Equal(got, want) {
		t.Errorf("from step %d:\n got %+v\nwant %+v", truth.From, got, want)
	}
}

func TestTheTruthCoversTheNearestBodies(t *testing.T) {
	m := start(t, crates(30, -1, 20, 2))
	p := m.join(0)
	m.play(3)
	for nearest, want := range map[int][]string{0: {"p0"}, 2: {"b", "d", "p0"}, 4: {"a", "b", "c", "d", "p0"}} {
		truth := m.Truth(evidence.Request{From: 1, To: 3, Serials: []uint32{p.row("p0").Serial}, Nearest: nearest})
		var got []string
		for _, fact := range truth.At(2) {
			got = append(got, fact.ID)
		}
		if !slices.Equal(got, want) || truth.Everyone != (nearest == 4) {
			t.Errorf("the %d nearest: got %v, want %v; everyone is %v", nearest, got, want, truth.Everyone)
		}
	}
}

func TestOldStepsAreForgottenAndNeverMistakenForNew(t *testing.T) {
	m := start(t, world.Rules{})
	p := m.join(0)
	p.steer(1, 1)
	m.play(1000)
	serial := p.row("p0").Serial
	truth := m.Truth(evidence.Request{From: 1, To: 2000, Serials: []uint32{serial}})
	if kept := int64(len(truth.Steps)); kept <= evidence.MaxSpan || kept == 1000 || truth.From+kept != 1001 {
		t.Fatalf("%d steps are kept, from %d", kept, truth.From)
	}
	for step := truth.From; step <= 1000; step++ {
		if x := truth.Find(step, serial).After[layout.X]; x != float64(step) {
			t.Fatalf("step %d has x = %v", step, x)
		}
	}
	for _, request := range []evidence.Request{{From: 1, To: 100, Serials: []uint32{serial}}, {Player: 9, From: 999, To: 1000, Serials: []uint32{serial}}} {
		if got := m.Truth(request).Steps; len(got) != 0 {
			t.Errorf("%+v got %d steps", request, len(got))
		}
	}
}

package core_test

import (
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

func TestAnIdleServerRunsOnePassATick(t *testing.T) {
	m := start(t, world.Rules{}, "server.tick_rate=60")
	m.join(0)
	for step := int64(1); step <= 600; step++ {
		if a := m.tick(); a.Step != step || a.Passes != 1 || a.Late != 0 || a.Work != 0 || a.Dropped != 0 {
			t.Fatalf("tick %d: %+v", step, a)
		}
	}
	if m.now != 10*time.Second {
		t.Errorf("600 ticks at 60 Hz took %v", m.now)
	}
}

func TestCatchingUpAfterAStall(t *testing.T) {
	for limit, want := range map[string]int{"server.max_passes=0": 5, "server.max_passes=5": 5, "server.max_passes=2": 2, "server.max_frame_time=65ms": 3} {
		t.Run(limit, func(t *testing.T) {
			m := start(t, world.Rules{}, limit)
			p := m.join(0)
			m.Stall(110 * time.Millisecond)
			m.tick()
			dropped := time.Duration(5-want) * slider.Period
			if a := m.tick(); a.Passes != want || a.Dropped != dropped || a.Late != 90*time.Millisecond || a.Step != int64(1+want) {
				t.Errorf("want %d passes, 90 ms late, with %v dropped: %+v", want, dropped, a)
			}
			if len(p.headers) != 2 || p.heard.Due != 6*slider.Period {
				t.Errorf("want one snapshot a tick, the last due at 120 ms: %+v", p.headers)
			}
			if a := m.tick(); a.Passes != 1 || a.Dropped != 0 || a.Start != 7*slider.Period {
				t.Errorf("want one pass, on time at 140 ms: %+v", a)
			}
		})
	}
}

func TestWorkIsChargedToTheStageThatDidIt(t *testing.T) {
	m := start(t, crates(1, 2), "server.pass_cost=3ms", "server.body_cost=1ms")
	m.join(0)
	m.tick()
	m.now = 3 * slider.Period
	m.Stall(time.Millisecond)
	account := m.tick()
	// Two passes, each of 3 ms and three bodies.
	want := map[string]time.Duration{"step": 12 * time.Millisecond, "stall": time.Millisecond}
	for _, stage := range account.Stages {
		if stage.Spent != want[stage.Name] || stage.Name == "step" && stage.Calls != 2 {
			t.Errorf("got %+v, want %v", stage, want[stage.Name])
		}
		delete(want, stage.Name)
	}
	if account.Work != 13*time.Millisecond || len(want) > 0 {
		t.Errorf("the work was %v, want 13 ms; stages missing: %v", account.Work, want)
	}
}

func TestRoomCodeRunsOnceATickAndOnceAPass(t *testing.T) {
	var calls []string
	var seconds []float64
	note := func(name string) func(world.Room, float64) {
		return func(room world.Room, dt float64) {
			for _, event := range room.Events() {
				calls = append(calls, event.Name)
			}
			calls, seconds = append(calls, name), append(seconds, dt)
		}
	}
	m := start(t, world.Rules{Update: note("tick"), PhysicsUpdate: note("pass")})
	m.join(0)
	m.tick()
	calls, seconds, m.now = nil, nil, 3*slider.Period
	m.tick()
	m.Post(world.Event{Name: "fire"})
	m.tick()
	m.tick()
	if want := []string{"tick", "pass", "pass", "fire", "tick", "fire", "pass", "tick", "pass"}; !slices.Equal(calls, want) {
		t.Errorf("got %v, want %v", calls, want)
	}
	if want := []float64{0.04, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02}; !slices.Equal(seconds, want) {
		t.Errorf("the calls were given %v seconds, want %v", seconds, want)
	}
}

package run

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func TestTheTickLoop(t *testing.T) {
	const stall = "events=[{at: 1010ms, stall: 105ms}]"
	for _, c := range []struct {
		name      string
		overrides []string
		passes    map[string]int64
		overruns  int64
		droppedMs float64
	}{
		{"idle", []string{"server.pass_cost=1us"}, map[string]int64{"1": 180}, 0, 0},
		{"one stall", []string{stall}, map[string]int64{"1": 174, "6": 1}, 1, 0},
		{"capped", []string{stall, "server.max_passes=3"}, map[string]int64{"1": 174, "3": 1}, 1, 50},
		{"clamped", []string{stall, "server.max_frame_time=50ms"}, map[string]int64{"1": 174, "3": 1}, 1, 50},
	} {
		t.Run(c.name, func(t *testing.T) {
			rep := toy{}.play(t, rig{}, c.overrides...)
			tick := rep.Tick
			maps.DeleteFunc(tick.Passes, func(_ string, count int64) bool { return count == 0 })
			if !maps.Equal(tick.Passes, c.passes) || *tick.Overruns != c.overruns || math.Abs(tick.DroppedMs-c.droppedMs) > 1e-3 || tick.Spiral || !tick.Modelled || rep.Verdict != report.Pass {
				t.Errorf("passes %v, %d overruns, %v ms dropped, spiral %v; %s", tick.Passes, *tick.Overruns, tick.DroppedMs, tick.Spiral, describe(rep))
			}
		})
	}
}

func TestASlowPassSpirals(t *testing.T) {
	rep := toy{}.play(t, rig{}, "server.pass_cost=25ms", "warmup=0s", "duration=10s")
	if rep.Verdict != report.Fail || !rep.Tick.Spiral || rep.Progress.MeasuredS != 10 {
		t.Errorf("spiral %v after %v s; %s", rep.Tick.Spiral, rep.Progress.MeasuredS, describe(rep))
	}
	// Each tick has half again as many passes as the last.
	for _, passes := range []string{"14", "21", "31", "47"} {
		if rep.Tick.Passes[passes] != 1 {
			t.Errorf("no tick of %s passes: %v", passes, rep.Tick.Passes)
		}
	}
}

func TestASpiralTooSteepForThreeTicksStillFails(t *testing.T) {
	if rep := (toy{}).play(t, rig{}, "server.pass_cost=500ms"); rep.Verdict != report.Fail || !rep.Tick.Spiral {
		t.Error(describe(rep))
	}
}

func TestACappedSlowServerRunsAtTwoThirdsSpeed(t *testing.T) {
	rep := toy{}.play(t, rig{}, "server.pass_cost=25ms", "server.max_passes=1", "duration=6s")
	if tick := rep.Tick; tick.Spiral || tick.Count < 240 || tick.Count > 241 || math.Abs(tick.DroppedMs-2000) > 17 {
		t.Errorf("%d ticks, %v ms dropped, spiral %v", tick.Count, tick.DroppedMs, tick.Spiral)
	}
	if !rep.Validity.OK || rep.Mispredictions.Count != 0 {
		t.Errorf("the bots did not follow the slipping clock: %s", describe(rep))
	}
}

func TestQueriesAreTruncatedOnlyPastTheCap(t *testing.T) {
	for matched, dropped := range map[int]int64{63: 0, 64: 0, 65: 1, 100: 36} {
		q := toy{pulling: true, crates: matched}.play(t, rig{}, "bots=1", "diagnosis=off").Queries
		if q.Calls != 180 || q.DroppedHits != 180*dropped || q.Truncated != 180*min(1, dropped) || q.Sites["pull"].MaxMatched != matched {
			t.Errorf("%d matched: %+v", matched, q)
		}
	}
}

func TestStagesRunInOrder(t *testing.T) {
	var order []string
	note := func(room world.Room, name string) {
		if len(order) < 9 {
			order = append(order, fmt.Sprint(name, "@", room.Step()))
		}
	}
	system := func(name string, phase world.Phase) world.System {
		return world.System{Name: name, Phase: phase, Collection: "skaters", Run: func(room world.Room, _ world.Query, _ float64) { note(room, name) }}
	}
	rules := func() world.Rules {
		return world.Rules{
			Opened:        func(room world.Room) { note(room, "opened") },
			Update:        func(room world.Room, _ float64) { note(room, "update") },
			PhysicsUpdate: func(room world.Room, _ float64) { note(room, "physics-update") },
			Systems:       []world.System{system("physics-system", world.PhysicsPhase), system("default-system", world.DefaultPhase)},
			Joined:        func(room world.Room, _ int) { note(room, "joined") },
			Died:          func(room world.Room, _ world.Row, _ world.Death) { note(room, "died") },
			Mortal:        []world.Mortal{{Collection: "skaters", Health: "fuel", RespawnAfter: -1}},
		}
	}
	toy{rules: rules}.play(t, rig{}, "bots=1")
	const want = "[opened@0 update@0 default-system@0 joined@0 physics-update@0 physics-system@0 died@1 update@1 default-system@1]"
	if fmt.Sprint(order) != want {
		t.Errorf("got  %v\nwant %v", order, want)
	}
}

func TestRoomsAreSeparateWorlds(t *testing.T) {
	crowd := toy{pushing: true, spread: 1}
	if rep := crowd.play(t, rig{}, "server.room_size=1", "behavior.steer={seek: {x: 0}}"); rep.Mispredictions.Count != 0 {
		t.Errorf("bots in rooms of their own met: %s", describe(rep))
	}
	if rep := crowd.play(t, rig{}, "server.room_size=2", "behavior.steer={seek: {x: 0}}"); rep.Mispredictions.Count == 0 {
		t.Errorf("bots in one room never met: %s", describe(rep))
	}
}

func TestAWakeLosesOnlyHiddenState(t *testing.T) {
	const wake = "events=[{at: 1050ms, wake: true}]"
	wantClean(t, toy{inertia: 0.8}.play(t, rig{}, wake))
	if rep := (toy{stamina: true}).play(t, rig{}, wake); rep.Mispredictions.Count == 0 {
		t.Errorf("the hidden counter outlived a wake: %s", describe(rep))
	}
}

func TestAVirtualRunIsTheSameForAnyWorkers(t *testing.T) {
	digests := map[string]string{}
	for _, c := range []struct{ workers, seed int }{{1, 1}, {2, 1}, {5, 1}, {2, 2}} {
		g := toy{pushing: true, spread: 6, predicted: true}.game(t, "bots=11", "ramp=500ms", "network=mobile", "diagnosis.per_second=50",
			"events=[{at: 1s, join: 3}, {at: 2s, leave: 4}]", fmt.Sprint("seed=", c.seed))
		rep, err := Virtual(t.Context(), g, Options{Checked: &report.Check{}, Workers: c.workers})
		if err != nil || rep.Mispredictions.Count == 0 || rep.Bots.Joined != 14 || rep.Bots.Left != 4 {
			t.Fatal(err, describe(rep), rep.Bots)
		}
		digests[string(rep.Digest)+describe(rep)] += fmt.Sprint(c.seed)
	}
	if len(digests) != 2 {
		t.Errorf("want one result for each seed, got %v", digests)
	}
}

func TestABotMayBeAddedByHandDuringTheRamp(t *testing.T) {
	session := New(toy{}.game(t, "ramp=1s"), Options{Virtual: true, Checked: &report.Check{}})
	session.AddBots(1)
	if rep := finish(t.Context(), t, session, nil); rep.Bots.Finished != 5 || rep.Verdict != report.Pass || rep.Mispredictions.Count != 0 {
		t.Errorf("%+v; %s", rep.Bots, describe(rep))
	}
}

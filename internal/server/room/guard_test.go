package room_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

func TestFiveFailuresRunningDisableACallback(t *testing.T) {
	f, calls := &fixture{}, 0
	must(t, f.start(t, &world.Rules{
		Update: func(world.Room, float64) {
			switch calls++; {
			case calls == 5:
				f.Spend(10 * time.Millisecond) // the budget itself is allowed
			case calls%2 == 0:
				f.Spend(11 * time.Millisecond)
			default:
				panic("oops")
			}
		},
		PhysicsUpdate: func(world.Room, float64) {},
	}))
	f.ticks(12)
	must(t, f.Wake())
	f.ticks(1)
	tick := f.account()
	equal(t, "calls", []int{calls, tick.Systems[0].Calls, tick.Systems[1].Calls}, []int{10, 10, 13})
	equal(t, "failures", len(tick.Failures), 9)
	for i, failure := range tick.Failures {
		equal(t, "disabled", failure.Disabled, i == 8)
	}
	if first := tick.Failures[0]; first.Message != "panic: oops" || !strings.Contains(first.Location, "guard_test.go:") {
		t.Errorf("got %+v", first)
	}
	equal(t, "over budget", tick.Failures[1], measure.Failure{System: "update", Message: "took 11ms, over its budget of 10ms"})
}

func TestMisuseIsAFailureAtTheCallersLine(t *testing.T) {
	for want, misuse := range map[string]func(world.Room){
		`no collection "ghosts"`: func(r world.Room) { r.Rows("ghosts") },
		`no field "mana"`:        func(r world.Room) { r.Row("npcs", "0").Set("mana", 1) },
		`no field "z"`:           func(r world.Room) { r.Add("npcs", "a", map[string]float64{"z": 1}) },
		`already has a row "0"`:  func(r world.Room) { r.Add("npcs", "0", nil) },
		"npcs/a is NaN":          func(r world.Room) { r.Add("npcs", "a", map[string]float64{"x": math.NaN()}) },
		"at most 65536 rows": func(r world.Room) {
			for {
				r.Add("scores", "", nil)
			}
		},
		"would follow itself": func(r world.Room) {
			r.Row("npcs", "0").Weld(r.Row("npcs", "1"))
			r.Row("npcs", "1").SetParent(r.Row("npcs", "0"), world.Pose{})
		},
	} {
		f := open(t, &world.Rules{Update: func(r world.Room, _ float64) { misuse(r) }})
		f.ticks(1)
		if got := f.account().Failures; len(got) != 1 || !strings.Contains(got[0].Message, want) || !strings.Contains(got[0].Location, "guard_test.go:") {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestALostHostIsFatalAndNoFailure(t *testing.T) {
	lost := &fault.Fault{Kind: fault.Hang, Message: "gone"}
	f := open(t, &world.Rules{Update: func(world.Room, float64) { panic(lost) }})
	f.host.fault = lost
	if err := f.Update(0); !errors.Is(err, lost) {
		t.Errorf("got %v", err)
	}
	equal(t, "failures", f.account().Failures, nil)
}

func TestRulesThatCannotStartAreRefused(t *testing.T) {
	run := func(world.Room, world.Query, float64) {}
	for want, rules := range map[string]world.Rules{
		"panic: no map":               {Opened: func(world.Room) { panic("no map") }},
		`"a" needs a name of its own`: {Systems: []world.System{{Name: "a", Run: run}, {Name: "a", Run: run}}},
		"no Run":                      {Systems: []world.System{{Name: "a"}}},
		`unknown phase "late"`:        {Systems: []world.System{{Name: "a", Phase: "late", Run: run}}},
		`no collection "ghosts"`:      {Systems: []world.System{{Name: "a", Collection: "ghosts", Run: run}}},
		`no field "mana"`:             {Systems: []world.System{{Name: "a", Collection: "npcs", Fields: []string{"mana"}, Run: run}}},
		`no collection "gods"`:        {Mortal: []world.Mortal{{Collection: "gods"}}},
		`no field "hp"`:               {Mortal: []world.Mortal{{Collection: "npcs", Health: "hp"}}},
	} {
		fault, ok := errors.AsType[*fault.Fault](new(fixture).start(t, &rules))
		if !ok || !strings.Contains(fault.Message, want) {
			t.Errorf("got %v, want %s", fault, want)
		}
	}
}

func TestAccountsAddUpAcrossRoomsAndThenReset(t *testing.T) {
	rooms, tick := []*fixture{{}, {}}, measure.Tick{}
	for _, f := range rooms {
		must(t, f.start(t, &world.Rules{
			Opened: func(world.Room) { f.context.Metrics.Gauge("doors", 3) },
			Joined: func(world.Room, int) { f.Spend(time.Millisecond) },
			Systems: []world.System{{Name: "slow", Phase: world.PhysicsPhase, Run: func(world.Room, world.Query, float64) {
				f.Spend(2 * time.Millisecond)
				f.context.Metrics.Count("hits", float64(f.context.Queries.Keep("look", 5)))
			}}},
		}))
		f.Join(0)
		must(t, f.tryTick(2))
		f.Account(&tick)
	}
	equal(t, "tick", tick, measure.Tick{
		Systems: []measure.Cost{
			{Name: "joined", Calls: 2, Spent: 2 * time.Millisecond, Stage: "joins"},
			{Name: "slow", Calls: 4, Spent: 8 * time.Millisecond, Stage: "physics-systems"},
		},
		Tally: measure.Tally{
			Sites:    []measure.Site{{Name: "look", Calls: 4, Truncated: 4, DroppedHits: 12, MaxMatched: 5}},
			Counters: []measure.Metric{{Name: "hits", Value: 8}},
			Gauges:   []measure.Metric{{Name: "doors", Value: 6}},
		},
	})
	equal(t, "the next tick", rooms[0].account(), measure.Tick{Tally: measure.Tally{Gauges: []measure.Metric{{Name: "doors", Value: 3}}}})
}

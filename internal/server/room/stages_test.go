package room_test

import (
	"fmt"
	"testing"

	"simulate.example/simulate/world"
)

func TestStagesRunInOrder(t *testing.T) {
	f := &fixture{}
	system := func(name string) func(world.Room, world.Query, float64) {
		return func(world.Room, world.Query, float64) { f.note(name) }
	}
	settings := &world.Settings{}
	must(t, f.start(t, &world.Rules{
		Opened: func(world.Room) { f.note("opened") },
		Update: func(r world.Room, _ float64) {
			f.note(fmt.Sprint("update, events ", len(r.Events())))
			settings.Gravity.Y--
			r.Row("npcs", "0").Set("health", 0)
		},
		PhysicsUpdate: func(r world.Room, dt float64) {
			f.note(fmt.Sprint("physics update after ", r.Step(), " by ", dt, ", events ", len(r.Events()), ", dead ", r.Row("npcs", "0").Dead()))
			settings.Gravity.Y -= 10
		},
		Systems: []world.System{
			{Name: "b", Phase: world.PhysicsPhase, Run: system("physics system")},
			{Name: "a", Run: system("default system")},
		},
		Joined:   func(world.Room, int) { f.note("joined") },
		Died:     func(r world.Room, _ world.Row, _ world.Death) { f.note(fmt.Sprint("died, events ", len(r.Events()))) },
		Mortal:   []world.Mortal{{Collection: "npcs", Health: "health", RespawnAfter: 1e12}},
		Settings: settings,
	}))
	f.inputs = func() { f.note("inputs") }
	f.Join(0)
	f.Post(world.Event{Name: "shot"})
	must(t, f.tryTick(2))
	must(t, f.tryTick(0))
	equal(t, "trace", f.trace, []string{
		"opened",
		"stepper update", "update, events 1", "default system", "joined", "gravity -1",
		"inputs", "physics update after 100 by 0.1, events 1, dead true", "physics system", "stepper physics update", "step",
		"inputs", "physics update after 101 by 0.1, events 1, dead true", "physics system", "stepper physics update", "step",
		"died, events 0",
		"stepper update", "update, events 0", "default system", "gravity -22",
	})
}

func TestPlayersComeAndGoInTheirStage(t *testing.T) {
	var seen []string
	look := func(r world.Room, player int) {
		owner, owned := r.Row("players", fmt.Sprint("p", player)).Owner()
		seen = append(seen, fmt.Sprint(owner, owned))
	}
	f := open(t, &world.Rules{Joined: look, Left: look})
	f.Join(7)
	f.Join(7)
	f.Leave(9)
	equal(t, "before the stage", f.names(), []string{"1 npcs/0", "2 npcs/1"})
	f.ticks(1)
	f.Leave(7)
	f.Join(7)
	f.ticks(1)
	equal(t, "after joining again", f.names(), []string{"1 npcs/0", "2 npcs/1", "4 players/p7"})
	equal(t, "callbacks", seen, []string{"7 true", "7 true", "7 true"})
	equal(t, "failures", f.account().Failures, nil)
}

func TestSpawnsFollowTheSeedAndThePlayerAlone(t *testing.T) {
	luck := func(seed string, order ...int) float64 {
		f := open(t, nil, "schema.scores.owned=true", "seed="+seed)
		for _, player := range order {
			f.Join(player)
		}
		f.ticks(1)
		return f.Row("scores", "p3").Get("luck")
	}
	if alone := luck("1", 3); alone != luck("1", 5, 4, 3) || alone == luck("2", 3) {
		t.Errorf("alone %v, after others %v, with another seed %v", alone, luck("1", 5, 4, 3), luck("2", 3))
	}
}

func TestRowsAreAddedAndRemovedWhileRanging(t *testing.T) {
	f := open(t, &world.Rules{})
	var visited []string
	for _, row := range f.Rows("npcs") {
		visited = append(visited, row.ID())
		row.Remove()
		row.Remove()
		f.Add("npcs", "", map[string]float64{"x": float64(len(f.Rows("npcs")) + len(visited)), "push": 10})
	}
	score := f.Add("scores", "red", map[string]float64{"points": 300})
	f.ticks(1)
	equal(t, "visited", visited, []string{"0", "1"})
	equal(t, "rows", f.names(), []string{"3 npcs/#3", "4 npcs/#4", "5 scores/red"})
	equal(t, "x", []float64{f.npc("#3").Get("x"), f.npc("#4").Get("x")}, []float64{3, 4})
	equal(t, "bodies", len(f.Stepper().(*rink).pucks), 2)
	equal(t, "points", score.Get("points"), 255)
	if f.Row("npcs", "0") != nil || score.Body() != nil {
		t.Error("a removed row is found, or a plain row has a body")
	}
}

func TestSystemsWriteBackOnlyWhatTheyChanged(t *testing.T) {
	f := open(t, &world.Rules{Systems: []world.System{{
		Name: "steer", Phase: world.PhysicsPhase, Collection: "npcs", Fields: []string{"health", "push", "x"},
		Run: func(_ world.Room, q world.Query, _ float64) {
			q.Columns[1][1] = q.Columns[0][1] / 100
			q.Rows[0].Set("health", 7)
		},
	}}})
	f.ticks(2)
	equal(t, "set on the row", f.npc("0").Get("health"), 7)
	equal(t, "steered in the same step", f.npc("1").After[0], 0.2)
	equal(t, "an untouched column wrote the body", f.npc("1").Written, false)
}

func TestRewind(t *testing.T) {
	f := open(t, &world.Rules{})
	f.npc("0").Set("push", 10)
	equal(t, "before the room opened", f.Rewind(99).Step(), 100)
	f.ticks(5)
	f.npc("0").Remove()
	f.Add("npcs", "late", nil)
	f.ticks(1)
	type found struct {
		Step        int64
		Clamped     bool
		X           float64
		First, Late bool
	}
	for step, want := range map[int64]found{
		-5: {103, true, 3, true, false}, 102: {103, true, 3, true, false}, 103: {103, false, 3, true, false},
		105: {105, false, 5, true, false}, 106: {106, false, 0, false, true}, 107: {106, true, 0, false, true},
	} {
		past := f.Rewind(step)
		pose, first := past.Pose("npcs", "0")
		_, late := past.Pose("npcs", "late")
		equal(t, fmt.Sprint("step ", step), found{past.Step(), past.Clamped(), pose.X, first, late}, want)
		equal(t, "requested", past.Requested(), step)
	}

	f = open(t, &world.Rules{}, "server.history=0")
	f.ticks(2)
	equal(t, "with no history", f.Rewind(101).Step(), 102)
}

func TestWakeKeepsOnlyTheRows(t *testing.T) {
	opened := 0
	f := open(t, &world.Rules{Opened: func(world.Room) { opened++ }})
	e := f.npc("0")
	e.Set("push", 1)
	f.ticks(1)
	must(t, f.Wake())
	body := e.Body().(*puck)
	equal(t, "x, state, hidden", []float64{body.pose.X, body.steps, body.hidden}, []float64{float64(float32(0.1)), 1, 0})
	equal(t, "opened", opened, 2)
	equal(t, "rows", f.names(), []string{"1 npcs/0", "2 npcs/1"})
	f.ticks(1)
	equal(t, "written", f.npc("1").Written, true)
	equal(t, "still steered", e.After[0], float64(float32(0.1))+0.1)
	f.ticks(1)
	equal(t, "written again", f.npc("1").Written, false)
}

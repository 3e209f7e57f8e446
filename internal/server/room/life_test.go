package room_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"simulate.example/simulate/world"
)

func TestDeathsAndRespawns(t *testing.T) {
	var deaths []string
	f := open(t, &world.Rules{
		Mortal: []world.Mortal{
			{Collection: "players", Health: "health", RespawnAfter: 300 * time.Millisecond},
			{Collection: "npcs", FallHeight: new(-5.0), RespawnAfter: -1},
		},
		Died: func(r world.Room, row world.Row, cause world.Death) {
			deaths = append(deaths, fmt.Sprint(row.ID(), " ", cause, " ", r.Step()))
		},
		Respawned: func(_ world.Room, row world.Row, from world.Pose) { row.Set("y", from.X) },
	})
	f.Join(0)
	f.ticks(1)
	f.SetInput(0, []float64{10})
	player := f.player("p0")
	player.Set("health", 0)
	f.npc("0").Set("y", -5)
	f.npc("1").Set("y", -5.01)
	f.ticks(3)
	equal(t, "deaths", deaths, []string{"1 fall 102", "p0 health 102"})
	equal(t, "rows", f.names(), []string{"1 npcs/0", "3 players/p0"})
	equal(t, "two steps on", []any{player.Dead(), player.Get("x")}, []any{true, 3.0})
	f.ticks(1)
	equal(t, "three steps on", []any{player.Dead(), player.Values}, []any{false, []float64{0, 4, 10, 0, 100}})
	f.ticks(1)
	equal(t, "the step after", []any{player.Written, player.Get("x"), len(deaths)}, []any{true, 1.0, 2})
}

func TestLifetimesRoundUpToWholeSteps(t *testing.T) {
	for lifetime, want := range map[time.Duration]int{-1: 1, 0: 1, time.Second / 60: 1, 50 * time.Millisecond: 3, 51 * time.Millisecond: 4, time.Second: 60} {
		f := open(t, &world.Rules{}, "server.tick_rate=60")
		f.npc("0").SetLifetime(lifetime)
		steps := 0
		for ; f.Row("npcs", "0") != nil && steps < 100; steps++ {
			f.ticks(1)
		}
		equal(t, lifetime.String(), steps, want)
	}
}

// quarterTurn about z takes x to y.
var quarterTurn = world.Pose{QZ: math.Sqrt2 / 2, QW: math.Sqrt2 / 2}

func TestChildrenFollowFromTheRootDown(t *testing.T) {
	f := open(t, &world.Rules{})
	grandchild, child, root := f.npc("0"), f.npc("1"), f.Add("npcs", "root", map[string]float64{"push": 10})
	pose := quarterTurn
	pose.WZ = 2
	root.SetPose(pose)
	grandchild.SetParent(child, world.Pose{Y: 1})
	local := quarterTurn
	local.X = 3
	child.SetParent(root, local)
	f.ticks(1)
	equal(t, "child", child.Pose(), world.Pose{X: 1, Y: 3, QZ: 1, VX: 4, WZ: 2})
	equal(t, "grandchild", grandchild.Pose(), world.Pose{X: 1, Y: 2, QZ: 1, VX: 6, WZ: 2})
	equal(t, "on the wire", grandchild.Get("y"), 2)
	seen, _ := f.Rewind(101).Pose("npcs", "0")
	equal(t, "in the history", seen, grandchild.Pose())

	grandchild.SetParent(nil, world.Pose{})
	root.Remove()
	equal(t, "rows", f.names(), []string{"1 npcs/0"})
}

func TestAWeldKeepsItsOffsetAndOutlivesItsLeader(t *testing.T) {
	f := open(t, &world.Rules{})
	leader, welded := f.npc("0"), f.npc("1")
	pose := quarterTurn
	pose.X = 5
	leader.SetPose(pose)
	welded.SetPose(world.Pose{X: 5, Y: 2, QW: 1})
	welded.Weld(leader)
	f.ticks(1)
	equal(t, "at rest", welded.Pose(), world.Pose{X: 5, Y: 2, QW: 1})
	leader.SetPose(world.Pose{QW: 1})
	f.ticks(1)
	equal(t, "turned back", welded.Pose(), world.Pose{X: 2, QZ: -quarterTurn.QZ, QW: quarterTurn.QW})
	leader.Remove()
	f.ticks(1)
	equal(t, "freed", f.npc("1").Pose().X, 2)
}

package main

import (
	"math"
	"testing"

	"simulate.example/simulate"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/worldtest"
)

func TestWorldIsDeterministic(t *testing.T) {
	worldtest.Check(t, skaters)
}

func TestShovedSkaterGlidesToAStop(t *testing.T) {
	room := worldtest.NewRoom(t, skaters)
	id := room.Join()
	room.Teleport("skaters", id, world.Vec3{X: 10})
	room.Impulse("skaters", id, world.Vec3{X: 6})
	room.Step(300)
	if x := room.Position("skaters", id).X; math.Abs(x-11.9) > 0.01 {
		t.Errorf("stopped at x = %v, want 11.9", x)
	}
}

// The scenario runs in virtual time, so it is quick and gives the same result every time.
func TestScenarioPasses(t *testing.T) {
	scenario, err := scenarios.Load("scenario.yaml")
	if err != nil {
		t.Fatal(err)
	}
	result, err := simulate.Run(t.Context(), scenario, skaters)
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != report.Pass {
		t.Errorf("%s: %q", result.Verdict, result.Reasons)
	}
}

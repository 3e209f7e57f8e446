package worldtest_test

import (
	"testing"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
	"simulate.example/simulate/world/worldtest"
)

// t stands for a test's own argument.
var t *testing.T

func ExampleCheck() {
	hash := worldtest.Check(t, runner.World(), "behavior.jump={press: 100ms, every: 1s}")
	t.Log("pin this with check.hash:", hash)
}

func ExampleNewRoom() {
	room := worldtest.NewRoom(t, runner.World())
	id := room.Join()
	room.Teleport("runners", id, world.Vec3{X: 10})
	room.SetIntent(id, "move", 1)
	room.Step(60)
	if x := room.Position("runners", id).X; x < 15.9 {
		t.Errorf("ran only as far as %v", x)
	}
}

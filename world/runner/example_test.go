package runner_test

import (
	"fmt"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

func ExampleWorld() {
	game := runner.World()
	row := world.Record{Fields: game.Schema[0].Fields, Values: make([]float64, len(game.Schema[0].Fields))}
	track := game.New(world.Context{})
	body := track.CreateBody("runners", "p0", row)

	row.Set("move", 1)
	row.Set("jump", 1)
	for step := 1; step <= 48; step++ {
		track.(world.IntentApplier).ApplyIntent("runners", body, row)
		track.Step(1.0 / 60)
		row.Set("jump", 0)
		if step%24 == 0 {
			var pose world.Pose
			track.ReadPose(body, &pose)
			fmt.Printf("step %d: x %.2f, y %.2f\n", step, pose.X, pose.Y)
		}
	}
	// Output:
	// step 24: x 2.40, y 1.53
	// step 48: x 4.80, y 0.00
}

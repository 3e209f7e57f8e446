package space_test

import (
	"fmt"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/space"
)

// uncapped stands in for the Queries of a world.Context.
type uncapped struct{}

func (uncapped) Keep(_ string, matched int) int                 { return matched }
func (uncapped) KeepAt(_ string, matched int, _ world.Vec3) int { return matched }

func Example() {
	const characters, walls space.Group = 0, 1

	index := space.New[string](uncapped{}, 2)
	index.AddSphere("archer", world.Vec3{}, 0.5, characters)
	index.AddSphere("knight", world.Vec3{X: 6}, 0.5, characters)
	index.AddBox("wall", world.Vec3{X: 3}, world.Vec3{X: 0.25, Y: 2, Z: 4}, walls)

	fmt.Println(index.OverlapSphere("blast", world.Vec3{X: 5}, 5, space.Filter[string]{Skip: 1 << walls}))

	hit, _ := index.Raycast("arrow", world.Vec3{}, world.Vec3{X: 1}, 100, space.Filter[string]{Ignore: []string{"archer"}})
	fmt.Println(hit.Body, hit.Distance)
	// Output:
	// [knight archer]
	// wall 2.75
}

package arena_test

import (
	"fmt"

	"simulate.example/simulate/world/arena"
)

func ExampleWorld() {
	for _, collection := range arena.World().Schema {
		fmt.Println(collection.Name, collection.Owned, collection.Intents)
	}
	// Output:
	// players true [move_x move_z jump]
	// npcs false [move_x move_z jump]
	// pickups false []
	// bombs false []
}

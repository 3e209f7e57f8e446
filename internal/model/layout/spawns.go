package layout

import (
	"math/rand/v2"

	"simulate.example/simulate/internal/base/rng"
)

// PlayerRow is NewRow for a player who joins a run. Players take the collection's
// Spawns in turn, so that no two start alike by chance.
func (c *Collection) PlayerRow(seed uint64, player int, random *rand.Rand) []float64 {
	if len(c.Spawns) == 0 {
		return c.NewRow(random)
	}
	return c.spawned(rng.New(seed, 0, "spawns").IntN(len(c.Spawns)) + player)
}

// spawned returns one of Spawns, as the wire carries it.
func (c *Collection) spawned(number int) []float64 {
	row := make([]float64, len(c.Fields))
	for i, value := range c.Spawns[number%len(c.Spawns)] {
		row[i] = c.Fields[i].Type.Round(value)
	}
	return row
}

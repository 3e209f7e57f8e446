package game

import (
	"math"

	"simulate.example/simulate/world"
)

// Rules are those of one room.
type Rules struct {
	world.Rules
	// Close, if set, frees what they hold outside their world.
	Close func()
}

// RoomConfig is what a room module says of its server. A zero field says nothing.
type RoomConfig struct {
	// Name is the module's.
	Name     string
	Timestep float64
	History  int
	// HasWorld says that it builds the server's stepper.
	HasWorld bool
}

// layRoomConfig puts a room's history under the scenario's, and its timestep beside the world's.
func (g *Game) layRoomConfig() error {
	if server := &g.Scenario.Server; server.History == 0 && !g.Scenario.Wrote("server.history") {
		server.History = g.Room.History
	}
	room, exported := g.Room.Timestep, g.Tuning.Timestep
	if exported == 0 {
		g.Tuning.Timestep = room
	} else if room != 0 && math.Abs(room/exported-1) > 1e-9 {
		return g.mistake("room", "%s ticks %.10g times a second, but the timestep of %s makes it %.10g; give both the same rate. To try clients whose step is another length, set prediction.timestep",
			g.Room.Name, 1/room, g.Name, 1/exported)
	}
	return nil
}

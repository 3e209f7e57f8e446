// Package arena is the built-in game: characters run, jump and push each other
// inside four walls, while the server steers NPCs, hands out pickups and sets off
// bombs. Its stepper is pure, so its mispredictions are those of any such game:
// other bodies, server writes and late inputs.
//
// It reads these params:
//
//	size     the length of a wall, in units (100)
//	npcs     characters that the server steers (12)
//	pickups  how many lie on the floor at a time (24)
//	blasts   bombs lit per second (2)
package arena

import "simulate.example/simulate/world"

// The collections.
const (
	players = "players"
	npcs    = "npcs"
	pickups = "pickups"
	bombs   = "bombs"
)

const fullHealth = 100

// World returns the game.
func World() world.Definition {
	return world.Definition{
		Name: "arena", Schema: schema(), New: newFloor, Rules: newRules,
		Params: map[string]world.Range{"size": {Min: 2, Max: 10000}, "npcs": {Max: 10000}, "pickups": {Max: 10000}, "blasts": {Max: 1000}},
	}
}

func schema() world.Schema {
	player := characters(players, world.Field{Name: "health", Type: world.U8}, world.Field{Name: "score", Type: world.U16})
	player.Owned = true
	// The rules place players in a run. A check has no rules, and this keeps its few bodies in contact.
	player.Spawn = map[string]world.Range{
		"x": {Min: -3, Max: 3}, "z": {Min: -3, Max: 3},
		"health": {Min: fullHealth, Max: fullHealth},
	}
	return world.Schema{player, characters(npcs), props(pickups), props(bombs, world.Field{Name: "fuse", Type: world.U8})}
}

func characters(name string, extra ...world.Field) world.Collection {
	c := placed(name, "x", "y", "z", "vx", "vy", "vz")
	c.Fields = append(c.Fields,
		world.Field{Name: "move_x", Type: world.F32}, world.Field{Name: "move_z", Type: world.F32},
		world.Field{Name: "jump", Type: world.U8}, world.Field{Name: "stun", Type: world.U8})
	c.Fields = append(c.Fields, extra...)
	c.Intents, c.State = []string{"move_x", "move_z", "jump"}, []string{"stun"}
	c.Shape = &world.Shape{Radius: radius}
	return c
}

// props have a place but no body: only the rules move them.
func props(name string, extra ...world.Field) world.Collection {
	c := placed(name, "x", "y", "z")
	c.Fields = append(c.Fields, extra...)
	return c
}

func placed(name string, channels ...string) world.Collection {
	c := world.Collection{Name: name, Body: map[string]string{}}
	for _, channel := range channels {
		c.Fields = append(c.Fields, world.Field{Name: channel, Type: world.F32})
		c.Body[channel] = channel
	}
	return c
}

// edgeOf is how far from the middle a character's centre can go.
func edgeOf(context world.Context) float64 {
	return single(float64(context.Number("size", 100)/2) - radius)
}

// single rounds as the wire does. A client that rebases then holds exactly what
// the server holds, and cannot land or touch a wall a step apart from it.
func single(value float64) float64 { return float64(float32(value)) }

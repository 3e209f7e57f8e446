package room

import (
	"strconv"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/server/luascript"
)

// arrival is a player who came or went since the last Joins stage.
type arrival struct {
	player  int
	leaving bool
}

// Join queues a player for the Joins stage.
func (r *Room) Join(player int) { r.arrivals = append(r.arrivals, arrival{player: player}) }

// Leave queues a player's departure for the Joins stage.
func (r *Room) Leave(player int) {
	r.arrivals = append(r.arrivals, arrival{player: player, leaving: true})
}

func (r *Room) admit(player int) {
	id := "p" + strconv.Itoa(player)
	spawns := rng.New(r.game.Scenario.Seed, player, "spawn")
	var rows []*Entity
	for _, c := range r.game.Layout.Owned {
		if squatter := r.tables[c.Index].byID[id]; squatter != nil {
			squatter.Remove()
		}
		rows = append(rows, r.create(c, id, player, c.PlayerRow(r.game.Scenario.Seed, player, spawns), spawns))
	}
	r.players[player] = rows
	r.call(r.script.joined, func() { r.script.Joined(r, player) })
	r.inLua(func(s *luascript.Scripts) { s.Joined(player) })
}

func (r *Room) dismiss(player int) {
	r.call(r.script.left, func() { r.script.Left(r, player) })
	r.inLua(func(s *luascript.Scripts) { s.Left(player) })
	for _, e := range r.players[player] {
		e.Remove()
	}
	delete(r.players, player)
}

// SetInput gives a player's intents for the next step, laid out as the schema's
// Input. Nil is idle. They stay until it is called again.
func (r *Room) SetInput(player int, input []float64) {
	for _, e := range r.players[player] {
		for i, field := range e.Layout.IntentFields {
			e.owners[field] = 0
			if input == nil {
				continue
			}
			// A client's NaN must not be able to fault the world.
			if value := e.Layout.Fields[field].Type.Round(input[e.Layout.InputOffset+i]); finite(value) {
				e.owners[field] = value
			}
		}
		e.obeyOwner()
	}
}

// obeyOwner gives the row its owner's intents, except those that room code holds.
func (e *Entity) obeyOwner() {
	for _, field := range e.Layout.IntentFields {
		if e.overrides&(1<<field) == 0 {
			e.Values[field] = e.owners[field]
		}
	}
}

// disobeys reports whether room code holds an intent at another value than the owner's.
func (e *Entity) disobeys() bool {
	for _, field := range e.Layout.IntentFields {
		if e.overrides&(1<<field) != 0 && e.Values[field] != e.owners[field] {
			return true
		}
	}
	return false
}

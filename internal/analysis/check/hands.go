package check

import (
	"slices"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/behave"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// hands steer the bodies of a scene while it is recorded. The server's rows get
// patterns too, in place of the room code that would steer them.
type hands struct {
	*checker
	scene   *scene
	drivers []*behave.Driver
	// scripted has the players that a script plays, by number.
	scripted []*scriptedPlayer
}

type scriptedPlayer struct {
	script   engine.Script
	decision engine.Decision
}

func (c *checker) newHands(sc *scene) *hands {
	h := &hands{checker: c, scene: sc, scripted: make([]*scriptedPlayer, players)}
	for _, b := range sc.bodies {
		var own layout.Schema
		for _, field := range b.collection.IntentFields {
			own.Input = append(own.Input, b.collection.Fields[field])
		}
		random := rng.New(seed, b.number, sc.name+"/behavior/"+b.collection.Name)
		h.drivers = append(h.drivers, behave.New(&own, b.behavior, c.game.Timestep, random))
		if sc.scripted && b.collection.Owned && b.behavior.Script != "" && h.scripted[b.number] == nil {
			h.scripted[b.number] = &scriptedPlayer{
				script:   c.host.Script(b.behavior.Script, random),
				decision: engine.Decision{Input: make([]float64, len(c.game.Layout.Input))},
			}
		}
	}
	return h
}

// next returns the rows for a step. One that does not change is the last step's.
func (h *hands) next(step int) [][]float64 {
	rows := slices.Clone(h.scene.rows[step-1])
	if h.scene.idle {
		return rows
	}
	if h.scene.scripted {
		h.decide(step - 1)
	}
	var buffer [layout.MaxFields]float64
	for i, b := range h.scene.bodies {
		input := buffer[:]
		if b.collection.Owned && h.scripted[b.number] != nil {
			input = h.scripted[b.number].decision.Input[b.collection.InputOffset:]
		} else {
			h.drivers[i].Next(filled(h.scene.frames[step-1][i]).Position(), input)
		}
		row := slices.Clone(rows[i])
		for n, field := range b.collection.IntentFields {
			row[field] = b.collection.Fields[field].Type.Round(input[n])
		}
		if !slices.Equal(row, rows[i]) {
			rows[i] = row
		}
	}
	return rows
}

// decide shows each script the scene as it stands after a step.
func (h *hands) decide(step int) {
	for number, player := range h.scripted {
		if player == nil {
			continue
		}
		view := &world.View{Bot: number, Step: int64(step), SeenStep: int64(step)}
		for i, b := range h.scene.bodies {
			vector, row := filled(h.scene.frames[step][i]), slices.Clone(h.scene.rows[step][i])
			b.collection.Sync(vector, row)
			seen := world.Seen{Collection: b.collection.Name, ID: b.id, Position: vector.Position(), Record: b.collection.Record(row)}
			if b.collection.Owned && b.number == number {
				view.Own = append(view.Own, seen)
			} else {
				view.Others = append(view.Others, seen)
			}
		}
		player.decision.Events = nil
		player.script.Decide(view, &player.decision)
	}
	h.collect()
}

func (h *hands) close() {
	for _, player := range h.scripted {
		if player != nil {
			player.script.Close()
		}
	}
}

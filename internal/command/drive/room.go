// Package drive steps one room by hand, with no network and no clock, for a
// game's own tests in Go and in TypeScript.
package drive

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/world"
)

// Room is a world and its rules as a server runs them.
type Room struct {
	game   *game.Game
	host   engine.Host
	room   *room.Room
	inputs map[string][]float64 // by the id of a player's rows
}

// Open opens a room with the rows that the server owns. The caller closes it.
func Open(g *game.Game) (*Room, error) {
	host, err := g.StartHost()
	if err != nil {
		return nil, err
	}
	r := &Room{game: g, host: host, inputs: map[string][]float64{}}
	if r.room, err = room.New(room.Config{Game: g, Host: host}); err != nil {
		_ = host.Close() // the room's fault says more
		return nil, err
	}
	return r, nil
}

// Close ends the room and its host.
func (r *Room) Close() {
	r.room.Close()
	_ = r.host.Close() // any fault has come through a step
}

// Join adds a player, and returns the id of its row in each owned collection.
func (r *Room) Join() (id string, err error) {
	player := len(r.inputs)
	id = "p" + strconv.Itoa(player)
	r.inputs[id] = make([]float64, len(r.game.Layout.Input))
	r.room.Join(player)
	return id, r.room.Joins()
}

// SetIntent holds a player's intent at a value until it is set again.
func (r *Room) SetIntent(id, intent string, value float64) error {
	player, err := r.player(id)
	if err != nil {
		return err
	}
	found, err := r.intent(intent)
	if err != nil {
		return err
	}
	for i, field := range r.game.Layout.Input {
		if field.Name == found.Name {
			r.inputs[id][i] = value
		}
	}
	r.room.SetInput(player, r.inputs[id])
	return nil
}

// intent also finds a plain game's input that has a prefix.
func (r *Room) intent(name string) (world.Field, error) {
	at := slices.IndexFunc(r.game.Layout.Input, func(f world.Field) bool { return f.Name == name || f.Name == "input."+name })
	if at < 0 {
		return world.Field{}, fmt.Errorf("%q is not an intent of an owned collection", name)
	}
	return r.game.Layout.Input[at], nil
}

// Send gives the next tick an event from a player who sees the present step.
func (r *Room) Send(id, name string, data any) error {
	player, err := r.player(id)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(data)
	if err == nil {
		r.room.Post(world.Event{Name: name, Player: player, Step: r.room.Step(), Data: encoded})
	}
	return err
}

// Step runs so many ticks, each of one step. It stops at the first callback that fails.
func (r *Room) Step(ticks int) error {
	rm, dt := r.room, float64(r.game.Timestep)
	stages := []func() error{
		func() error { return rm.Update(dt) }, func() error { return rm.DefaultSystems(dt) },
		rm.Joins, rm.Deaths, rm.PushSettings, rm.PhysicsUpdate, rm.PhysicsSystems,
		rm.Simulate, rm.Transforms, rm.ClearEvents, rm.Tail,
	}
	for range ticks {
		for _, stage := range stages {
			if err := stage(); err != nil {
				return err
			}
		}
		var account measure.Tick
		if rm.Account(&account); len(account.Failures) > 0 {
			failure := account.Failures[0]
			return fmt.Errorf("%s: %s failed: %s", failure.Location, failure.System, failure.Message)
		}
	}
	return nil
}

// Wake rebuilds the world and the rules from the rows, losing whatever they kept elsewhere.
func (r *Room) Wake() error { return r.room.Wake() }

// Row returns a row, to read or change as room code would.
func (r *Room) Row(collection, id string) (world.Row, error) {
	if r.game.Layout.Find(collection) == nil || r.room.Row(collection, id) == nil {
		return nil, fmt.Errorf("there is no row %s", engine.BodyName(collection, id))
	}
	return r.room.Row(collection, id), nil
}

// Teleport moves a body, and keeps its rotation and velocities.
func Teleport(row world.Row, to world.Vec3) {
	pose := row.Pose()
	pose.X, pose.Y, pose.Z = to.X, to.Y, to.Z
	row.SetPose(pose)
}

// Impulse adds to a body's velocity. There is no mass to divide by.
func Impulse(row world.Row, change world.Vec3) {
	pose := row.Pose()
	pose.VX, pose.VY, pose.VZ = pose.VX+change.X, pose.VY+change.Y, pose.VZ+change.Z
	row.SetPose(pose)
}

func (r *Room) player(id string) (int, error) {
	if _, joined := r.inputs[id]; !joined {
		return 0, fmt.Errorf("%q is not an id that Join returned", id)
	}
	return strconv.Atoi(id[1:])
}

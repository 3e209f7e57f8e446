// Package worldtest runs a Go world inside its author's tests: one room, stepped
// by hand, with no network and no clock.
//
// Its functions take overrides as the command's --set flag does, such as
// "params.crates=40" or "check.allow=[hidden-state]".
package worldtest

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Check runs every trial of `simulate check`, and fails the test for each finding
// that is not allowed. It returns the state hash, or "" if the world is impure.
func Check(t testing.TB, definition world.Definition, overrides ...string) (hash string) {
	t.Helper()
	result, err := check.Run(t.Context(), resolve(t, definition, overrides), check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range result.Findings {
		if finding.Allowed {
			t.Log(check.Text(finding))
		} else {
			t.Error(check.Text(finding))
		}
	}
	return string(result.Hash)
}

func resolve(t testing.TB, definition world.Definition, overrides []string) *game.Game {
	t.Helper()
	scenario, err := scenarios.Parse("worldtest", []byte("world: given"), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.FromGo(&definition, scenario.Params))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// Room is a world and its rules as a server runs them. A panic in either, or a
// name that they lack, ends the test.
type Room struct {
	t      testing.TB
	game   *game.Game
	room   *room.Room
	inputs map[string][]float64 // by the id of a player's rows
}

// NewRoom opens a room with the rows that the server owns, whose ids are "0",
// "1" and so on. It is closed when the test ends.
func NewRoom(t testing.TB, definition world.Definition, overrides ...string) *Room {
	t.Helper()
	r := &Room{t: t, game: resolve(t, definition, overrides), inputs: map[string][]float64{}}
	host, err := r.game.StartHost()
	r.must(err)
	r.room, err = room.New(room.Config{Game: r.game, Host: host})
	r.must(err)
	t.Cleanup(r.room.Close)
	return r
}

// Join adds a player, and returns the id of its row in each owned collection.
func (r *Room) Join() (id string) {
	r.t.Helper()
	player := len(r.inputs)
	id = "p" + strconv.Itoa(player)
	r.inputs[id] = make([]float64, len(r.game.Layout.Input))
	r.room.Join(player)
	r.must(r.room.Joins())
	return id
}

// SetIntent holds a player's intent at a value until it is set again.
func (r *Room) SetIntent(id, intent string, value float64) {
	r.t.Helper()
	player := r.player(id)
	if !slices.ContainsFunc(r.game.Layout.Input, func(f world.Field) bool { return f.Name == intent }) {
		r.t.Fatalf("%q is not an intent of an owned collection", intent)
	}
	for i, field := range r.game.Layout.Input {
		if field.Name == intent {
			r.inputs[id][i] = value
		}
	}
	r.room.SetInput(player, r.inputs[id])
}

// Send gives the next tick an event from a player who sees the present step.
func (r *Room) Send(id, name string, data any) {
	r.t.Helper()
	encoded, err := json.Marshal(data)
	r.must(err)
	r.room.Post(world.Event{Name: name, Player: r.player(id), Step: r.room.Step(), Data: encoded})
}

// Step runs so many ticks, each of one step.
func (r *Room) Step(ticks int) {
	r.t.Helper()
	rm, dt := r.room, float64(r.game.Timestep)
	for range ticks {
		r.must(rm.Update(dt))
		r.must(rm.DefaultSystems(dt))
		for _, stage := range []func() error{
			rm.Joins, rm.Deaths, rm.PushSettings, rm.PhysicsUpdate, rm.PhysicsSystems,
			rm.Simulate, rm.Transforms, rm.ClearEvents, rm.Tail,
		} {
			r.must(stage())
		}
		var account measure.Tick
		rm.Account(&account)
		for _, failure := range account.Failures {
			r.t.Fatalf("%s: %s failed: %s", failure.Location, failure.System, failure.Message)
		}
	}
}

// Wake rebuilds the world and the rules from the rows, losing whatever they kept elsewhere.
func (r *Room) Wake() {
	r.t.Helper()
	r.must(r.room.Wake())
}

// Row returns a row, to read or change as room code would.
func (r *Room) Row(collection, id string) world.Row {
	r.t.Helper()
	if r.game.Layout.Find(collection) == nil || r.room.Row(collection, id) == nil {
		r.t.Fatalf("there is no row %s", engine.BodyName(collection, id))
	}
	return r.room.Row(collection, id)
}

// Position returns where a body is, unrounded.
func (r *Room) Position(collection, id string) world.Vec3 {
	r.t.Helper()
	return r.Row(collection, id).Pose().Position()
}

// Teleport moves a body, and keeps its rotation and velocities.
func (r *Room) Teleport(collection, id string, to world.Vec3) {
	r.t.Helper()
	row := r.Row(collection, id)
	pose := row.Pose()
	pose.X, pose.Y, pose.Z = to.X, to.Y, to.Z
	row.SetPose(pose)
}

// Impulse adds to a body's velocity. There is no mass to divide by.
func (r *Room) Impulse(collection, id string, change world.Vec3) {
	r.t.Helper()
	row := r.Row(collection, id)
	pose := row.Pose()
	pose.VX, pose.VY, pose.VZ = pose.VX+change.X, pose.VY+change.Y, pose.VZ+change.Z
	row.SetPose(pose)
}

func (r *Room) player(id string) int {
	r.t.Helper()
	if _, joined := r.inputs[id]; !joined {
		r.t.Fatalf("%q is not an id that Join returned", id)
	}
	player, _ := strconv.Atoi(id[1:])
	return player
}

func (r *Room) must(err error) {
	r.t.Helper()
	if fault, ok := errors.AsType[*fault.Fault](err); ok {
		r.t.Fatalf("%v\n%s", err, fault.Stack)
	} else if err != nil {
		r.t.Fatal(err)
	}
}

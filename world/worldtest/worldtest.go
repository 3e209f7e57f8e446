// Package worldtest runs a Go world inside its author's tests: one room, stepped
// by hand, with no network and no clock.
//
// Its functions take overrides as the command's --set flag does, such as
// "params.crates=40" or "check.allow=[hidden-state]".
package worldtest

import (
	"errors"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/command/drive"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/fault"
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
	t    testing.TB
	room *drive.Room
}

// NewRoom opens a room with the rows that the server owns, whose ids are "0",
// "1" and so on. It is closed when the test ends.
func NewRoom(t testing.TB, definition world.Definition, overrides ...string) *Room {
	t.Helper()
	opened, err := drive.Open(resolve(t, definition, overrides))
	r := &Room{t: t, room: opened}
	r.must(err)
	t.Cleanup(opened.Close)
	return r
}

// Join adds a player, and returns the id of its row in each owned collection.
func (r *Room) Join() (id string) {
	r.t.Helper()
	id, err := r.room.Join()
	r.must(err)
	return id
}

// SetIntent holds a player's intent at a value until it is set again.
func (r *Room) SetIntent(id, intent string, value float64) {
	r.t.Helper()
	r.must(r.room.SetIntent(id, intent, value))
}

// Send gives the next tick an event from a player who sees the present step.
func (r *Room) Send(id, name string, data any) {
	r.t.Helper()
	r.must(r.room.Send(id, name, data))
}

// Step runs so many ticks, each of one step.
func (r *Room) Step(ticks int) {
	r.t.Helper()
	r.must(r.room.Step(ticks))
}

// Wake rebuilds the world and the rules from the rows, losing whatever they kept elsewhere.
func (r *Room) Wake() {
	r.t.Helper()
	r.must(r.room.Wake())
}

// Row returns a row, to read or change as room code would.
func (r *Room) Row(collection, id string) world.Row {
	r.t.Helper()
	row, err := r.room.Row(collection, id)
	r.must(err)
	return row
}

// Position returns where a body is, unrounded.
func (r *Room) Position(collection, id string) world.Vec3 {
	r.t.Helper()
	return r.Row(collection, id).Pose().Position()
}

// Teleport moves a body, and keeps its rotation and velocities.
func (r *Room) Teleport(collection, id string, to world.Vec3) {
	r.t.Helper()
	drive.Teleport(r.Row(collection, id), to)
}

// Impulse adds to a body's velocity. There is no mass to divide by.
func (r *Room) Impulse(collection, id string, change world.Vec3) {
	r.t.Helper()
	drive.Impulse(r.Row(collection, id), change)
}

func (r *Room) must(err error) {
	r.t.Helper()
	if fault, ok := errors.AsType[*fault.Fault](err); ok {
		r.t.Fatalf("%v\n%s", err, fault.Stack)
	} else if err != nil {
		r.t.Fatalf("%v", err)
	}
}

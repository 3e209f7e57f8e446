package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
)

// Spawns are the rows that one step asked to have removed and made. The world does
// neither itself: its caller decides, and calls Remove and then Create before the next step.
type Spawns struct {
	// Removed are slots.
	Removed []int
	Added   []Spawn
}

// Spawn is one row that a step asked for.
type Spawn struct {
	// By is the slot of the body that made it, or NoSlot.
	By         int
	Collection *layout.Collection
	Row        []float64
	// ID and Player are filled in by Resolve. Player is the id of the player whose
	// body made the row, or made its maker, and is otherwise empty.
	ID, Player string
}

// NoSlot is the maker of a row that no body made.
const NoSlot = -1

// Empty reports whether the step asked for nothing.
func (s *Spawns) Empty() bool { return len(s.Removed)+len(s.Added) == 0 }

// Reset empties the lists. The rows that they held stay valid.
func (s *Spawns) Reset() { s.Removed, s.Added = s.Removed[:0], s.Added[:0] }

// Resolve checks what a step asked for, rounds the new rows and names them. The
// function at gives the row in a slot, or a nil collection.
//
// A name is all that matches a client's row with the server's: p3@120 is the first
// that p3 made in step 120, and p3@120.2 the second in that collection.
func (s *Spawns) Resolve(step int64, at func(slot int) (*layout.Collection, string)) error {
	refuse := func(format string, args ...any) error {
		return &fault.Fault{Kind: fault.Crash, Step: step, Message: fmt.Sprintf("step %d ", step) + fmt.Sprintf(format, args...)}
	}
	slices.Sort(s.Removed)
	s.Removed = slices.Compact(s.Removed)
	for _, slot := range s.Removed {
		if collection, id := at(slot); collection == nil {
			return refuse("removed slot %d, which has no body", slot)
		} else if !collection.Spawnable {
			return refuse("removed %s, and %s", BodyName(collection.Name, id), notSpawnable(collection))
		}
	}
	type series struct {
		collection *layout.Collection
		player     string
	}
	made := map[series]int{}
	for i := range s.Added {
		spawn := &s.Added[i]
		if !spawn.Collection.Spawnable {
			return refuse("added a row, and %s", notSpawnable(spawn.Collection))
		}
		if spawn.By != NoSlot {
			collection, id := at(spawn.By)
			if collection == nil {
				return refuse("added a row by slot %d, which has no body", spawn.By)
			}
			if spawn.Player = id; !collection.Owned {
				spawn.Player, _ = SpawnedBy(collection, id)
			}
		}
		key := series{spawn.Collection, spawn.Player}
		spawn.ID = spawn.Player + "@" + strconv.FormatInt(step, 10)
		if made[key]++; made[key] > 1 {
			spawn.ID += "." + strconv.Itoa(made[key])
		}
		if err := spawn.round(step); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spawn) round(step int64) error {
	for i, field := range s.Collection.Fields {
		s.Row[i] = field.Type.Round(s.Row[i])
	}
	at := layout.Vector(s.Row).NonFinite()
	if at < 0 {
		return nil
	}
	body, field := BodyName(s.Collection.Name, s.ID), s.Collection.Fields[at].Name
	return &fault.Fault{
		Kind: fault.NonFinite, Step: step, Body: body, Field: field,
		Message: fmt.Sprintf("%s of the new row %s is %v at step %d", field, body, s.Row[at], step),
	}
}

// SpawnedBy reads the player and the step from a name that Resolve gave. Any other row has no player.
func SpawnedBy(collection *layout.Collection, id string) (player string, step int64) {
	if !collection.Spawnable {
		return "", 0
	}
	player, rest, _ := strings.Cut(id, "@")
	rest, _, _ = strings.Cut(rest, ".")
	step, err := strconv.ParseInt(rest, 10, 64)
	if err != nil {
		return "", 0
	}
	return player, step
}

func notSpawnable(collection *layout.Collection) string {
	return fmt.Sprintf("a step cannot add or remove rows of %s; mark that collection `spawnable` in the schema", collection.Name)
}

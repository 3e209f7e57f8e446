package room

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// table is the rows of one collection.
type table struct {
	layout *layout.Collection
	rows   []world.Row // by creation
	byID   map[string]*Entity
	mortal *mortal
}

// Entities lists the live rows in creation order. Do not change the slice.
func (r *Room) Entities() []*Entity {
	r.sweep()
	return r.entities
}

// Rows implements [world.Room].
func (r *Room) Rows(collection string) []world.Row {
	r.sweep()
	return r.table(collection).rows
}

// Row implements [world.Room].
func (r *Room) Row(collection, id string) world.Row {
	if e := r.table(collection).byID[id]; e != nil {
		return e
	}
	return nil
}

// Add implements [world.Room].
func (r *Room) Add(collection, id string, values map[string]float64) world.Row {
	t := r.table(collection)
	if id == "" {
		id = "#" + strconv.FormatUint(uint64(r.serial)+1, 10)
	}
	if t.byID[id] != nil {
		panic(fmt.Sprintf("%s already has a row %q; remove it first, or use another id", collection, id))
	}
	if len(r.Entities()) >= layout.MaxRows {
		panic(fmt.Sprintf("a room holds at most %d rows; remove some, or give them a lifetime", layout.MaxRows))
	}
	row := t.layout.NewRow(r.spawns)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field := fieldOf(t.layout, name)
		r.noteClamped(t.layout, id, field, values[name])
		if row[field] = t.layout.Fields[field].Type.Round(values[name]); !finite(row[field]) {
			panic(fmt.Sprintf("%s of the new row %s/%s is %v", name, collection, id, row[field]))
		}
	}
	return r.create(t.layout, id, -1, row, r.spawns)
}

func (r *Room) table(collection string) *table {
	c := r.game.Layout.Find(collection)
	if c == nil {
		panic(fmt.Sprintf("the schema has no collection %q", collection))
	}
	return &r.tables[c.Index]
}

func fieldOf(c *layout.Collection, name string) int {
	field := c.Field(name)
	if field < 0 {
		panic(fmt.Sprintf("collection %q has no field %q", c.Name, name))
	}
	return field
}

func (r *Room) create(c *layout.Collection, id string, player int, row []float64, spawns *rand.Rand) *Entity {
	r.serial++
	e := &Entity{
		Serial: r.serial, Layout: c, Name: id, Player: player, Maker: -1, Slot: -1,
		Values: row, Applied: slices.Clone(row), owners: slices.Clone(row),
		Before: c.NewVector(row), After: c.NewVector(row), Now: c.NewVector(row), rested: c.NewVector(row),
		room: r, spawns: spawns, born: r.step, expires: never,
	}
	if c.Physical() {
		e.Slot = r.takeSlot()
		e.build()
	}
	t := &r.tables[c.Index]
	t.rows, t.byID[id] = append(t.rows, e), e
	r.entities = append(r.entities, e)
	return e
}

func (r *Room) takeSlot() (slot int) {
	if last := len(r.freeSlots) - 1; last >= 0 {
		slot, r.freeSlots = r.freeSlots[last], r.freeSlots[:last]
		return slot
	}
	r.slots++
	return r.slots - 1
}

// Remove implements [world.Row].
func (e *Entity) Remove() {
	if e.removed {
		return
	}
	r := e.room
	e.removed, r.stale = true, true
	delete(r.tables[e.Layout.Index].byID, e.Name)
	if e.Slot >= 0 {
		r.world.Remove(e.Slot)
		r.freeSlots, e.Slot = append(r.freeSlots, e.Slot), -1
	}
	e.detach()
	for len(e.followers) > 0 {
		if follower := e.followers[len(e.followers)-1]; follower.welded {
			follower.detach()
		} else {
			follower.Remove()
		}
	}
}

// sweep drops removed rows from the lists. It makes new ones, because room code
// may be ranging over the old.
func (r *Room) sweep() {
	if !r.stale {
		return
	}
	r.stale = false
	r.entities = slices.DeleteFunc(slices.Clone(r.entities), func(e *Entity) bool { return e.removed })
	for i := range r.tables {
		if t := &r.tables[i]; len(t.rows) > len(t.byID) {
			t.rows = slices.DeleteFunc(slices.Clone(t.rows), func(row world.Row) bool { return row.(*Entity).removed })
		}
	}
}

package engine

import (
	"fmt"
	"maps"
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// nativeRows is the [world.Rows] of a Go world. It refuses by panicking, so that the fault has the game's line.
type nativeRows struct {
	world *nativeWorld
	// slots is nil unless the schema has a spawnable collection.
	slots    map[world.Body]int
	stepping bool
	asked    Spawns
}

func (r *nativeRows) Add(by world.Body, name string, values map[string]float64) {
	collection := r.world.host.schema.Find(name)
	if collection == nil {
		panic(fmt.Sprintf("the schema has no collection %q", name))
	}
	r.require(collection)
	spawn := Spawn{By: NoSlot, Collection: collection, Row: collection.NewRow(nil)}
	if by != nil {
		spawn.By = r.slotOf(by)
	}
	for _, field := range slices.Sorted(maps.Keys(values)) {
		collection.Record(spawn.Row).Set(field, values[field])
	}
	if len(r.asked.Added) >= layout.MaxRows {
		panic(fmt.Sprintf("one step added over %d rows; is it looping?", layout.MaxRows))
	}
	r.asked.Added = append(r.asked.Added, spawn)
}

func (r *nativeRows) Remove(body world.Body) {
	if r.slots == nil {
		panic("a step can remove only the rows of a collection that the schema marks `spawnable`")
	}
	slot := r.slotOf(body)
	r.require(r.world.slots[slot].collection)
	r.asked.Removed = append(r.asked.Removed, slot)
}

func (r *nativeRows) require(collection *layout.Collection) {
	if !collection.Spawnable {
		panic(notSpawnable(collection))
	}
	if !r.stepping {
		panic("Rows works only in ApplyIntent, PhysicsUpdate and Step; room code has room.Add and row.Remove")
	}
}

func (r *nativeRows) slotOf(body world.Body) int {
	slot, found := r.slots[body]
	if !found {
		panic(fmt.Sprintf("Rows was given a %T that is not one of the world's bodies; pass what CreateBody returned", body))
	}
	return slot
}

func (w *nativeWorld) ReadSpawns(into *Spawns) {
	into.Removed, into.Added = append(into.Removed[:0], w.spawns.asked.Removed...), append(into.Added[:0], w.spawns.asked.Added...)
}

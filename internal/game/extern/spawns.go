package extern

import (
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/layout"
)

// sendSpawnable names the collections whose rows a step may add and remove, if there are any.
func (h *host) sendSpawnable() {
	spawnable := slices.DeleteFunc(slices.Clone(h.schema.Collections), func(c *layout.Collection) bool { return !c.Spawnable })
	if len(spawnable) == 0 {
		return
	}
	w := h.begin(frame.Spawnable).U32(len(spawnable))
	for _, c := range spawnable {
		w.U32(c.Index)
	}
}

func (w *remoteWorld) ReadSpawns(into *engine.Spawns) {
	into.Reset()
	w.begin(frame.ReadSpawns)
	w.host.await(awaited{spawns: into})
}

func readSpawns(r *frame.Reader, schema *layout.Schema, into *engine.Spawns) error {
	for left := r.U32(); left > 0 && r.Err() == nil; left-- {
		into.Removed = append(into.Removed, r.U32())
	}
	added := r.U32()
	if added > layout.MaxRows {
		return frame.Malformed(fmt.Sprintf("a Spawns with %d new rows, where the limit is %d", added, layout.MaxRows))
	}
	for ; added > 0 && r.Err() == nil; added-- {
		by, index := r.U32(), r.U32()
		if index >= len(schema.Collections) {
			return frame.Malformed(fmt.Sprintf("a Spawns with a row of collection %d, which the schema lacks", index))
		}
		if by == math.MaxUint32 {
			by = engine.NoSlot
		}
		collection := schema.Collections[index]
		row := collection.NewRow(nil)
		for left := r.U32(); left > 0 && r.Err() == nil; left-- {
			field, value := r.U32(), r.F64()
			if field >= len(row) {
				return frame.Malformed(fmt.Sprintf("a Spawns with field %d of %s, which has %d", field, collection.Name, len(row)))
			}
			row[field] = value
		}
		into.Added = append(into.Added, engine.Spawn{By: by, Collection: collection, Row: row})
	}
	return nil
}

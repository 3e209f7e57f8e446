package core

import (
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/nearest"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/server/room"
)

// replica is a room as its snapshots see it, shared by all its clients.
type replica struct {
	rows, spare []*sharedRow // in creation order
	// Rows with no position are in everyone's view.
	unplaced []*sharedRow
	tree     nearest.Tree
}

// sharedRow remembers when each field last changed. A delta is then the fields
// that changed after the step a client acknowledged, so neither end keeps baselines.
type sharedRow struct {
	entity     *room.Entity
	serial     uint32
	placed     bool
	values     []float64
	changedAt  []int64
	lastChange int64

	// The last update that was encoded, which most clients need alike: all that
	// have the row as of a step from encodedFrom and before encodedUntil.
	encoded                   []byte
	encodedFrom, encodedUntil int64
	// wanted is scratch for packer.
	wanted uint64
}

// refresh brings the replica up to a step.
func (r *replica) refresh(entities []*room.Entity, step int64, clients map[int]*client) error {
	old := r.rows
	r.rows, r.unplaced, r.tree.Points = r.spare[:0], r.unplaced[:0], r.tree.Points[:0]
	r.spare = old
	for i, entity := range entities {
		for len(old) > 0 && old[0].serial < entity.Serial {
			old = old[1:]
		}
		var row *sharedRow
		if len(old) > 0 && old[0].serial == entity.Serial {
			row = old[0]
		} else if len(entity.Name) > wire.MaxID {
			return &fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf("the id %.40q is over %d bytes long", entity.Name, wire.MaxID)}
		} else {
			row = newSharedRow(entity)
		}
		row.update(entity, step)
		r.rows = append(r.rows, row)
		if row.placed {
			r.tree.Points = append(r.tree.Points, nearest.Point{At: row.position(), Index: i})
		} else {
			r.unplaced = append(r.unplaced, row)
		}
		if owner := clients[entity.Player]; owner != nil {
			owner.view.own = append(owner.view.own, row)
		} else if entity.Maker >= 0 && clients[entity.Maker] != nil {
			// It stays in view, or its maker could not tell its removal from its flying off.
			clients[entity.Maker].view.own = append(clients[entity.Maker].view.own, row)
		}
	}
	return nil
}

func newSharedRow(entity *room.Entity) *sharedRow {
	bindings := entity.Layout.Bindings
	return &sharedRow{
		serial:    entity.Serial,
		placed:    len(bindings) > 0 && bindings[0].Entry <= layout.Z,
		values:    slices.Clone(entity.Values),
		changedAt: make([]int64, len(entity.Values)),
	}
}

func (r *sharedRow) update(entity *room.Entity, step int64) {
	r.entity, r.encoded = entity, r.encoded[:0]
	for i, value := range entity.Values {
		if math.Float64bits(value) != math.Float64bits(r.values[i]) {
			r.values[i], r.changedAt[i], r.lastChange = value, step, step
		}
	}
}

func (r *sharedRow) position() (at [3]float64) {
	for _, b := range r.entity.Layout.Bindings {
		if b.Entry <= layout.Z {
			at[b.Entry] = r.values[b.Field]
		}
	}
	return at
}

// delta returns the entry for a client that has the row as of a step.
func (r *sharedRow) delta(since int64) []byte {
	if len(r.encoded) > 0 && r.encodedFrom <= since && since < r.encodedUntil {
		return r.encoded
	}
	var changed uint64
	r.encodedFrom, r.encodedUntil = 0, math.MaxInt64
	for i, at := range r.changedAt {
		if at > since {
			changed, r.encodedUntil = changed|1<<i, min(r.encodedUntil, at)
		} else {
			r.encodedFrom = max(r.encodedFrom, at)
		}
	}
	r.encoded = wire.AppendUpdate(r.encoded[:0], r.serial, r.entity.Layout, changed, r.values)
	return r.encoded
}

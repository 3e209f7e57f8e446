package extern

import (
	"math"

	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// mirror is what Node knows of a room's rows, so that only changes are sent.
type mirror struct {
	world *remoteWorld
	// tables is by collection, each in creation order.
	tables   [][]*mirrored
	byHandle map[int]*mirrored
	byRow    map[world.Row]*mirrored
	handles  int
}

// mirrored is one row. Its handle is its name on the pipe, from 1.
type mirrored struct {
	row        world.Row
	handle     int
	collection *layout.Collection
	values     []float64
	dead       bool
}

// fieldSet is an assignment that room code made. With no field, the code took the row's body, or for the row 0 the stepper.
type fieldSet struct {
	row, field int
	value      float64
	location   string
}

func newMirror(w *remoteWorld) mirror {
	return mirror{
		world: w, tables: make([][]*mirrored, len(w.host.schema.Collections)),
		byHandle: map[int]*mirrored{}, byRow: map[world.Row]*mirrored{},
	}
}

// sync tells Node of each row that came, went or changed.
func (m *mirror) sync(room world.Room) {
	m.syncMembers(room)
	for _, table := range m.tables {
		for _, known := range table {
			m.update(known, false)
		}
	}
}

// syncMembers tells Node only of the rows that came or went.
func (m *mirror) syncMembers(room world.Room) {
	for _, c := range m.world.host.schema.Collections {
		// Both lists are in creation order, so the rows that stayed come first.
		rows, kept := room.Rows(c.Name), m.tables[c.Index][:0]
		for _, known := range m.tables[c.Index] {
			if len(kept) < len(rows) && rows[len(kept)] == known.row {
				kept = append(kept, known)
			} else {
				m.remove(known)
			}
		}
		m.tables[c.Index] = kept
		for _, row := range rows[len(kept):] {
			m.add(c, row)
		}
	}
}

func (m *mirror) add(c *layout.Collection, row world.Row) *mirrored {
	m.handles++
	added := &mirrored{row: row, handle: m.handles, collection: c, values: make([]float64, len(c.Fields))}
	m.tables[c.Index] = append(m.tables[c.Index], added)
	m.byHandle[added.handle], m.byRow[row] = added, added
	player, owned := row.Owner()
	m.world.begin(frame.RowAdded).U32(added.handle).U32(c.Index).Text(row.ID()).Bool(owned).U32(player)
	m.update(added, true)
	return added
}

func (m *mirror) update(known *mirrored, changed bool) {
	for i, field := range known.collection.Fields {
		if value := known.row.Get(field.Name); math.Float64bits(value) != math.Float64bits(known.values[i]) {
			known.values[i], changed = value, true
		}
	}
	if dead := known.row.Dead(); changed || dead != known.dead {
		known.dead = dead
		m.world.begin(frame.RowChanged).U32(known.handle).Bool(dead).F64(known.values...)
	}
}

func (m *mirror) remove(known *mirrored) {
	delete(m.byHandle, known.handle)
	delete(m.byRow, known.row)
	m.world.begin(frame.RowRemoved).U32(known.handle)
}

// handle returns 0 for a row that is not in the room.
func (m *mirror) handle(row world.Row) int {
	if known := m.byRow[row]; known != nil {
		return known.handle
	}
	return 0
}

// apply makes an assignment. If the room rounds it, the next sync tells Node.
func (m *mirror) apply(room world.Room, set fieldSet) {
	switch known := m.byHandle[set.row]; {
	case set.row == 0:
		room.Stepper() // so that the room knows
	case known == nil:
	case set.field < 0 || set.field >= len(known.values):
		known.row.Body()
	default:
		known.values[set.field] = set.value
		known.row.Set(known.collection.Fields[set.field].Name, set.value)
	}
}

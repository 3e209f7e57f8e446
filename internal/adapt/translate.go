package adapt

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/layout"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/world"
)

// translator turns one bot's packets into an adapter's inputs, and an adapter's
// snapshots into packets. Each direction may have its own goroutine.
type translator struct {
	schema *layout.Schema
	// acked is the newest snapshot that the bot has applied.
	acked atomic.Int64

	last wire.Header
	// epoch is taken off the server's times, which may count from 1970.
	epoch   time.Duration
	serial  uint32
	rows    map[rowName]*knownRow
	scratch []float64
	// gone holds the first snapshot that each row was missing from, until the bot has applied one.
	gone map[uint32]int64
}

type rowName struct {
	collection, id string
	own            bool
}

type knownRow struct {
	serial uint32
	// listed is the last snapshot that held it.
	listed int64
}

func newTranslator(schema *layout.Schema) *translator {
	return &translator{schema: schema, rows: map[rowName]*knownRow{}, gone: map[uint32]int64{}}
}

func (t *translator) inputs(payload []byte) (adapter.Inputs, error) {
	var packet wire.Input
	fields := t.schema.Input
	if err := packet.Decode(payload, fields); err != nil {
		return adapter.Inputs{}, err
	}
	t.acked.Store(packet.Ack)
	inputs := adapter.Inputs{Sequence: packet.Sequence, First: packet.Step - int64(packet.Count) + 1}
	for i := range packet.Count {
		inputs.Steps = append(inputs.Steps, world.Record{Fields: fields, Values: packet.Values[i*len(fields):][:len(fields)]})
	}
	return inputs, nil
}

// snapshot returns nil for one that a newer has overtaken.
func (t *translator) snapshot(s *adapter.Snapshot) (payload []byte, err error) {
	switch {
	case t.last.Sequence == 0:
		t.epoch = s.Due
	case s.Step <= t.last.Step:
		return nil, nil
	case s.Due <= t.last.Due+t.epoch:
		return nil, errors.New("the adapter's snapshots must have a Due that rises with their Step")
	}
	if s.InputsLate < t.last.InputsLate || s.InputsDue < max(t.last.InputsDue, s.InputsLate) {
		return nil, errors.New("the adapter's InputsDue and InputsLate must be running totals, the second a part of the first")
	}
	if s.Echo == 0 {
		s.EchoArrived = s.Due
	} else if s.Sent < s.EchoArrived || s.EchoArrived == 0 {
		return nil, errors.New("the adapter's snapshots must have an EchoArrived with their Echo, and a Sent no earlier")
	}
	t.last = wire.Header{
		Complete: true, Sequence: t.last.Sequence + 1, Step: s.Step, Due: s.Due - t.epoch, Sent: s.Sent - t.epoch,
		Echo: s.Echo, EchoArrived: s.EchoArrived - t.epoch, InputsDue: s.InputsDue, InputsLate: s.InputsLate,
	}
	payload = t.last.Append(nil)
	if _, err := new(wire.Header).Decode(payload); err != nil {
		return nil, errors.New("the adapter's snapshots must have no negative or vast Step, Echo or total, and all their times on one clock")
	}
	for i := range s.Rows {
		if payload, err = t.appendRow(payload, &s.Rows[i]); err != nil {
			return nil, fmt.Errorf("the adapter's rows of %q: %w", s.Rows[i].Collection, err)
		}
	}
	return t.appendGone(payload), nil
}

func (t *translator) appendRow(to []byte, row *adapter.Row) ([]byte, error) {
	collection := t.schema.Find(row.Collection)
	switch {
	case collection == nil:
		return nil, errors.New("the schema has no such collection")
	case row.Own && !collection.Owned:
		return nil, errors.New("one is marked Own, but the collection is not owned")
	case len(row.ID) > wire.MaxID:
		return nil, fmt.Errorf("an id is over %d bytes", wire.MaxID)
	}
	t.scratch = t.scratch[:0]
	for _, field := range collection.Fields {
		value, given := row.Values[field.Name]
		if !given {
			return nil, fmt.Errorf("the field %q is missing", field.Name)
		}
		t.scratch = append(t.scratch, field.Type.Round(value))
	}
	name := rowName{row.Collection, row.ID, row.Own}
	known := t.rows[name]
	if known == nil {
		t.serial++
		known = &knownRow{serial: t.serial}
		t.rows[name] = known
	}
	if known.listed == t.last.Sequence {
		return nil, fmt.Errorf("two have the id %q", row.ID)
	}
	known.listed = t.last.Sequence
	return wire.AppendEnter(to, known.serial, row.Own, collection, row.ID, t.scratch), nil
}

func (t *translator) appendGone(to []byte) []byte {
	for name, known := range t.rows {
		if known.listed != t.last.Sequence {
			t.gone[known.serial] = t.last.Sequence
			delete(t.rows, name)
		}
	}
	acked := t.acked.Load()
	maps.DeleteFunc(t.gone, func(_ uint32, since int64) bool { return since <= acked })
	for _, serial := range slices.Sorted(maps.Keys(t.gone)) {
		to = wire.AppendGone(to, serial)
	}
	return to
}

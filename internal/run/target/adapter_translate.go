package target

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

// translator turns one bot's inputs into an adapter's, and an adapter's snapshots
// into a bot's. Each direction may have its own goroutine.
type translator struct {
	schema *layout.Schema
	last   wire.Header
	// epoch is taken off the server's times, which may count from 1970.
	epoch  time.Duration
	serial uint32
	rows   map[rowName]*knownRow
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
	return &translator{schema: schema, rows: map[rowName]*knownRow{}}
}

func (t *translator) inputs(input *wire.Input) adapter.Inputs {
	fields, values := t.schema.Input, slices.Clone(input.Values)
	inputs := adapter.Inputs{Sequence: input.Sequence, First: input.Step - int64(input.Count) + 1}
	for i := range input.Count {
		inputs.Steps = append(inputs.Steps, world.Record{Fields: fields, Values: values[i*len(fields):][:len(fields)]})
	}
	return inputs
}

// snapshot returns nil for one that a newer has overtaken.
func (t *translator) snapshot(s *adapter.Snapshot) (*bots.Snapshot, error) {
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
	if !t.last.InRange() {
		return nil, errors.New("the adapter's snapshots must have no negative or vast Step, Echo or total, and all their times on one clock")
	}
	decoded := &bots.Snapshot{Header: t.last, Rows: make([]predict.Row, len(s.Rows))}
	for i := range s.Rows {
		if err := t.fillRow(&decoded.Rows[i], &s.Rows[i]); err != nil {
			return nil, fmt.Errorf("the adapter's rows of %q: %w", s.Rows[i].Collection, err)
		}
	}
	for name, known := range t.rows {
		if known.listed != t.last.Sequence {
			decoded.Gone = append(decoded.Gone, known.serial)
			delete(t.rows, name)
		}
	}
	slices.Sort(decoded.Gone)
	return decoded, nil
}

func (t *translator) fillRow(into *predict.Row, row *adapter.Row) error {
	collection := t.schema.Find(row.Collection)
	switch {
	case collection == nil:
		return errors.New("the schema has no such collection")
	case row.Own && !collection.Owned:
		return errors.New("one is marked Own, but the collection is not owned")
	case len(row.ID) > wire.MaxID:
		return fmt.Errorf("an id is over %d bytes", wire.MaxID)
	}
	values := make([]float64, 0, len(collection.Fields))
	for _, field := range collection.Fields {
		value, given := row.Values[field.Name]
		if !given {
			return fmt.Errorf("the field %q is missing", field.Name)
		}
		values = append(values, field.Type.Round(value))
	}
	name := rowName{row.Collection, row.ID, row.Own}
	known := t.rows[name]
	if known == nil {
		t.serial++
		known = &knownRow{serial: t.serial}
		t.rows[name] = known
	}
	if known.listed == t.last.Sequence {
		return fmt.Errorf("two have the id %q", row.ID)
	}
	known.listed = t.last.Sequence
	*into = predict.Row{Serial: known.serial, Collection: collection.Index, ID: row.ID, Own: row.Own, Values: values}
	return nil
}

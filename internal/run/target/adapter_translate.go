package target

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

// translator turns one bot's inputs into an adapter's, and an adapter's snapshots
// into a bot's. Each direction may have its own goroutine.
type translator struct {
	schema *layout.Schema
	// acknowledged says that inputs name no step, and sent is then the seq of the newest.
	acknowledged bool
	sent         atomic.Int64
	last         wire.Header
	// clocked says that a snapshot has given the server's times.
	clocked bool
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

func newTranslator(g *game.Game) *translator {
	return &translator{schema: g.Layout, acknowledged: g.Scenario.Server.Acknowledges(), rows: map[rowName]*knownRow{}}
}

func (t *translator) inputs(input *wire.Input) adapter.Inputs {
	fields, values := t.schema.Input, slices.Clone(input.Values)
	inputs := adapter.Inputs{Sequence: input.Sequence, First: input.Step - int64(input.Count) + 1}
	for i := range input.Count {
		inputs.Steps = append(inputs.Steps, world.Record{Fields: fields, Values: values[i*len(fields):][:len(fields)]})
	}
	t.sent.Store(input.Step)
	return inputs
}

// snapshot returns nil for one that a newer has overtaken.
func (t *translator) snapshot(s *adapter.Snapshot) (*bots.Snapshot, error) {
	if err := t.checkAck(s); err != nil || t.overtaken(s) {
		return nil, err
	}
	header, err := t.header(s)
	if err != nil {
		return nil, err
	}
	t.last = header
	decoded := &bots.Snapshot{Header: header, Rows: make([]predict.Row, len(s.Rows)), Clockless: !t.clocked && s.Step > 0, Uncounted: s.Queue == nil}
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

func (t *translator) checkAck(s *adapter.Snapshot) error {
	switch sent := t.sent.Load(); {
	case !t.acknowledged && s.Ack != 0 && s.Step == 0:
		return fmt.Errorf("the adapter gave an ack of %d and no step; set server.inputs to queue or newest", s.Ack)
	case t.acknowledged && s.Ack < 0:
		return fmt.Errorf("the adapter gave an ack of %d, as NaN or a negative number would; it must be the seq of the last input applied, or 0", s.Ack)
	case t.acknowledged && s.Ack > sent:
		return fmt.Errorf("the adapter gave an ack of %d, which was never sent: the bot's last seq is %d", s.Ack, sent)
	}
	return nil
}

func (t *translator) overtaken(s *adapter.Snapshot) bool {
	// A server with no clock may acknowledge several times in one step.
	byStep := !t.acknowledged || t.clocked
	return t.last.Sequence > 0 && (byStep && s.Step <= t.last.Step || t.acknowledged && s.Ack < t.last.Applied)
}

func (t *translator) header(s *adapter.Snapshot) (wire.Header, error) {
	h := wire.Header{Complete: true, Sequence: t.last.Sequence + 1, Step: s.Step, InputsDue: s.InputsDue, InputsLate: s.InputsLate}
	if s.InputsLate < t.last.InputsLate || s.InputsDue < max(t.last.InputsDue, s.InputsLate) {
		return h, errors.New("the adapter's InputsDue and InputsLate must be running totals, the second a part of the first")
	}
	if t.acknowledged {
		h.Acknowledges, h.Acknowledgement = true, t.last.Acknowledgement
		if h.Applied = s.Ack; s.Queue != nil {
			h.Queued, h.Dropped, h.Repeated = s.Queue.Depth, s.Queue.Dropped, s.Queue.Repeated
		}
		if h.Queued < 0 || h.Dropped < t.last.Dropped || h.Repeated < t.last.Repeated {
			return h, errors.New("the adapter's Queue must have no negative Depth, and Dropped and Repeated as running totals")
		}
	}
	if t.clocked || s.Echo != 0 || s.EchoArrived != 0 || s.Due != 0 || s.Sent != 0 {
		if err := t.fillClock(&h, s); err != nil {
			return h, err
		}
	}
	if !h.InRange() {
		return h, errors.New("the adapter's snapshots must have no negative or vast Step, Echo or total, and all their times on one clock")
	}
	return h, nil
}

func (t *translator) fillClock(h *wire.Header, s *adapter.Snapshot) error {
	if !t.clocked {
		t.clocked, t.epoch = true, s.Due
	} else if s.Due <= t.last.Due+t.epoch {
		return errors.New("the adapter's snapshots must have a Due that rises with their Step, or no clock fields at all")
	}
	h.Due, h.Sent, h.Echo = s.Due-t.epoch, s.Sent-t.epoch, s.Echo
	if h.EchoArrived = h.Due; s.Echo == 0 {
		return nil
	}
	if s.Sent < s.EchoArrived || s.EchoArrived == 0 {
		return errors.New("the adapter's snapshots must have an EchoArrived with their Echo, and a Sent no earlier")
	}
	h.EchoArrived = s.EchoArrived - t.epoch
	return nil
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

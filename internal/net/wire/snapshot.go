package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"time"
	"unique"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/pool"
	"simulate.example/simulate/internal/model/layout"
)

// Header opens a snapshot datagram. Times are on the server's clock.
type Header struct {
	// Complete says that every body in view that is not listed is unchanged.
	Complete bool
	// Sequence counts this client's snapshots from 1.
	Sequence int64
	Step     int64
	// Due is the step's deadline, and Sent when the snapshot was packed.
	Due, Sent time.Duration
	// Echo is the highest sequence among the client's datagrams, or 0, and
	// EchoArrived when that one came.
	Echo        int64
	EchoArrived time.Duration
	// Running totals: datagrams received from the client, steps that wanted its
	// input, and those that had none in time.
	Received, InputsDue, InputsLate int64
	Part                            Part
	// Acknowledges says that inputs name no step, and that the Acknowledgement is filled in.
	Acknowledges bool
	Acknowledgement
}

// MaxHeader bounds an encoded Header, without its Part and Acknowledgement.
const MaxHeader = 2 + 9*8

// MaxID is the longest id of a row, in bytes.
const MaxID = 255

// Append encodes the header.
func (h *Header) Append(to []byte) []byte {
	to = append(to, kindSnapshot, bitIf(h.Complete, 1)|bitIf(h.Part.Count > 0, flagPart)|bitIf(h.Acknowledges, flagAcknowledges))
	to = appendCount(appendCount(to, h.Sequence), h.Step)
	to = appendMicros(appendMicros(to, h.Due), h.Sent-h.Due)
	to = appendMicros(appendCount(to, h.Echo), h.EchoArrived-h.Due)
	to = appendCount(appendCount(appendCount(to, h.Received), h.InputsDue), h.InputsLate)
	to = h.Part.append(to)
	if h.Acknowledges {
		to = h.append(to)
	}
	return to
}

// InRange reports whether the header's numbers are ones that the protocol can carry.
func (h *Header) InRange() bool {
	_, err := new(Header).Decode(h.Append(make([]byte, 0, MaxHeader)))
	return err == nil
}

// Decode reads a snapshot's header and returns the entries that follow it.
func (h *Header) Decode(payload []byte) (entries []byte, err error) {
	r := reader{rest: payload}
	if len(payload) > MaxDatagram || r.byte() != kindSnapshot {
		return nil, ErrMalformed
	}
	flags := r.byte()
	h.Complete, h.Acknowledges, h.Acknowledgement = flags&1 != 0, flags&flagAcknowledges != 0, Acknowledgement{}
	h.Sequence, h.Step, h.Due = r.count(), r.count(), r.micros()
	h.Sent = h.Due + r.micros()
	h.Echo = r.count()
	h.EchoArrived = h.Due + r.micros()
	h.Received, h.InputsDue, h.InputsLate = r.count(), r.count(), r.count()
	h.Part = r.part(flags)
	if h.Acknowledges {
		h.Acknowledgement = r.acknowledgement()
	}
	return r.rest, r.err()
}

// What an entry does, in the low two bits of its first varint.
const (
	opUpdate = iota
	opEnter
	opEnterOwn
	opGone
)

func appendOp(to []byte, serial uint32, op uint64) []byte {
	return binary.AppendUvarint(to, uint64(serial)<<2|op)
}

// AppendEnter encodes a whole row, for a client that may not know it yet.
func AppendEnter(to []byte, serial uint32, own bool, collection *layout.Collection, id string, row []float64) []byte {
	op := uint64(opEnter)
	if own {
		op = opEnterOwn
	}
	to = append(appendOp(to, serial, op), byte(collection.Index), byte(len(id)))
	to = append(to, id...)
	for i, codec := range collection.Codecs {
		to = encode(to, codec, row[i])
	}
	return to
}

// AppendUpdate encodes the fields of a row whose bits are set in changed.
func AppendUpdate(to []byte, serial uint32, collection *layout.Collection, changed uint64, row []float64) []byte {
	to = binary.AppendUvarint(appendOp(to, serial, opUpdate), changed)
	for ; changed != 0; changed &= changed - 1 {
		// Most values are f32, and this spares them a call.
		if i := bits.TrailingZeros64(changed); collection.Codecs[i].Storage == fieldtype.F32 {
			to = appendSingle(to, row[i])
		} else {
			to = encode(to, collection.Codecs[i], row[i])
		}
	}
	return to
}

// AppendGone encodes that a row was removed or left the view.
func AppendGone(to []byte, serial uint32) []byte { return appendOp(to, serial, opGone) }

// Row is a client's copy of one row.
type Row struct {
	Serial     uint32
	Own        bool
	gone       bool
	Collection *layout.Collection
	ID         string
	Values     []float64

	// next is the row that was listed after this one last time. It may since have gone.
	next *Row
	// name keeps ID among the strings that all of a process's bots share.
	name unique.Handle[string]
}

// Mirror is a client's copy of the rows in its view. Snapshots must be applied
// in rising order, though any may be missing.
type Mirror struct {
	// Listed and Gone are what the last snapshot carried.
	Listed []*Row
	Gone   []uint32

	schema *layout.Schema
	rows   map[uint32]*Row
	spare  pool.Pool[Row]
	// left are the rows that the last snapshot removed, which Listed may still hold.
	left []*Row
	// start stands before the first row listed.
	start Row
	// singles has, for each collection, a bit for each f32 field.
	singles []uint64
}

// NewMirror returns an empty view.
func NewMirror(schema *layout.Schema) *Mirror {
	m := &Mirror{schema: schema, rows: map[uint32]*Row{}, singles: make([]uint64, len(schema.Collections))}
	for i, collection := range schema.Collections {
		for bit, codec := range collection.Codecs {
			if codec.Storage == fieldtype.F32 {
				m.singles[i] |= 1 << bit
			}
		}
	}
	return m
}

// Len is the number of rows in view.
func (m *Mirror) Len() int { return len(m.rows) }

// Apply reads a snapshot's entries: those of all its parts that came, end to end.
// After an error the mirror is of no use.
func (m *Mirror) Apply(entries []byte) error {
	m.spare.Warm()
	for _, row := range m.left {
		m.spare.Put(row)
	}
	m.Listed, m.Gone, m.left = m.Listed[:0], m.Gone[:0], m.left[:0]
	r := reader{rest: entries}
	for len(r.rest) > 0 {
		head := r.uvarint()
		if head>>34 != 0 {
			return ErrMalformed
		}
		switch serial, op := uint32(head>>2), head&3; op {
		case opGone:
			if row := m.rows[serial]; row != nil {
				delete(m.rows, serial)
				row.gone = true
				m.Gone, m.left = append(m.Gone, serial), append(m.left, row)
			}
		case opUpdate:
			m.read(&r, m.find(serial), r.uvarint())
		default:
			if row := m.enter(&r, serial, op == opEnterOwn); row != nil {
				m.read(&r, row, 1<<len(row.Values)-1)
			}
		}
	}
	return r.err()
}

// find saves most look-ups, since rows come in much the same order every time.
func (m *Mirror) find(serial uint32) *Row {
	last := &m.start
	if len(m.Listed) > 0 {
		last = m.Listed[len(m.Listed)-1]
	}
	if last.next == nil || last.next.Serial != serial || last.next.gone {
		last.next = m.rows[serial]
	}
	return last.next
}

func (m *Mirror) enter(r *reader, serial uint32, own bool) *Row {
	index := int(r.byte())
	id := r.take(int(r.byte()))
	if r.failed || index >= len(m.schema.Collections) {
		r.fail()
		return nil
	}
	collection, row := m.schema.Collections[index], m.rows[serial]
	if row == nil {
		name := unique.Make(string(id))
		row = m.spare.Get()
		*row = Row{
			Serial: serial, Own: own, Collection: collection, ID: name.Value(), name: name,
			Values: m.spare.Floats(row.Values, len(collection.Fields)),
		}
		m.rows[serial] = row
	}
	if row.Collection != collection || own && !collection.Owned {
		r.fail()
		return nil
	}
	return row
}

func (m *Mirror) read(r *reader, row *Row, changed uint64) {
	if row == nil || bits.Len64(changed) > len(row.Values) {
		r.fail()
		return
	}
	values, singles := row.Values, m.singles[row.Collection.Index]
	for ; changed != 0; changed &= changed - 1 {
		// Most values are f32, and this spares them a call.
		if i := bits.TrailingZeros64(changed); singles&changed&-changed != 0 && len(r.rest) >= 4 {
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(r.rest)))
			r.rest = r.rest[4:]
		} else {
			values[i] = r.decode(row.Collection.Codecs[i])
		}
	}
	if !row.Own || !slices.Contains(m.Listed, row) { // each part of a snapshot repeats the own rows
		m.Listed = append(m.Listed, row)
	}
}

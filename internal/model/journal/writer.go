package journal

import (
	"encoding/binary"
	"iter"
	"math"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Writer gathers the calls of all of a server's rooms. Its zero value is ready.
type Writer struct {
	bytes   []byte
	current *RoomWriter
}

// Take returns the calls since the last Take. They are valid until the next call.
func (w *Writer) Take() []byte {
	taken := w.bytes
	w.bytes = w.bytes[:0]
	return taken
}

// Room returns the writer of one room's calls, or nil if w is nil.
func (w *Writer) Room(number int) *RoomWriter {
	if w == nil {
		return nil
	}
	return &RoomWriter{to: w, number: number}
}

// RoomWriter notes the calls of one room. Bodies go by the caller's slots.
type RoomWriter struct {
	to       *Writer
	number   int
	slots    []*Body
	settings *world.Settings
}

func (r *RoomWriter) note(kind Kind, numbers ...int64) *Writer {
	w := r.to
	if w.current != r {
		w.current, w.bytes = r, binary.AppendUvarint(append(w.bytes, byte(enter)), uint64(r.number))
	}
	w.bytes = append(w.bytes, byte(kind))
	for _, number := range numbers {
		w.bytes = binary.AppendUvarint(w.bytes, uint64(number))
	}
	return w
}

// Open notes a new, empty world, as kind Open or Resume.
func (r *RoomWriter) Open(kind Kind) {
	r.slots, r.settings = nil, nil
	r.note(kind)
}

// Close notes the end of the world.
func (r *RoomWriter) Close() { r.note(Close) }

// Create notes a new body.
func (r *RoomWriter) Create(slot int, collection *layout.Collection, id string, row []float64) {
	for len(r.slots) <= slot {
		r.slots = append(r.slots, nil)
	}
	id = id[:min(len(id), maxID)]
	b := newBody(collection, id)
	r.slots[slot] = b
	w := r.note(Create, int64(slot), int64(collection.Index), int64(len(id)))
	w.bytes = append(w.bytes, id...)
	w.values(b.Row, nil, row)
	b.Vector = collection.NewVector(row)
}

// ByStep notes that the last step asked for the next call, which is a Create or a Remove.
func (r *RoomWriter) ByStep() { r.note(byStep) }

// Remove notes the end of a body.
func (r *RoomWriter) Remove(slot int) {
	r.slots[slot] = nil
	r.note(Remove, int64(slot))
}

// SetRow notes the record that a body's intents come from.
func (r *RoomWriter) SetRow(slot int, row []float64) {
	b := r.slots[slot]
	b.Collection.Sync(b.Vector, b.Row)
	r.note(SetRow, int64(slot)).values(b.Row, nil, row)
}

// Set notes a change to a body between steps, as kind Write or Began.
func (r *RoomWriter) Set(kind Kind, slot int, vector layout.Vector) {
	known := r.slots[slot].Vector
	if kind == Write || !sameBits(known, vector) {
		r.note(kind, int64(slot)).values(known, nil, vector)
	}
}

// Configure notes that settings were pushed.
func (r *RoomWriter) Configure(settings *world.Settings) {
	if r.settings != nil && *r.settings == *settings {
		r.note(reconfigure)
		return
	}
	r.settings = new(*settings)
	w := r.note(Configure)
	for _, number := range settingsNumbers(settings) {
		w.fixed(math.Float64bits(*number))
	}
	for _, mask := range settings.Ignores {
		w.bytes = binary.AppendUvarint(w.bytes, uint64(mask))
	}
}

// Update notes the once-per-tick hook.
func (r *RoomWriter) Update(dt float64) { r.note(Update).fixed(math.Float64bits(dt)) }

// Step notes a step, and how it left every body, in creation order.
func (r *RoomWriter) Step(step int64, bodies iter.Seq2[int, layout.Vector]) {
	w := r.note(Step, step)
	var hash Hash
	for slot, vector := range bodies {
		w.values(r.slots[slot].Vector, r.slots[slot].trend, vector)
		hash.Add(vector)
	}
	w.fixed(uint64(hash))
}

// Failed notes a step that gave no result.
func (r *RoomWriter) Failed(step int64) { r.note(Failed, step) }

func (w *Writer) fixed(bits uint64) { w.bytes = binary.LittleEndian.AppendUint64(w.bytes, bits) }

// values brings known up to date. A mask before each eight values marks those that were guessed wrong.
func (w *Writer) values(known []float64, trend []uint64, values []float64) {
	to, mask := w.bytes, 0
	for i, value := range values {
		if i%8 == 0 {
			mask, to = len(to), append(to, 0)
		}
		miss := Bits(value) - Bits(known[i])
		if known[i] = value; trend != nil {
			miss, trend[i] = miss-trend[i], miss
		}
		if miss == 0 {
			continue
		}
		to[mask] |= 1 << (i % 8)
		if miss<<(64-singleShift) == 0 {
			to = binary.AppendVarint(to, int64(miss)>>singleShift)
		} else {
			to = binary.AppendVarint(append(to, 0), int64(miss))
		}
	}
	w.bytes = to
}

package frame

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Reader takes apart the messages of one frame. Past the end of a message it
// returns zeros, and Err says so.
type Reader struct {
	rest, body []byte
	kind       Kind
	short      bool
}

// NewReader reads what [Receive] returned.
func NewReader(messages []byte) Reader { return Reader{rest: messages} }

// Next moves to the next message, skipping what is left of this one.
func (r *Reader) Next() (kind Kind, ok bool) {
	if len(r.rest) == 0 || r.short {
		return 0, false
	}
	r.body = r.rest
	r.kind = Kind(r.take(1)[0])
	body := r.Bytes()
	r.rest, r.body = r.body, body
	return r.kind, !r.short
}

// Err is [Malformed] once a read has run past the end of its message or frame.
func (r *Reader) Err() error {
	if r.short {
		return Malformed(fmt.Sprintf("a message of kind %d that is shorter than its contents; each message, and each text in it, has its size before it", r.kind))
	}
	return nil
}

// Left is the unread bytes of this message.
func (r *Reader) Left() int { return len(r.body) }

var zeros [8]byte

func (r *Reader) take(size uint32) []byte {
	if uint64(size) > uint64(len(r.body)) {
		r.short, r.body = true, nil
		return zeros[:min(size, 8)]
	}
	taken := r.body[:size]
	r.body = r.body[size:]
	return taken
}

// U32 reads a count, index or id.
func (r *Reader) U32() int { return int(binary.LittleEndian.Uint32(r.take(4))) }

// F64 reads a number.
func (r *Reader) F64() float64 { return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8))) }

// Fill reads as many numbers as into holds.
func (r *Reader) Fill(into []float64) {
	for i := range into {
		into[i] = r.F64()
	}
}

// Bytes reads a text, which is valid until the frame's buffer is reused.
func (r *Reader) Bytes() []byte {
	if text := r.take(binary.LittleEndian.Uint32(r.take(4))); !r.short {
		return text
	}
	return nil
}

package frame

import (
	"encoding/binary"
	"math"
)

// Writer builds one frame. Its zero value is empty, and it keeps its memory.
type Writer struct {
	bytes []byte
	open  int // where the body of the last message starts, or 0
}

// Begin starts a message, which runs until the next Begin or Finish.
func (w *Writer) Begin(kind Kind) *Writer {
	w.end()
	w.bytes = append(w.bytes, byte(kind), 0, 0, 0, 0)
	w.open = len(w.bytes)
	return w
}

// end completes the open message, or starts the frame if there is none.
func (w *Writer) end() {
	if w.open == 0 {
		w.bytes = append(w.bytes[:0], Magic+"\x00\x00\x00\x00"...)
		return
	}
	binary.LittleEndian.PutUint32(w.bytes[w.open-4:], uint32(len(w.bytes)-w.open))
}

// Size is the bytes written since the last Finish.
func (w *Writer) Size() int {
	if w.open == 0 {
		return 0
	}
	return len(w.bytes)
}

// Finish returns the frame, which is valid until the next Begin.
func (w *Writer) Finish() []byte {
	w.end()
	w.open = 0
	binary.LittleEndian.PutUint32(w.bytes[len(Magic):], uint32(len(w.bytes)-headerSize))
	return w.bytes
}

// Bool writes one byte.
func (w *Writer) Bool(value bool) *Writer {
	var b byte
	if value {
		b = 1
	}
	w.bytes = append(w.bytes, b)
	return w
}

// U32 writes a count, index or id.
func (w *Writer) U32(value int) *Writer {
	w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(value))
	return w
}

// F64 writes numbers, with no count before them.
func (w *Writer) F64(values ...float64) *Writer {
	bytes := w.bytes
	for _, value := range values {
		bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(value))
	}
	w.bytes = bytes
	return w
}

// Text writes a length and that many bytes.
func (w *Writer) Text(text string) *Writer {
	w.U32(len(text))
	w.bytes = append(w.bytes, text...)
	return w
}

package wire

import (
	"encoding/binary"
	"io"
	"slices"
)

// MaxJournal bounds the bytes of journal that wait to be sent, and so those of one tick.
const MaxJournal = 16 << 20

// AppendJournal frames one tick's calls. A frame with none ends a journal that is whole.
func AppendJournal(to, calls []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(calls))), calls...)
}

// ReadJournal reads one frame into a buffer.
func ReadJournal(from io.Reader, buffer []byte) (calls []byte, err error) {
	var size uint32
	if err := binary.Read(from, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	if size > MaxJournal {
		return nil, ErrMalformed
	}
	calls = slices.Grow(buffer[:0], int(size))[:size]
	_, err = io.ReadFull(from, calls)
	return calls, err
}

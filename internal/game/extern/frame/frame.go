// Package frame reads and writes the bytes of the frame protocol, which
// docs/reference/frame-protocol.md describes. It knows nothing of processes or worlds.
package frame

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// Magic opens every frame. Its last character is the protocol's version.
const Magic = "SIM1"

// MaxSize is the most bytes that may follow a frame's header.
const MaxSize = 64 << 20

const headerSize = len(Magic) + 4

// Kind says what a message is.
type Kind uint8

// What simulate sends to any world.
const (
	Hello Kind = iota + 1
	Schema
	Open
	Close
	Create
	Remove
	SetRow
	Write
	Pin
	Configure
	Update
	Step
	Read
	Spawnable
	ReadSpawns
)

// What simulate sends only to its own Node host.
const (
	Program Kind = iota + 64
	OpenScript
	CloseScript
	Decide
	OpenRules
	RowAdded
	RowChanged
	RowRemoved
	Events
	Call
	Answer
)

// What simulate sends to its own Node host about a world's variables. A Description answers a listing.
const (
	OpenInspected Kind = iota + 96
	ListVariables
	SetVariables
)

// Branches asks our own Node host which code has run. A Description answers it.
const Branches Kind = 100

// What any world sends back.
const (
	Done Kind = iota + 128
	Description
	Vector
	Fault
	Queries
	Count
	Gauge
	Impurity
	Spawns
)

// What only the Node host sends back.
const (
	Decision Kind = iota + 192
	FieldSet
	Question
)

// Malformed is bytes that do not follow the protocol.
type Malformed string

func (m Malformed) Error() string { return string(m) }

// Receive reads one frame and returns its messages, in buffer if they fit.
// Its error is [Malformed] or the reader's.
func Receive(from *bufio.Reader, buffer []byte) ([]byte, error) {
	// Byte by byte, so that even a short stray line is refused without waiting for more.
	for n := 1; n <= len(Magic); n++ {
		start, err := from.Peek(n)
		if err != nil {
			return nil, err
		}
		if start[n-1] != Magic[n-1] {
			stray, _ := from.Peek(min(from.Buffered(), 40)) // buffered bytes are always there
			return nil, Malformed(fmt.Sprintf("%q where a frame should start with %q; print to standard error only", stray, Magic))
		}
	}
	header, err := from.Peek(headerSize)
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(header[len(Magic):])
	if size > MaxSize {
		return nil, Malformed(fmt.Sprintf("a frame of %d bytes, where the limit is %d; sizes are little-endian", size, MaxSize))
	}
	_, _ = from.Discard(headerSize) // they were just peeked
	// The buffer grows as bytes come, and not on the header's word.
	for buffer = buffer[:0]; len(buffer) < int(size) && err == nil; {
		have := len(buffer)
		more := min(int(size)-have, max(have, from.Size()))
		buffer = slices.Grow(buffer, more)[:have+more]
		_, err = io.ReadFull(from, buffer[have:])
	}
	return buffer, err
}

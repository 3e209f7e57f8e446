package wasm

import (
	"bytes"
	"encoding/binary"
)

// stackFollowsData reports whether a module's stack grows down into its static data, as clang
// lays it out by default. A full stack then overwrites the game's variables, and nothing traps.
func (s *sections) stackFollowsData() bool {
	// The linker makes the stack pointer the first global, and puts the lowest segment first.
	globals, _ := items(s.known[globalSection])
	top, hasTop := bytes.CutPrefix(globals.rest, []byte{typeI32, 1, opConst})
	segments, _ := items(s.known[dataSection])
	data, hasData := bytes.CutPrefix(segments.rest, []byte{0, opConst})
	topAt, _ := binary.Uvarint(top) // an address is not negative
	dataAt, _ := binary.Uvarint(data)
	return hasTop && hasData && topAt > dataAt && bytes.Contains(s.custom["name"], []byte("__stack_pointer"))
}

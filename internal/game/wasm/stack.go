package wasm

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"encoding/binary"
)

// The linker makes the stack pointer the first global.
const stackExport = globalExport + "0"

func (s *sections) hasStack() bool {
	return bytes.Contains(s.custom["name"], []byte("__stack_pointer"))
}

// stackFloor is where the static data ends, if the stack grows down into that, as clang lays it out
// by default. A full stack would then overwrite the game's variables, and nothing would trap. Otherwise it is 0.
func (s *sections) stackFloor(debug *dwarf.Data) (floor int32) {
	globals, _ := items(s.known[globalSection])
	first, isNumber := bytes.CutPrefix(globals.rest, []byte{typeI32, 1, opConst})
	if !isNumber || !s.hasStack() {
		return 0
	}
	top, _ := binary.Uvarint(first) // an address is not negative
	cover := func(address, size int64) {
		if end := address + size; 0 < size && end < int64(min(top, 1<<31)) {
			floor = max(floor, int32(end))
		}
	}
	segments, count := items(s.known[dataSection])
	for ; count > 0 && segments.byte() == 0 && segments.byte() == opConst; count-- {
		address := segments.number()
		segments.byte()
		cover(int64(address), int64(len(segments.sized())))
	}
	if floor == 0 || debug == nil {
		return floor
	}
	// Variables that start as zeros are in no segment. They come last, so the highest is enough.
	var last *dwarf.Entry
	for r := debug.Reader(); ; {
		e, _ := r.Next()
		if e == nil {
			break
		}
		if address := staticAddress(e); e.Tag == dwarf.TagVariable && address != 0 && uint64(address) < top && (last == nil || address > staticAddress(last)) {
			last = e
		}
	}
	if last != nil {
		offset, _ := cmp.Or(last.Val(dwarf.AttrType), declaration(debug, last).Val(dwarf.AttrType)).(dwarf.Offset)
		if kind, err := debug.Type(offset); err == nil {
			cover(int64(staticAddress(last)), kind.Size())
		}
	}
	return floor
}

// stackGuard is the code that traps once the stack pointer is under a floor.
func stackGuard(floor int32) []byte {
	// A signed LEB128 of five bytes.
	n := uint32(floor)
	return []byte{
		opGlobalGet, 0, opConst, byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n>>21) | 0x80, byte(n >> 28),
		opLessSigned, opIf, noResult, opUnreachable, opEnd,
	}
}

// stackIsFull is for a call that has trapped. A stack that comes first runs out below address 0.
func (in *instance) stackIsFull() bool {
	if in.wasm == nil || !in.host.module.hasStack {
		return false
	}
	pointer := in.wasm.ExportedGlobal(stackExport)
	return pointer != nil && int32(pointer.Get()) < in.host.module.stackFloor
}

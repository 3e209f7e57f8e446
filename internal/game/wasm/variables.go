package wasm

import (
	"debug/dwarf"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/game/engine"
)

// maxDepth bounds how far a variable may be from a body, the world or a static.
const maxDepth = 24

// cell is where a variable lies in one world. Worlds of a game lay out
// their heaps differently, so between them a variable goes by its path.
type cell struct {
	place   engine.Variable // without its value
	address uint32
	kind    dwarf.Type
}

// walker finds the numbers that the game's own types lead to.
type walker struct {
	*stepper
	symbols *symbols
	cells   []cell
	// listed has the address of each number, and seen what pointers have led to.
	listed map[uint32]bool
	seen   map[visit]bool
	// work bounds the arrays that hold no number.
	work int
}

type visit struct {
	address uint32
	name    string
}

// cells lists the bodies' variables first, so that a body in an array of the world's goes by its slot.
func (s *stepper) cells() []cell {
	w := &walker{stepper: s, symbols: s.host.module.symbols(), listed: map[uint32]bool{}, seen: map[visit]bool{{s.world, "SimWorld"}: true}}
	for _, b := range s.bodies {
		w.seen[visit{b.address, "SimBody"}] = true
	}
	for _, b := range s.bodies {
		if kind := w.symbols.defined["SimBody"]; kind != nil {
			w.walk(b.slot, "{body}", b.address, kind, 0)
		}
	}
	for _, v := range w.symbols.statics {
		w.walk(engine.NoBody, "{static}"+v.name, v.address, v.kind, 0)
	}
	if kind := w.symbols.defined["SimWorld"]; kind != nil {
		w.walk(engine.NoBody, "{world}", s.world, kind, 0)
	}
	return w.cells
}

func (w *walker) full() bool {
	return len(w.cells) >= engine.MaxVariables || w.work > 20*engine.MaxVariables
}

func (w *walker) walk(slot int, path string, address uint32, kind dwarf.Type, depth int) {
	kind = bare(kind)
	if w.work++; kind == nil || w.full() || depth > maxDepth || kind.Size() <= 0 || int64(address)+kind.Size() > int64(len(w.memory)) {
		return
	}
	switch t := kind.(type) {
	case *dwarf.StructType:
		if t.Kind == "union" || t.StructName == "SimBody" && depth > 0 {
			return // which member is in use is unknown, and so is a body that has no slot
		}
		for _, field := range w.symbols.fields(t) {
			name := "." + field.Name
			// Nobody knows a unique_ptr or a vector by its insides, and a vector's end leads past its items.
			if field.Name == "" || strings.HasPrefix(field.Name, "__") && !isNumber(field.Type) {
				name = ""
			}
			if field.BitSize == 0 && !strings.HasPrefix(field.Name, "__end") {
				w.walk(slot, path+name, address+uint32(field.ByteOffset), field.Type, depth+1)
			}
		}
	case *dwarf.ArrayType:
		for i := int64(0); i < t.Count && !w.full(); i++ {
			w.walk(slot, path+"["+strconv.FormatInt(i, 10)+"]", address+uint32(i*t.Type.Size()), t.Type, depth+1)
		}
	case *dwarf.PtrType:
		if t.Size() == 4 {
			w.follow(slot, path, binary.LittleEndian.Uint32(w.memory[address:]), t, depth)
		}
	default:
		if isNumber(kind) && !w.listed[address] {
			w.listed[address] = true
			w.cells = append(w.cells, cell{engine.Variable{Slot: slot, Path: path}, address, kind})
		}
	}
}

// follow walks what a pointer leads to, if that is a struct of the game's, or a block from malloc of those or of numbers.
func (w *walker) follow(slot int, path string, address uint32, pointer *dwarf.PtrType, depth int) {
	target, block := bare(pointer.Type), w.blockSize(address)
	if own := w.symbols.definition(pointer); own != nil {
		target = own
	} else if block == 0 || !isNumber(target) || target.Size() == 1 { // bytes are text, or a buffer
		return
	}
	to := visit{address: address}
	if own, ok := target.(*dwarf.StructType); ok {
		to.name = own.StructName
	}
	if address == 0 || w.seen[to] || target.Size() <= 0 {
		return
	}
	if w.seen[to] = true; block > 0 && (isNumber(target) || block >= target.Size()+mallocAlignment) {
		target = &dwarf.ArrayType{Type: target, Count: block / target.Size()}
	}
	w.walk(slot, path, address, target, depth+1)
}

const mallocAlignment = 16

// blockSize returns the bytes of the block from malloc that starts at an address, or 0. It knows dlmalloc, which wasi-libc
// has: a word before each block has its size, a bit for being in use, and a bit for the block before being in use.
func (w *walker) blockSize(address uint32) int64 {
	head := func(block int64) int64 {
		if block < mallocAlignment || block%mallocAlignment != 0 || block > int64(len(w.memory)) {
			return 0
		}
		return int64(binary.LittleEndian.Uint32(w.memory[block-4:]))
	}
	if own := head(int64(address)); own&2 != 0 && own&^3 != 0 && head(int64(address)+own&^3)&1 != 0 {
		return own&^3 - 4
	}
	return 0
}

func (c cell) in(memory []byte) []byte { return memory[c.address:][:c.kind.Size()] }

func (c cell) read(memory []byte) string {
	var bytes [8]byte
	size := copy(bytes[:], c.in(memory))
	bits, unused := binary.LittleEndian.Uint64(bytes[:]), 64-8*size
	switch c.kind.(type) {
	case *dwarf.FloatType:
		if size == 4 {
			return strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
		}
		return strconv.FormatFloat(math.Float64frombits(bits), 'g', -1, 64)
	case *dwarf.IntType, *dwarf.CharType, *dwarf.EnumType:
		return strconv.FormatInt(int64(bits<<unused)>>unused, 10)
	}
	return strconv.FormatUint(bits, 10)
}

// write passes over a value that is no number.
func (c cell) write(memory []byte, value string) {
	_, isFloat := c.kind.(*dwarf.FloatType)
	single := isFloat && c.kind.Size() == 4
	number, err := strconv.ParseFloat(value, 64)
	if single {
		number, err = strconv.ParseFloat(value, 32)
	}
	bits, notUnsigned := strconv.ParseUint(value, 10, 64)
	switch signed, notSigned := strconv.ParseInt(value, 10, 64); {
	case err != nil:
		return
	case single:
		bits = uint64(math.Float32bits(float32(number)))
	case isFloat:
		bits = math.Float64bits(number)
	case notSigned == nil:
		bits = uint64(signed)
	case notUnsigned != nil:
		bits = uint64(int64(math.Round(max(-1e18, min(number, 1e18)))))
	}
	copy(c.in(memory), binary.LittleEndian.AppendUint64(nil, bits))
}

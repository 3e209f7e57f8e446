package wasm

import (
	"debug/dwarf"
	"encoding/binary"
	"math"
	"strconv"

	"simulate.example/simulate/internal/game/engine"
)

// maxDepth bounds how far a variable may be from a body, the world or a static.
const maxDepth = 12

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
	// seen has the address of each number, and each struct that was reached by a pointer.
	seen map[visit]bool
	// work bounds the arrays that hold no number.
	work int
}

type visit struct {
	address uint32
	name    string
}

// cells lists the bodies' variables first, so that a body in an array of the world's goes by its slot.
func (s *stepper) cells() []cell {
	w := &walker{stepper: s, symbols: s.host.module.symbols(), seen: map[visit]bool{{s.world, "SimWorld"}: true}}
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
		for _, field := range t.Field {
			if name := "." + field.Name; field.BitSize == 0 && field.Name != "" {
				w.walk(slot, path+name, address+uint32(field.ByteOffset), field.Type, depth+1)
			} else if field.BitSize == 0 {
				w.walk(slot, path, address+uint32(field.ByteOffset), field.Type, depth+1)
			}
		}
	case *dwarf.ArrayType:
		for i := int64(0); i < t.Count && !w.full(); i++ {
			w.walk(slot, path+"["+strconv.FormatInt(i, 10)+"]", address+uint32(i*t.Type.Size()), t.Type, depth+1)
		}
	case *dwarf.PtrType:
		target := w.symbols.definition(t)
		if target == nil || t.Size() != 4 {
			return
		}
		if to := (visit{binary.LittleEndian.Uint32(w.memory[address:]), target.StructName}); to.address != 0 && !w.seen[to] {
			w.seen[to] = true
			w.walk(slot, path, to.address, target, depth+1)
		}
	default:
		if isNumber(kind) && !w.seen[visit{address: address}] {
			w.seen[visit{address: address}] = true
			w.cells = append(w.cells, cell{engine.Variable{Slot: slot, Path: path}, address, kind})
		}
	}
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

package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// magic opens a core module of version 1.
const magic = "\x00asm\x01\x00\x00\x00"

// The sections of a module, by their ids.
const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
)

// sectionOrder is the order in which a file must have them.
var sectionOrder = []byte{
	typeSection, importSection, functionSection, tableSection, memorySection, globalSection,
	exportSection, startSection, elementSection, dataCountSection, codeSection, dataSection,
}

// sections are the contents of a module's sections.
type sections struct {
	known  [dataCountSection + 1][]byte
	custom map[string][]byte
}

var errDamaged = errors.New("it is cut short or damaged; build it again")

func split(file []byte) (*sections, error) {
	rest, isModule := bytes.CutPrefix(file, []byte(magic))
	switch {
	case isModule:
	case bytes.HasPrefix(file, []byte("\x00asm\x0d")):
		return nil, errors.New("it is a component, and not a core module; build it for wasm32-wasip1")
	default:
		return nil, fmt.Errorf("it is not WebAssembly: it lacks the header %q, and starts with %q; build it with clang --target=wasm32-wasi", magic[:4], file[:min(len(file), 12)])
	}
	s, r := &sections{custom: map[string][]byte{}}, reader{rest: rest}
	for len(r.rest) > 0 {
		switch id, contents := r.byte(), (reader{rest: r.sized()}); {
		case id == customSection:
			name := string(contents.sized())
			s.custom[name] = contents.rest
		case int(id) < len(s.known):
			s.known[id] = contents.rest
		default:
			r.fail(unsupported(fmt.Sprintf("a section of kind %d", id)))
		}
	}
	return s, r.err
}

func unsupported(what string) error {
	return fmt.Errorf("it has %s, which is beyond WebAssembly 2.0; build it without threads, exceptions and tail calls", what)
}

// reader takes a binary apart. After an error it has nothing left, and returns zeros.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.rest = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		r.fail(errDamaged)
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// number reads an unsigned LEB128.
func (r *reader) number() int {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value >= 1<<32 {
		r.fail(errDamaged)
		return 0
	}
	r.rest = r.rest[size:]
	return int(value)
}

// skipNumber passes over a LEB128 of either sign.
func (r *reader) skipNumber() {
	for r.byte() >= 0x80 {
	}
}

func (r *reader) sized() []byte { return r.take(r.number()) }

// items starts on a section that is a list, and says how long that is. An absent one is empty.
func items(section []byte) (r *reader, count int) {
	if r = (&reader{rest: section}); len(section) > 0 {
		if count = r.number(); count > len(r.rest) {
			r.fail(errDamaged)
			count = 0
		}
	}
	return r, count
}

func appendNumber(to []byte, value int) []byte { return binary.AppendUvarint(to, uint64(value)) }

func appendSized[T string | []byte](to []byte, contents T) []byte {
	return append(appendNumber(to, len(contents)), contents...)
}

// The instructions that we look for or write.
const (
	opUnreachable  = 0x00
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opMemoryGrow   = 0x40
	opConst        = 0x41
	opIsZero       = 0x45
	opLessSigned   = 0x48
	opSubtract     = 0x6b

	noResult = 0x40
	typeI32  = 0x7f
	typeF64  = 0x7c
)

// instruction passes over one instruction of WebAssembly 2.0, and returns its first byte.
func (r *reader) instruction() byte {
	op, numbers := r.byte(), 0
	switch {
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == opDrop, op == 0x1b, 0x45 <= op && op <= 0xc4, op == 0xd1:
	case op <= opIf, op == 0x0c, op == 0x0d, op == opCall, 0x20 <= op && op <= 0x26, 0x3f <= op && op <= 0x42, op == 0xd0, op == 0xd2:
		numbers = 1
	case op == opCallIndirect, 0x28 <= op && op <= 0x3e: // the latter are loads and stores
		numbers = 2
	case op == 0x0e: // br_table
		numbers = r.number() + 1
	case op == 0x1c: // select, with types
		numbers = r.number()
	case op == 0x43: // f32.const
		r.take(4)
	case op == 0x44: // f64.const
		r.take(8)
	case op == 0xfc: // saturating conversions, and bulk memory and tables
		if which := r.number(); which == 8 || which == 10 || which == 12 || which == 14 {
			numbers = 2
		} else if which > 8 {
			numbers = 1
		}
	case op == 0xfd:
		numbers = r.vectorInstruction()
	default:
		r.fail(unsupported(fmt.Sprintf("the instruction %#x", op)))
	}
	for ; numbers > 0 && r.err == nil; numbers-- {
		r.skipNumber()
	}
	return op
}

// vectorInstruction returns how many numbers are left of a SIMD instruction. A lane reads as one.
func (r *reader) vectorInstruction() int {
	switch which := r.number(); {
	case which <= 11, which == 92, which == 93: // loads and stores
		return 2
	case which <= 13: // const and shuffle
		r.take(16)
	case 21 <= which && which <= 34: // extract and replace a lane
		return 1
	case 84 <= which && which <= 91: // load and store a lane
		return 3
	}
	return 0
}

package wasm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A module is rewritten before it is compiled, for three things that wazero cannot do as we need.
//
// Go cannot interrupt compiled code, so an endless loop would freeze the whole process at its next
// garbage collection. wazero's remedy leaves the module on every turn of every loop, which doubles
// the cost of a solver. Here a loop counts its turns, and leaves only once in turnsPerYield.
//
// A save needs the globals that the module does not export. And a stack that ends in the static data needs a guard.

// turnsPerYield is 4096, as a signed LEB128.
var turnsPerYield = []byte{0x80, 0x20}

// The exports that rewriting adds.
const (
	// stopExport is a global. Once it is set, the next yield traps.
	stopExport = "simulate:stop"
	// startExport is the start function, which would otherwise run before we could stop it.
	startExport  = "simulate:start"
	globalExport = "simulate:global:"
)

// rewritten is a module that can be stopped and saved.
type rewritten struct {
	binary []byte
	// globals are the exported names of the module's own mutable globals.
	globals []string
	// shifts lead back from the new code's offsets to those that DWARF knows. They are in order.
	shifts []shift
}

// shift says that the new code from an offset on was copied from, or inserted at, an old one.
type shift struct {
	offset, old int
	inserted    bool
}

// original is the offset that an instruction had in the file's code section, or 0 if it had none.
func (m *rewritten) original(offset int) int {
	at, exact := slices.BinarySearchFunc(m.shifts, offset, func(s shift, offset int) int { return cmp.Compare(s.offset, offset) })
	if !exact {
		at--
	}
	if at < 0 {
		return 0
	}
	if s := m.shifts[at]; !s.inserted {
		return s.old + offset - s.offset
	}
	return m.shifts[at].old
}

// rewriter only ever adds to the ends of lists, so that no index changes.
type rewriter struct {
	rewritten
	sections
	// guard, if set, follows each move of the stack pointer.
	guard []byte
	err   error
}

func rewrite(s *sections, stackFloor int32) (*rewritten, error) {
	w := &rewriter{sections: *s}
	if stackFloor > 0 {
		w.guard = stackGuard(stackFloor)
	}
	imported := w.countImports()
	w.exportGlobals()
	if start := (reader{rest: w.known[startSection]}); len(start.rest) > 0 {
		w.export(startExport, 0, start.number())
		w.known[startSection] = nil
	}
	turns := w.add(globalSection, slices.Concat([]byte{typeI32, 1, opConst}, turnsPerYield, []byte{opEnd}))
	stop := w.add(globalSection, []byte{typeI32, 1, opConst, 0, opEnd})
	w.export(stopExport, 3, stop)
	yield := imported + w.add(functionSection, appendNumber(nil, w.add(typeSection, []byte{0x60, 0, 0})))

	get, set := appendNumber([]byte{opGlobalGet}, turns), appendNumber([]byte{opGlobalSet}, turns)
	w.rewriteCode(
		slices.Concat(get, []byte{opConst, 1, opSubtract}, set, get, appendNumber([]byte{opIsZero, opIf, noResult, opCall}, yield), []byte{opEnd}),
		// It has no locals. Growing the memory by nothing passes through Go, which can then be interrupted.
		slices.Concat([]byte{0, opConst, 0, opMemoryGrow, 0, opDrop, opConst}, turnsPerYield, set,
			appendNumber([]byte{opGlobalGet}, stop), []byte{opIf, noResult, opUnreachable, opEnd, opEnd}),
	)
	w.join()
	return &w.rewritten, w.err
}

func (w *rewriter) countImports() int {
	r, count := items(w.known[importSection])
	for range count {
		module, name := r.sized(), r.sized()
		if r.byte() != 0 {
			r.fail(fmt.Errorf("it imports %.100q from %.100q, which is not a function; link it with a memory of its own, and not as a shared library", name, module))
		}
		r.skipNumber()
	}
	w.err = cmp.Or(w.err, r.err)
	return count
}

func (w *rewriter) exportGlobals() {
	r, count := items(w.known[globalSection])
	for index := range count {
		kind, mutable := r.byte(), r.byte() == 1
		for r.err == nil && r.instruction() != opEnd {
		}
		if mutable && kind < typeF64 {
			r.fail(errors.New("it has a mutable global that is not a number, which cannot be saved"))
		} else if mutable {
			w.globals = append(w.globals, fmt.Sprint(globalExport, index))
			w.export(w.globals[len(w.globals)-1], 3, index)
		}
		if len(w.globals) > maxGlobals {
			r.fail(fmt.Errorf("it has over %d mutable globals", maxGlobals))
		}
	}
	w.err = cmp.Or(w.err, r.err)
}

const maxGlobals = 1000

func (w *rewriter) export(name string, kind byte, index int) {
	w.add(exportSection, appendNumber(append(appendSized(nil, name), kind), index))
}

// add puts an item at the end of a section's list, and returns its place.
func (w *rewriter) add(section int, item []byte) int {
	r, count := items(w.known[section])
	w.known[section], w.err = slices.Concat(appendNumber(nil, count+1), r.rest, item), cmp.Or(w.err, r.err)
	return count
}

// rewriteCode puts count into every function, and adds the body of the one that it calls.
func (w *rewriter) rewriteCode(count, yield []byte) {
	old := w.known[codeSection]
	r, functions := items(old)
	code := appendNumber(nil, functions+1)
	for range functions {
		body := r.sized()
		start, copied := len(old)-len(r.rest)-len(body), 0
		insertions, err := w.insertions(body, count)
		w.err = cmp.Or(w.err, r.err, err)
		size := len(body)
		for _, each := range insertions {
			size += len(each.code)
		}
		code = appendNumber(code, size)
		for _, each := range append(insertions, insertion{place: len(body)}) {
			place := each.place
			if place > copied {
				w.shifts = append(w.shifts, shift{offset: len(code), old: start + copied})
			}
			if code, copied = append(code, body[copied:place]...), place; place < len(body) {
				w.shifts = append(w.shifts, shift{offset: len(code), old: start + place, inserted: true})
				code = append(code, each.code...)
			}
		}
	}
	w.shifts = append(w.shifts, shift{offset: len(code), inserted: true})
	w.known[codeSection] = appendSized(code, yield)
}

type insertion struct {
	place int
	code  []byte
}

// insertions put count at the top of each loop and at the start of a function that might recurse, and the guard where it belongs.
func (w *rewriter) insertions(body, count []byte) (all []insertion, err error) {
	r := reader{rest: body}
	for groups := r.number(); groups > 0 && r.err == nil; groups-- { // of locals
		r.skipNumber()
		r.byte()
	}
	start, calls := len(body)-len(r.rest), false
	for len(r.rest) > 0 {
		operand := reader{rest: r.rest[1:]}
		switch r.instruction() {
		case opLoop:
			all = append(all, insertion{len(body) - len(r.rest), count})
		case opGlobalSet:
			if w.guard != nil && operand.number() == 0 {
				all = append(all, insertion{len(body) - len(r.rest), w.guard})
			}
		case opCall, opCallIndirect:
			calls = true
		}
	}
	if r.err != nil || len(all) > 0 && all[len(all)-1].place == len(body) {
		return nil, cmp.Or(r.err, errDamaged)
	}
	if calls {
		all = slices.Insert(all, 0, insertion{start, count})
	}
	return all, nil
}

func (w *rewriter) join() {
	w.binary = []byte(magic)
	for _, id := range sectionOrder {
		if len(w.known[id]) > 0 {
			w.binary = appendSized(append(w.binary, id), w.known[id])
		}
	}
	custom := func(name string, contents []byte) {
		if len(contents) > 0 {
			w.binary = appendSized(append(w.binary, customSection), append(appendSized(nil, name), contents...))
		}
	}
	custom("name", w.custom["name"])
	// The module's own DWARF no longer fits. But wazero gives a frame's offset only where
	// it finds a line, so it gets one unit, in which all the code is one line of the file "-".
	custom(".debug_abbrev", []byte{1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0, 0})
	custom(".debug_info", []byte{20, 0, 0, 0, 4, 0, 0, 0, 0, 0, 4, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0x70})
	custom(".debug_line", []byte{
		34, 0, 0, 0, 4, 0, 17, 0, 0, 0, 1, 1, 1, 0, 1, 5, 0, 1, 1, 1, 0, '-', 0, 0, 0, 0, 0, // the header
		1, 0, 5, 2, 1, 0, 0, 0x70, 0, 1, 1, // a row at 0, and the end
	})
}

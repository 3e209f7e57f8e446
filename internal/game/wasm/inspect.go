package wasm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
)

// inspected is the [engine.Inspector] of an instance.
type inspected struct {
	engine.World
	stepper *stepper
	// unnamed also lists the memory that no variable of the game's accounts for, as the one variable "heap".
	unnamed bool
}

// The parts of the heap: a block by its number, their count, and the address of a slot's body or of the world.
const (
	heapBlock   = "{memory}heap["
	heapSize    = heapBlock + "size]"
	heapAddress = heapBlock + "address]"
)

func inspect(w engine.World, unnamed bool) engine.World {
	switch s := w.Stepper().(type) {
	case *stepper:
		return inspected{w, s, unnamed}
	case cullingStepper:
		return inspected{w, s.stepper, unnamed}
	}
	return w // it failed to open
}

func (w inspected) CanSave() bool               { return engine.AsSaver(w.World) != nil }
func (w inspected) Save(number int, bytes *int) { engine.AsSaver(w.World).Save(number, bytes) }
func (w inspected) Restore(number int)          { engine.AsSaver(w.World).Restore(number) }

func (w inspected) Create(slot int, collection *layout.Collection, id string, row []float64) {
	w.World.Create(slot, collection, id, row)
	if b, made := w.Body(slot).(*body); made {
		b.slot = slot
	}
}

func (w inspected) Variables(into *[]engine.Variable) {
	s, cells := w.stepper, w.stepper.cells()
	*into = make([]engine.Variable, len(cells))
	for i, c := range cells {
		(*into)[i] = engine.Variable{Slot: c.place.Slot, Path: c.place.Path, Value: c.read(s.memory)}
	}
	if !w.unnamed {
		return
	}
	heap := func(slot int, path string, value any) {
		*into = append(*into, engine.Variable{Slot: slot, Path: path, Value: fmt.Sprint(value)})
	}
	kept, _ := s.saveWithout(cells)
	heap(engine.NoBody, heapSize, len(kept.blocks))
	heap(engine.NoBody, heapAddress, s.world)
	for _, b := range s.bodies {
		heap(b.slot, heapAddress, b.address)
	}
	for i, block := range kept.blocks {
		if block != "" {
			*into = append(*into, engine.Variable{Slot: engine.NoBody, Path: heapBlock + strconv.Itoa(i) + "]", Value: block})
		}
	}
}

// saveWithout saves the world with some cells as zeros, and returns what they hold.
func (s *stepper) saveWithout(cells []cell) (kept *save, held map[engine.Variable][8]byte) {
	held = make(map[engine.Variable][8]byte, len(cells))
	for _, c := range cells {
		var bytes [8]byte
		copy(bytes[:], c.in(s.memory))
		held[c.place] = bytes
	}
	for _, c := range cells {
		clear(c.in(s.memory))
	}
	saved, _ := s.SaveWorld()
	s.fill(cells, held)
	return saved.(*save), held
}

func (s *stepper) fill(cells []cell, held map[engine.Variable][8]byte) {
	for _, c := range cells {
		bytes := held[c.place]
		copy(c.in(s.memory), bytes[:])
	}
}

func (w inspected) SetVariables(variables []engine.Variable) {
	s := w.stepper
	s.tampered.Store(true)
	if slices.ContainsFunc(variables, func(v engine.Variable) bool { return strings.HasPrefix(v.Path, heapBlock) }) {
		s.setHeap(variables)
	}
	values := make(map[engine.Variable]string, len(variables))
	for _, v := range variables {
		values[engine.Variable{Slot: v.Slot, Path: v.Path}] = v.Value
	}
	for _, c := range s.cells() {
		if value := values[c.place]; value != "" {
			c.write(s.memory, value)
		}
	}
}

// setHeap changes all but the game's variables, which keep their values even where they move.
func (s *stepper) setHeap(variables []engine.Variable) {
	kept, held := s.saveWithout(s.cells())
	blocks, size := slices.Clone(kept.blocks), len(kept.blocks)
	for _, v := range variables {
		key, isHeap := strings.CutPrefix(v.Path, heapBlock)
		number, err := strconv.Atoi(v.Value)
		switch at := slices.IndexFunc(kept.held, func(b body) bool { return b.slot == v.Slot }); {
		case !isHeap:
		case v.Path == heapSize && err == nil:
			size = number
		case v.Path == heapAddress && err == nil && at >= 0:
			kept.held[at].address = uint32(number)
		case v.Path == heapAddress && err == nil && v.Slot == engine.NoBody:
			kept.world = uint32(number)
		default:
			if i, err := strconv.Atoi(strings.TrimSuffix(key, "]")); err == nil {
				blocks = append(blocks, make([]string, max(0, i+1-len(blocks)))...)
				blocks[i] = v.Value
			}
		}
	}
	kept.blocks = append(blocks, make([]string, max(0, size-len(blocks)))...)[:size]
	s.RestoreWorld(kept)
	s.fill(s.cells(), held)
}

package wasm

import (
	"slices"

	"github.com/tetratelabs/wazero/api"
)

// blockSize is the unit in which saves share memory that has not changed.
const blockSize = 4 << 10

var emptyBlock = string(make([]byte, blockSize))

// save is all of an instance that a step can change. Tables are left out, since compiled code only reads them.
type save struct {
	// blocks are the memory. One that is all zeros is "".
	blocks  []string
	globals []uint64
	bodies  []*body
}

// SaveWorld implements [world.Saver]. The size leaves out empty blocks, and counts shared ones.
func (s *stepper) SaveWorld() (saved any, bytes int) {
	kept := &save{blocks: make([]string, len(s.memory)/blockSize), bodies: slices.Clone(s.bodies)}
	for i := range kept.blocks {
		switch block := s.memory[i*blockSize:][:blockSize]; {
		case i < len(s.lastBlocks) && string(block) == s.lastBlocks[i]:
			kept.blocks[i] = s.lastBlocks[i]
		case string(block) != emptyBlock:
			kept.blocks[i] = string(block)
		}
		bytes += len(kept.blocks[i])
	}
	for _, name := range s.host.module.globals {
		kept.globals = append(kept.globals, s.wasm.ExportedGlobal(name).Get())
	}
	s.lastBlocks = kept.blocks
	return kept, bytes
}

// RestoreWorld implements [world.Saver].
func (s *stepper) RestoreWorld(saved any) {
	kept := saved.(*save)
	s.resize(len(kept.blocks) * blockSize)
	for i, block := range kept.blocks {
		into := s.memory[i*blockSize:][:blockSize]
		// Looking first leaves the pages that were never used untouched.
		if copy(into, block); block == "" && string(into) != emptyBlock {
			clear(into)
		}
	}
	for i, name := range s.host.module.globals {
		s.wasm.ExportedGlobal(name).(api.MutableGlobal).Set(kept.globals[i])
	}
	s.bodies, s.lastBlocks = append(s.bodies[:0], kept.bodies...), kept.blocks
}

// resize gives the memory a size, revives a dead instance, and leaves the contents undefined. A
// memory cannot shrink, and malloc would notice a larger one, so that takes a new instance.
func (in *instance) resize(size int) {
	if size < len(in.memory) || in.dead {
		in.host.drop(in.wasm)
		in.dead = false
		in.instantiate()
	}
	in.wasm.Memory().Grow(uint32((size - len(in.memory)) / pageSize))
}

package wasm

import (
	"maps"
	"slices"
	"testing"
)

// FuzzDWARF damages the debug information of a real module, since random bytes never get past its header.
func FuzzDWARF(f *testing.F) {
	whole, err := split(built(f, "testdata/deep.c"))
	must(f, err)
	names := []string{".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_ranges"}
	for section := range names {
		f.Add(uint8(section), uint16(40), []byte{0xff, 0, 7}, uint16(900))
	}
	f.Fuzz(func(_ *testing.T, section uint8, at uint16, damage []byte, pc uint16) {
		damaged, name := &sections{custom: maps.Clone(whole.custom)}, names[int(section)%len(names)]
		bytes := slices.Clone(damaged.custom[name])
		copy(bytes[int(at)%(len(bytes)+1):], damage)
		damaged.custom[name] = bytes
		data := readDWARF(damaged)
		lookUp(data, uint64(pc))
		m := &module{symbols: func() *symbols { return readSymbols(data) }}
		s := &stepper{instance: &instance{host: &host{module: m}, memory: make([]byte, pageSize), bodies: []*body{{address: 32}}}, world: 64}
		for _, c := range s.cells() {
			c.write(s.memory, c.read(s.memory))
		}
	})
}

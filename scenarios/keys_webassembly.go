package scenarios

import (
	"path/filepath"
	"strings"
)

func isWasm(name string) bool { return strings.EqualFold(filepath.Ext(name), ".wasm") }

func (w *World) wasmKeys() []key {
	return []key{
		{"wasm", text(&w.Wasm).shownIf(w.Wasm != ""), "A WebAssembly module."},
		{"data", text(&w.Data).shownIf(w.Data != ""), "The one folder that a WebAssembly module may read."},
		{"memory_mb", integer(&w.MemoryMB, 1, 2048).shownIf(w.MemoryMB != 0), "The most memory of each WebAssembly world, in MB. Default: 256."},
	}
}

func (w *World) checkWasm(n *node) {
	switch {
	case w.Wasm != "" && len(w.Exec) > 0:
		n.fail("a world is either `wasm` or `exec`; remove one")
	case w.Wasm == "" && (w.Data != "" || w.MemoryMB != 0):
		n.fail("`data` and `memory_mb` are for a WebAssembly world; write {wasm: ./game.wasm, data: ./data}")
	}
}

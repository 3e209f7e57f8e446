package scenarios

import (
	"maps"
	"reflect"
	"strings"
	"testing"
)

func TestAWebAssemblyWorldIsReadAndShown(t *testing.T) {
	for written, want := range map[string]struct {
		world World
		shown map[string]string
	}{
		"./Game.WASM":      {World{Wasm: "./Game.WASM"}, map[string]string{"world": "./Game.WASM"}},
		"{wasm: game.bin}": {World{Wasm: "game.bin"}, map[string]string{"world": "game.bin"}},
		"{wasm: game.wasm, data: levels, memory_mb: 64}": {
			World{Wasm: "game.wasm", Data: "levels", MemoryMB: 64},
			map[string]string{"world.wasm": "game.wasm", "world.data": "levels", "world.memory_mb": "64"},
		},
	} {
		s, err := Parse("game.yaml", []byte("world: "+written))
		if err != nil {
			t.Fatal(err)
		}
		shown := s.Settings()
		maps.DeleteFunc(shown, func(key, _ string) bool { return !strings.HasPrefix(key, "world") })
		if !reflect.DeepEqual(s.World, want.world) || !maps.Equal(shown, want.shown) {
			t.Errorf("%s gave %+v, shown as %v", written, s.World, shown)
		}
	}
}

func TestWebAssemblysKeysGoWithNoOtherWorld(t *testing.T) {
	for written, want := range map[string]string{
		"{wasm: game.wasm, exec: [./game]}": "either `wasm` or `exec`",
		"{exec: [./game], data: levels}":    "are for a WebAssembly world",
		"{wasm: game.wasm, memory_mb: 0}":   "memory_mb",
	} {
		if _, err := Parse("game.yaml", []byte("world: "+written)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "game.yaml:1") {
			t.Errorf("%s gave %v, want %q", written, err, want)
		}
	}
}

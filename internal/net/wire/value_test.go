package wire

import (
	"encoding/hex"
	"testing"

	"simulate.example/simulate/world"
)

func TestEachTypeHasItsBytes(t *testing.T) {
	for _, c := range []struct {
		kind  world.Type
		value float64
		hex   string
	}{
		{world.Bool, 1, "01"}, {world.Names("walk", "swim", "fly"), 2, "02"},
		{world.Degrees, -90, "0000b4c2"}, {world.Radians, 1.5, "0000c03f"},
		{world.Scaled(world.I16, 0.01), -0.29, "e3ff"}, {world.Scaled(world.U8, 2.5), 637.5, "ff"},
	} {
		r := reader{rest: appendValue(nil, c.kind, c.value)}
		if written := hex.EncodeToString(r.rest); written != c.hex || r.value(c.kind) != c.value || r.failed {
			t.Errorf("%+v was written as %s, or not read back", c, written)
		}
	}
	for _, kind := range []world.Type{world.Bool, world.Names("walk", "swim")} {
		r := reader{rest: []byte{2}}
		if r.value(kind); !r.failed {
			t.Errorf("2 was read as a %s", kind)
		}
	}
}

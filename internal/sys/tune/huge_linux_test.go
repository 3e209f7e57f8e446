package tune

import (
	"bytes"
	"runtime"
	"testing"

	"simulate.example/simulate/internal/sys/usage"
)

func TestAReleasedBlockTakesNoMemory(t *testing.T) {
	block := bytes.Repeat([]byte{1}, headroom)
	before := usage.Of().RSS
	release(block)
	if after := usage.Of().RSS; after > before-headroom*3/4 {
		t.Errorf("resident memory went from %d to %d", before, after)
	}
	runtime.KeepAlive(block)
}

func TestReservingOverUsedPagesTakesNoMemory(t *testing.T) {
	runtime.KeepAlive(bytes.Repeat([]byte{1}, headroom))
	runtime.GC()
	before := usage.Of().RSS
	blocks := reserve(hugeHeap)
	if after := usage.Of().RSS; len(blocks)*len(blocks[0]) != hugeHeap || after > before+headroom {
		t.Errorf("%d blocks took resident memory from %d to %d", len(blocks), before, after)
	}
}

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

package usage

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
)

func TestUsageGrowsWithWork(t *testing.T) {
	debug.FreeOSMemory() // or a repeat of the test would reuse its pages
	before := Of()
	const size = 64 << 20
	touched := make([]byte, size)
	for i := 0; i < size; i += 4096 {
		touched[i] = 1
	}
	for Of().CPU == before.CPU {
		touched[0]++
	}
	after := Of(0, os.Getpid(), os.Getpid())
	if after.CPU < before.CPU || after.RSS < before.RSS+size*9/10 || after.RSS > Of().RSS*3/2 {
		t.Errorf("after touching %d bytes, %+v became %+v", size, before, after)
	}
	runtime.KeepAlive(touched)
}

func TestAProcessThatEndedIsNotMeasured(t *testing.T) {
	var meter Meter
	if unread := meter.Finish(); unread != nil {
		t.Errorf("with no reading: %+v", unread)
	}
	if first := meter.Read(); first.CPU != 0 || first.RSS == 0 {
		t.Errorf("at the first reading: %+v", first)
	}
	if meter.PIDs = []int{math.MaxInt32}; meter.Finish() != nil {
		t.Error("the processes that are left were taken for all")
	}
}

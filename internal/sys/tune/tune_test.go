package tune

import (
	"runtime"
	"runtime/metrics"
	"testing"

	"simulate.example/simulate/internal/sys/usage"
)

func TestHeapAddsHeadroomWithoutUsingIt(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	before := usage.Of().RSS
	Heap()
	runtime.GC()
	heap := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	if room := heap[0].Value.Uint64() - heap[1].Value.Uint64(); room < headroom {
		t.Errorf("the next collection is %d bytes away", room)
	}
	if after := usage.Of().RSS; after > before+headroom {
		t.Errorf("resident memory grew from %d to %d bytes", before, after)
	}
}

func TestOnlyTwoCoresAreShared(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, c := range []struct {
		environment string
		cores, want int
	}{{"", 2, 1}, {"", 8, 8}, {"2", 2, 2}} {
		t.Setenv("GOMAXPROCS", c.environment)
		runtime.GOMAXPROCS(c.cores)
		restore := ShareCores(Bots)
		if got := runtime.GOMAXPROCS(0); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
		restore()
	}
}

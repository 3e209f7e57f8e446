// Package tune sets the Go runtime up for a process that moves many small
// packets on time. It changes the whole process, so no library code calls it.
package tune

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// headroom is how many more bytes may be allocated between collections. QUIC
// makes garbage for every packet, and each collection makes a few ticks late.
// Raising GOGC would do the same, but would multiply a large run's memory.
const headroom = 32 << 20

// ballast counts as live heap. It is never used, so it takes no memory itself.
var ballast [][]byte

// Heap makes collections rarer, unless the environment sets GOGC or GOMEMLIMIT,
// and memory faster to reach. Only the first call does anything.
func Heap() { heap() }

var heap = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = reserve(headroom)
	}
	adviseHugePages()
})

// blockSize is small because Go clears the whole of a block that begins on pages
// it has used before, and any block may.
const blockSize = 4 << 20

// reserve takes so many bytes of the heap's addresses, and no memory.
func reserve(size int) [][]byte {
	blocks := make([][]byte, size/blockSize)
	for i := range blocks {
		blocks[i] = make([]byte, blockSize)
		release(blocks[i])
	}
	return blocks
}

// HeapForBots is Heap, but lets garbage grow to half of the heap and not to all of
// it. A generator's heap grows with its bots, and it has no tick to make late.
func HeapForBots() {
	Heap()
	TradeMemoryForTime(false)
}

// TradeMemoryForTime makes the bots' collections four times as rare, or undoes that.
// On a core that is nearly full, each collection puts them a tick or two behind.
func TradeMemoryForTime(trade bool) {
	switch {
	case ballast == nil:
	case trade:
		debug.SetGCPercent(200)
	default:
		debug.SetGCPercent(50)
	}
}

// Side is one of two processes that share a machine.
type Side int

// The sides.
const (
	Bots Side = iota
	Server
)

// ShareCores gives each side its own core, if there are just two.
// Otherwise each wakes a second thread for every packet, and pulls the other onto its core.
// Lending the bots the server's core between ticks fares no better: it makes ticks late,
// and holds no more bots. A GOMAXPROCS in the environment turns this off.
//
// A process that is started before restore inherits the one core.
func ShareCores(side Side) (restore func()) {
	if runtime.GOMAXPROCS(0) != 2 || os.Getenv("GOMAXPROCS") != "" {
		return func() {}
	}
	runtime.GOMAXPROCS(1)
	unpin := pin(side)
	return func() {
		unpin()
		runtime.GOMAXPROCS(2)
	}
}

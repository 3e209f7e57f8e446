package tune

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// hugeHeap is how much of the heap's address space asks for huge pages.
const hugeHeap = 256 << 20

// adviseHugePages asks for the heap to be kept in 2 MB pages. Each packet touches a
// different connection's memory, and with small pages much of its cost is
// address translation. Many systems grant huge pages only when asked.
//
// The advice sticks to addresses, so it is given for blocks that are never
// touched, and which the heap then reuses.
func adviseHugePages() {
	for _, block := range reserve(hugeHeap) {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // the kernel may have none
	}
	runtime.GC()
}

// release gives the pages of a block that will not be used back to the system.
func release(block []byte) { _ = unix.Madvise(block, unix.MADV_DONTNEED) } // they only take up room

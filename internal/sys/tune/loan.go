package tune

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Share is one side's core, of the two that the bots and the server have between them.
type Share struct {
	cores  cores
	wanted atomic.Bool
	// bots belongs to the goroutine that calls Lend and Reclaim.
	bots guest
}

// guest is a process whose threads another one moves.
type guest struct {
	pid     int
	threads []int
	listed  time.Time
}

// Restore gives the process both cores again. A nil share has nothing to restore.
func (s *Share) Restore() {
	if s == nil {
		return
	}
	s.cores.unpin()
	runtime.GOMAXPROCS(2)
}

// CanLend reports whether the system lets the server decide when the bots are on its core.
func (s *Share) CanLend() bool { return s != nil && s.cores.pinned() }

// ServerIdle is how long the server's core has had nothing to do, for any process. It is 0 if unknown.
func (s *Share) ServerIdle() time.Duration { return s.cores.idle(Server) }

// Borrow gives the bots a second thread to run on the server's core, or takes it away.
func (s *Share) Borrow(borrowing bool) {
	if borrowing {
		runtime.GOMAXPROCS(2)
	} else {
		runtime.GOMAXPROCS(1)
	}
}

// SetWanted tells the server's share whether the bots, which are its parent process, want to borrow.
func (s *Share) SetWanted(wanted bool) {
	wakePromptly(wanted)
	s.wanted.Store(wanted)
}

// Wanted reports whether the bots want the server's core.
func (s *Share) Wanted() bool { return s.wanted.Load() }

// Lend lets the bots onto the server's core until Reclaim.
func (s *Share) Lend() { s.cores.admit(&s.bots) }

// Reclaim moves the bots off the server's core, and returns when they have left.
func (s *Share) Reclaim() { s.cores.evict(&s.bots) }

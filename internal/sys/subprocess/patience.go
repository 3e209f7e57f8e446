package subprocess

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// watch kills a child that blocks one read or write for too long. It counts
// ticks, not time, so that a suspended machine is not mistaken for a hang.
func (p *Process) watch(patience time.Duration) {
	period := patience / 20
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var last uint64
	var waited, queuedBefore time.Duration
	for {
		select {
		case <-p.closed:
			return
		case <-ticker.C:
		}
		if turn := p.turns.Load(); turn != last || turn%2 == 0 {
			last, waited = turn, 0
			continue
		}
		if waited += period; waited == period {
			queuedBefore = queued(p.PID())
		} else if waited >= patience && hasHung(waited, queued(p.PID())-queuedBefore, patience) {
			p.silent.Store(true)
			p.Kill()
			return
		}
	}
}

// hasHung gives a child longer, up to a point, when it spent over two thirds of
// the wait queueing for a processor: a starved machine is not the world's fault.
func hasHung(waited, queued, patience time.Duration) bool {
	return min(waited, 3*(waited-queued)) >= patience || waited >= 12*patience
}

// queued is how long a process's threads have waited for a processor. Only Linux tells.
func queued(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran, waited time.Duration
		text, _ := os.ReadFile(thread) // a thread that has ended adds nothing
		_, _ = fmt.Sscan(string(text), &ran, &waited)
		total += waited
	}
	return total
}

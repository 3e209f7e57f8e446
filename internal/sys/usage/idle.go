package usage

import (
	"context"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const (
	idleWindow = 100 * time.Millisecond
	// idleSeconds allows one of the hundredths that Linux counts CPU time in.
	idleSeconds = 0.015
)

// AwaitIdle returns once some processes have stopped using the processor, or ctx ends.
// One that has ended is idle.
func AwaitIdle(ctx context.Context, pids []int) {
	window := time.NewTicker(idleWindow)
	defer window.Stop()
	for before := cpuSeconds(pids); ; {
		select {
		case <-window.C:
		case <-ctx.Done():
			return
		}
		now := cpuSeconds(pids)
		if now-before < idleSeconds {
			return
		}
		before = now
	}
}

func cpuSeconds(pids []int) (sum float64) {
	for _, pid := range pids {
		if times, err := (&process.Process{Pid: int32(pid)}).Times(); err == nil {
			sum += times.User + times.System
		}
	}
	return sum
}

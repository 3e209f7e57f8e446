// Package usage asks the operating system what processes have used and what
// machine this is. It knows nothing of runs.
package usage

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
)

// Usage is what a process and some others have used so far.
type Usage struct {
	CPU time.Duration `json:"cpu"`
	// RSS is resident memory in bytes.
	RSS uint64 `json:"rss"`
}

// Of sums the CPU time so far and the resident memory of this process and some
// others. It counts each once, takes 0 for this one, and is nil if any has ended.
func Of(pids ...int) *Usage {
	distinct := map[int]bool{os.Getpid(): true}
	for _, pid := range pids {
		if pid > 0 {
			distinct[pid] = true
		}
	}
	var total Usage
	for pid := range distinct {
		used := ofProcess(int32(pid))
		if used == nil {
			return nil
		}
		total.CPU += used.CPU
		total.RSS += used.RSS
	}
	return &total
}

// ofProcess is nil if the process has ended.
func ofProcess(pid int32) *Usage {
	p := process.Process{Pid: pid}
	times, timesErr := p.Times()
	memory, memoryErr := p.MemoryInfo()
	if timesErr != nil || memoryErr != nil {
		return nil
	}
	return &Usage{CPU: time.Duration((times.User + times.System) * float64(time.Second)), RSS: memory.RSS}
}

// Meter measures this process and some others from its first reading on.
type Meter struct {
	PIDs []int

	first   *Usage
	peakRSS uint64
	spoiled bool
}

// Read takes a reading.
func (m *Meter) Read() *Usage {
	now := Of(m.PIDs...)
	if m.spoiled = m.spoiled || now == nil; m.spoiled {
		return nil
	}
	m.first, m.peakRSS = cmp.Or(m.first, now), max(m.peakRSS, now.RSS)
	return &Usage{CPU: now.CPU - m.first.CPU, RSS: m.peakRSS}
}

// Finish returns the CPU time since the first reading and the most memory in any.
// It is nil if there was none, or if a process has ended.
func (m *Meter) Finish() *Usage {
	if m.first == nil {
		return nil
	}
	return m.Read()
}

// Hardware names the processor and gives the bytes of memory. What the system does not tell is left empty.
var Hardware = sync.OnceValues(func() (processor string, bytes uint64) {
	if cpus, err := cpu.Info(); err == nil && len(cpus) > 0 {
		processor = strings.TrimSpace(cpus[0].ModelName)
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		bytes = memory.Total
	}
	return processor, bytes
})

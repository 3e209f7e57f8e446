// Package usage asks the operating system what processes have used and what
// machine this is. It knows nothing of runs.
package usage

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"

	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/report"
)

// Of sums the CPU time so far and the resident memory of this process and some
// others. It counts each once, takes 0 for this one, and is nil if any has ended.
func Of(pids ...int) *measure.Usage {
	distinct := map[int]bool{os.Getpid(): true}
	for _, pid := range pids {
		if pid > 0 {
			distinct[pid] = true
		}
	}
	var total measure.Usage
	for pid := range distinct {
		p := process.Process{Pid: int32(pid)}
		times, timesErr := p.Times()
		memory, memoryErr := p.MemoryInfo()
		if timesErr != nil || memoryErr != nil {
			return nil
		}
		total.CPU += time.Duration((times.User + times.System) * float64(time.Second))
		total.RSS += memory.RSS
	}
	return &total
}

// Meter measures this process and some others from its first reading on.
type Meter struct {
	PIDs []int

	first   *measure.Usage
	peakRSS uint64
	spoiled bool
}

// Read takes a reading.
func (m *Meter) Read() *measure.Usage {
	now := Of(m.PIDs...)
	if m.spoiled = m.spoiled || now == nil; m.spoiled {
		return nil
	}
	m.first, m.peakRSS = cmp.Or(m.first, now), max(m.peakRSS, now.RSS)
	return &measure.Usage{CPU: now.CPU - m.first.CPU, RSS: m.peakRSS}
}

// Finish returns the CPU time since the first reading and the most memory in any.
// It is nil if there was none, or if a process has ended.
func (m *Meter) Finish() *measure.Usage {
	if m.first == nil {
		return nil
	}
	return m.Read()
}

// Machine describes this machine and this build. What the system does not tell is left empty.
func Machine() report.Machine { return machine() }

var machine = sync.OnceValue(func() report.Machine {
	m := report.Machine{Cores: runtime.NumCPU(), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
	if cpus, err := cpu.Info(); err == nil && len(cpus) > 0 {
		m.CPU = report.Text(strings.TrimSpace(cpus[0].ModelName))
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		m.MemoryMB = new(int(memory.Total / 1e6))
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		m.Version = report.Text(build.Main.Version)
	}
	return m
})

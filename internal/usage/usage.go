// Package usage asks the operating system what processes have used and what
// machine this is. It knows nothing of runs.
package usage

import (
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
// others. It counts each once, takes 0 for this one, and skips any that has ended.
func Of(pids ...int) measure.Usage {
	distinct := map[int]bool{os.Getpid(): true}
	for _, pid := range pids {
		if pid > 0 {
			distinct[pid] = true
		}
	}
	var total measure.Usage
	for pid := range distinct {
		p := process.Process{Pid: int32(pid)}
		if times, err := p.Times(); err == nil {
			total.CPU += time.Duration((times.User + times.System) * float64(time.Second))
		}
		if memory, err := p.MemoryInfo(); err == nil {
			total.RSS += memory.RSS
		}
	}
	return total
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

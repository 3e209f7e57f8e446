package usage

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// searchEvery is the readings between searches for new processes, which go through all of the machine's.
const searchEvery = 5

// TreeMeter measures a process and all that it starts, from its first reading on.
// A process that ends counts as far as it was last read.
type TreeMeter struct {
	Root int

	readings int
	// cpu is what each process that was found had used at its last reading.
	cpu   map[int32]time.Duration
	total Usage
}

// Read takes a reading.
func (m *TreeMeter) Read() { m.read(m.readings%searchEvery == 0) }

func (m *TreeMeter) read(search bool) {
	if m.cpu == nil {
		m.cpu = map[int32]time.Duration{}
	}
	if search {
		m.find(&process.Process{Pid: int32(m.Root)})
	}
	var rss uint64
	for pid, before := range m.cpu {
		now := ofProcess(pid)
		if now == nil || now.CPU < before {
			continue
		}
		if m.cpu[pid], rss = now.CPU, rss+now.RSS; m.readings > 0 {
			m.total.CPU += now.CPU - before
		}
	}
	m.total.RSS = max(m.total.RSS, rss)
	m.readings++
}

func (m *TreeMeter) find(parent *process.Process) {
	m.cpu[parent.Pid] += 0
	children, _ := parent.Children() // one that has ended has none
	for _, child := range children {
		m.find(child)
	}
}

// Finish returns the CPU time since the first reading and the most memory in any.
// It is nil if there was none, or if the root process has ended.
func (m *TreeMeter) Finish() *Usage {
	if m.readings == 0 || ofProcess(int32(m.Root)) == nil {
		return nil
	}
	m.read(true)
	return new(m.total)
}

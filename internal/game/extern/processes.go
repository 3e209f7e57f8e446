package extern

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
)

// maxProcesses bounds those of one host.
const maxProcesses = 256

// processes is the host of a program that holds only so many worlds. It starts the program again as they fill.
type processes struct {
	start     func() (*host, error)
	maxWorlds int
	// mutex is for PIDs and Stepped. Only the host's own goroutine changes hosts.
	mutex sync.Mutex
	hosts []*host
}

func (p *processes) Open(options engine.Options) engine.World { return p.withRoom().Open(options) }

// withRoom returns a host whose next world has an id under the limit.
func (p *processes) withRoom() *host {
	for _, h := range p.hosts {
		if len(h.free) == 0 && len(h.worlds) >= p.maxWorlds && len(h.closing) > 0 {
			_ = h.Collect() // it frees the ids, and the caller's own Collect returns any fault
		}
		if len(h.free) > 0 || len(h.worlds) < p.maxWorlds || h.fault != nil {
			return h
		}
	}
	first := p.hosts[0]
	if len(p.hosts) == maxProcesses {
		first.fail(&fault.Fault{Kind: fault.Crash, Message: "the worlds would need over 256 processes for one worker; raise maxWorlds, or run fewer predicting bots"})
		return first
	}
	added, err := p.start()
	if err != nil {
		first.fail(&fault.Fault{Kind: fault.Crash, Message: err.Error()})
		return first
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.hosts = append(p.hosts, added)
	return added
}

func (p *processes) Script(name string, random *rand.Rand) engine.Script {
	return p.hosts[0].Script(name, random)
}

func (p *processes) Collect() error {
	for _, h := range p.hosts {
		if err := h.Collect(); err != nil {
			return err
		}
	}
	return nil
}

func (p *processes) Impurities() (found []engine.Impurity) {
	for _, h := range p.hosts {
		for _, read := range h.Impurities() {
			if !slices.Contains(found, read) {
				found = append(found, read)
			}
		}
	}
	return found
}

// Branches are those of the first process, which has the first worlds that are opened.
func (p *processes) Branches() []engine.Branch { return p.hosts[0].Branches() }

func (p *processes) Stepped() (stepped bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, h := range p.hosts {
		stepped = h.Stepped() || stepped
	}
	return stepped
}

func (p *processes) PID() int { return p.PIDs()[0] }

func (p *processes) PIDs() (pids []int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, h := range p.hosts {
		pids = append(pids, h.PID())
	}
	return pids
}

func (p *processes) Close() (err error) {
	for _, h := range p.hosts {
		err = errors.Join(err, h.Close())
	}
	return err
}

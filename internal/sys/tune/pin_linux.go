package tune

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"golang.org/x/sys/unix"
)

// relistAfter is how long a guest's list of threads is trusted. Go seldom starts one.
const relistAfter = 100 * time.Millisecond

// cores are the two that a process was allowed, and each side's. All are empty if it was not pinned.
type cores struct {
	both unix.CPUSet
	own  [2]unix.CPUSet
}

// pin keeps the process to one of its cores, if it is allowed exactly two.
func pin(side Side) (c cores) {
	if unix.SchedGetaffinity(0, &c.both) != nil || c.both.Count() != 2 {
		return cores{}
	}
	for core, found := 0, 0; found < 2; core++ {
		if c.both.IsSet(core) {
			c.own[found].Set(core)
			found++
		}
	}
	confine(c.own[side])
	return c
}

func (c *cores) pinned() bool { return c.both.Count() > 0 }

func (c *cores) unpin() {
	if c.pinned() {
		confine(c.both)
	}
}

func (c *cores) idle(side Side) time.Duration {
	all, _ := cpu.Times(true) // without them, no core is known to be idle
	for _, times := range all {
		if core, err := strconv.Atoi(strings.TrimPrefix(times.CPU, "cpu")); err == nil && c.own[side].IsSet(core) {
			return time.Duration((times.Idle + times.Iowait) * float64(time.Second))
		}
	}
	return 0
}

func (c *cores) admit(g *guest) { g.move(&c.both) }

func (c *cores) evict(g *guest) { g.move(&c.own[Bots]) }

func (g *guest) move(to *unix.CPUSet) {
	if time.Since(g.listed) > relistAfter {
		g.threads, g.listed = threadsOf(g.pid), time.Now()
	}
	for _, thread := range g.threads {
		_ = unix.SchedSetaffinity(thread, to) // the thread may have ended
	}
}

// confine sets every thread's cores. A new thread takes its maker's, so it goes
// round until it finds no new one.
func confine(to unix.CPUSet) {
	done := map[int]bool{}
	for before := -1; len(done) > before; {
		before = len(done)
		for _, thread := range threadsOf(os.Getpid()) {
			if !done[thread] {
				done[thread] = true
				_ = unix.SchedSetaffinity(thread, &to) // the thread may have ended
			}
		}
	}
}

// shortSlice is the shortest that Linux grants.
const shortSlice = 100 * time.Microsecond

// wakePromptly asks for short time slices, or for the usual ones. From Linux 6.12, a thread
// that wakes takes the core only from one with longer slices. Before, it did so anyway.
func wakePromptly(prompt bool) {
	for _, thread := range threadsOf(os.Getpid()) {
		if settings, err := unix.SchedGetAttr(thread, 0); err == nil {
			if settings.Runtime = 0; prompt {
				settings.Runtime = uint64(shortSlice)
			}
			_ = unix.SchedSetAttr(thread, settings, 0) // the thread may have ended
		}
	}
}

func threadsOf(pid int) (threads []int) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // a process that has ended has none
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			threads = append(threads, id)
		}
	}
	return threads
}

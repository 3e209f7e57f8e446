package tune

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// pin keeps the process to one of its cores, if it is allowed exactly two.
func pin(side Side) (unpin func()) {
	var allowed, own unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil || allowed.Count() != 2 {
		return func() {}
	}
	var cores []int
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	own.Set(cores[side])
	confine(own)
	return func() { confine(allowed) }
}

// confine sets every thread's cores. A new thread takes its maker's, so it goes
// round until it finds no new one.
func confine(cores unix.CPUSet) {
	done := map[string]bool{}
	for before := -1; len(done) > before; {
		before = len(done)
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			if id, err := strconv.Atoi(thread.Name()); err == nil && !done[thread.Name()] {
				done[thread.Name()] = true
				_ = unix.SchedSetaffinity(id, &cores) // the thread may have ended
			}
		}
	}
}

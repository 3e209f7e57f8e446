package tune

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheSidesGetDifferentCoresAndGiveThemBack(t *testing.T) {
	current := func() (cores unix.CPUSet) {
		if err := unix.SchedGetaffinity(0, &cores); err != nil {
			t.Fatal(err)
		}
		return cores
	}
	all := current()
	if all.Count() < 2 {
		t.Skip("needs two cores")
	}
	defer confine(all)
	var two unix.CPUSet
	for core := 0; two.Count() < 2; core++ {
		if all.IsSet(core) {
			two.Set(core)
		}
	}
	confine(two)
	var got [2]unix.CPUSet
	for _, side := range []Side{Bots, Server} {
		unpin := pin(side)
		got[side] = current()
		if unpin(); got[side].Count() != 1 || current() != two {
			t.Errorf("side %d had %d cores, and then %v", side, got[side].Count(), current())
		}
	}
	if got[Bots] == got[Server] {
		t.Error("both sides got the same core")
	}
}

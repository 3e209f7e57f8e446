package yard_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/server/core"
)

// fileClock lets code in Node spend time on paper: a millisecond for each byte of a file.
type fileClock struct {
	path  string
	spent time.Duration
}

func (c *fileClock) Spend(d time.Duration) { c.spent += d }

func (c *fileClock) Now() time.Duration {
	info, err := os.Stat(c.path)
	if err != nil { // nothing has been added yet
		return c.spent
	}
	return c.spent + time.Duration(info.Size())*time.Millisecond
}

func TestASlowSystemIsChargedWithItsOverruns(t *testing.T) {
	t.Parallel()
	needPackages(t)
	clock := &fileClock{path: filepath.Join(t.TempDir(), "clock")}
	g, err := loadYard(t, ".", "room=./testdata/slow-room.ts", "schema.crates.count=6", "params.clock="+strconv.Quote(clock.path))
	if err != nil {
		t.Fatal(err)
	}
	host, err := g.StartHost()
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close() //nolint:errcheck // any fault has come through a tick
	s, err := core.New(core.Config{Game: g, Host: host, Clock: clock, Send: func(int, []byte) {}})
	if err != nil {
		t.Fatal(err)
	}
	s.Join(0)
	recorder := collect.New(g, collect.Options{Bots: 1})
	recorder.Begin(0)
	for range 30 {
		clock.Spend(max(s.Deadline()-clock.Now(), 0))
		start := clock.Now()
		tick, err := s.Tick()
		if err != nil {
			t.Fatal(err)
		}
		recorder.AddTick(start, tick)
	}
	recorder.End(clock.Now())

	tick := recorder.Report(clock.Now()).Tick
	slow := tick.Systems["slow"]
	if *tick.Overruns != 3 || *slow.Overruns != 3 || *slow.TotalMs != 300 || *slow.MaxMs != 100 || slow.In != "default-systems" {
		t.Errorf("the slow system spent %v ms in %q, at most %v, for %d of %d overruns; want 300 and 100 ms, and all 3",
			*slow.TotalMs, slow.In, *slow.MaxMs, *slow.Overruns, *tick.Overruns)
	}
	for _, name := range []string{"gate", "blast"} {
		if other := tick.Systems[name]; other.Calls < 30 || *other.TotalMs != float64(other.Calls) || *other.TotalMs >= *slow.TotalMs || *other.Overruns != 0 {
			t.Errorf("%s spent %v ms in %d calls, for %d overruns; want 1 ms a call, and none", name, *other.TotalMs, other.Calls, *other.Overruns)
		}
	}
}

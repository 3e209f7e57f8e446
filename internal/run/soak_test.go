package run

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

var (
	soak         = flag.Bool("soak", false, "run the soak tests, which take ten minutes")
	soakProfiles = flag.String("soak.profiles", "", "write a heap profile of each of the soak's readings into this `folder`")
)

const (
	soakBots = 4
	// A soak is read so many times. Its first half fills the rings, samples and histograms.
	soakReadings = 10
	// soakGrowth is what the heap may gain over the second half: the timeline, and the evidence of a new worst case.
	soakGrowth = 1 << 20
)

// churn is an arena in which two more bots join and then leave, once in every cycle.
func churn(t *testing.T, length, cycle time.Duration) *game.Game {
	t.Helper()
	var text strings.Builder
	fmt.Fprintf(&text, "version: 1\nworld: arena\nparams: {size: 12, npcs: 2, pickups: 4, blasts: 1}\nbots: %d\n", soakBots)
	fmt.Fprintf(&text, "ramp: 0s\nwarmup: 0s\nduration: %v\nnetwork: {rtt: 50ms, jitter: 4ms, loss: 1%%}\nevents:\n", length)
	for at := time.Duration(0); at < length; at += cycle {
		fmt.Fprintf(&text, "  - {at: %v, join: 2}\n  - {at: %v, leave: 2}\n", at, at+cycle/2)
	}
	path := filepath.Join(t.TempDir(), "churn.yaml")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	scenario, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	g, err := load.Game(t.Context(), scenario, nil)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// forbidLeaks fails a test that leaves a goroutine behind. The test must not be parallel.
func forbidLeaks(t *testing.T) {
	t.Helper()
	earlier := goleak.IgnoreCurrent()
	t.Cleanup(func() {
		// Closed connections linger for a few round trips.
		leaks := goleak.Find(earlier)
		for deadline := time.Now().Add(10 * time.Second); leaks != nil && time.Now().Before(deadline); {
			leaks = goleak.Find(earlier)
		}
		if leaks != nil {
			t.Error(leaks)
		}
	})
}

func TestALiveRunLeavesNoGoroutine(t *testing.T) {
	forbidLeaks(t)
	g := churn(t, 600*time.Millisecond, 600*time.Millisecond)
	remote, _ := listen(t, g, false)
	if rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil); rep.Bots.Joined < soakBots {
		t.Errorf("%+v", rep.Bots)
	}
}

func TestSoakAVirtualHour(t *testing.T) { runSoak(t, time.Hour, true) }

// The server is in this process, so that its heap and goroutines count too.
func TestSoakTenLiveMinutes(t *testing.T) { runSoak(t, 10*time.Minute, false) }

func runSoak(t *testing.T, length time.Duration, virtual bool) {
	if !*soak {
		t.Skip("run it with make soak")
	}
	forbidLeaks(t)
	const cycle = 6 * time.Second
	g := churn(t, length, cycle)
	options := Options{Virtual: virtual, Checked: &report.Check{}}
	if !virtual {
		remote, _ := listen(t, g, false)
		options.Server = remote.Target()
	}
	var heap, goroutines []int
	// Each reading falls at the same point of a cycle, when the visitors have gone.
	next := length/soakReadings - cycle/6
	options.EachTick = func(tick *measure.Tick) {
		if tick.Start >= next {
			next += length / soakReadings
			heap, goroutines = append(heap, liveHeap(t, len(heap))), append(goroutines, runtime.NumGoroutine())
			t.Logf("%v: heap %d KiB, %d goroutines", tick.Start.Round(time.Second), heap[len(heap)-1]>>10, goroutines[len(heap)-1])
		}
	}
	rep := finish(t.Context(), t, New(g, options), nil)
	if visitors := 2 * int(length/cycle); len(heap) != soakReadings || rep.Bots.Left < visitors*9/10 || rep.Mispredictions.Count == 0 {
		t.Fatalf("%d readings; %+v; %s", len(heap), rep.Bots, describe(rep))
	}
	t.Logf("%d bots joined and %d left; %d mispredictions", rep.Bots.Joined, rep.Bots.Left, rep.Mispredictions.Count)
	const half = soakReadings / 2
	if growth := heap[soakReadings-1] - slices.Max(heap[:half]); growth > soakGrowth {
		t.Errorf("the heap grew by %d KiB in the second half", growth>>10)
	}
	if slices.Min(goroutines[half:]) > slices.Max(goroutines[:half]) {
		t.Errorf("the goroutines grew: %v", goroutines)
	}
}

func liveHeap(t *testing.T, reading int) int {
	runtime.GC()
	runtime.GC() // the first only moves what is pooled aside
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if *soakProfiles != "" {
		var profile strings.Builder
		_ = pprof.WriteHeapProfile(&profile) // a Builder takes all
		if err := os.WriteFile(filepath.Join(*soakProfiles, fmt.Sprintf("%s-%d.pprof", t.Name(), reading)), []byte(profile.String()), 0o666); err != nil {
			t.Error(err)
		}
	}
	return int(memory.HeapAlloc)
}

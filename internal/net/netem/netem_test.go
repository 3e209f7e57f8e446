package netem_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/scenarios"
)

const (
	ms   = time.Millisecond
	lost = time.Duration(-1)
)

// delays sends packets a gap apart, and returns how long each took.
func delays(path *netem.Path, packets int, gap time.Duration) []time.Duration {
	took := make([]time.Duration, packets)
	for i := range took {
		now := time.Duration(i) * gap
		took[i] = lost
		if arrives, delivered := path.Send(now); delivered {
			took[i] = arrives - now
		}
	}
	return took
}

func up(n scenarios.Network) *netem.Path { return netem.New(n, 1, 0, netem.Up) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func TestEachDirectionAddsHalfTheRoundTrip(t *testing.T) {
	for _, rtt := range []time.Duration{0, 80 * ms} {
		took := delays(up(scenarios.Network{RTT: rtt}), 1000, ms)
		if slices.Min(took) != rtt/2 || slices.Max(took) != rtt/2 {
			t.Errorf("rtt %v: delays span %v to %v", rtt, slices.Min(took), slices.Max(took))
		}
	}
}

func TestJitterIsUniformAboutTheMean(t *testing.T) {
	took := delays(up(scenarios.Network{RTT: 80 * ms, Jitter: 10 * ms}), 20001, 16*ms)
	slices.Sort(took)
	for quarter, want := range []float64{35, 37.5, 40, 42.5, 45} {
		near(t, "a quartile", took[quarter*5000].Seconds()*1000, want, 0.1)
	}
}

func TestJitterKeepsOrderAndNeverArrivesEarly(t *testing.T) {
	path := up(scenarios.Network{RTT: 10 * ms, Jitter: 100 * ms})
	var last time.Duration
	for now := time.Duration(0); now < 100*time.Second; now += 30 * ms {
		arrives, _ := path.Send(now)
		if arrives < last || arrives < now {
			t.Fatalf("sent at %v, arrives at %v, the one before at %v", now, arrives, last)
		}
		last = arrives
	}
}

func TestLossKeepsItsMeanAndItsRun(t *testing.T) {
	const packets = 400_000
	for _, c := range []struct{ loss, burst, run float64 }{
		{0.05, 0, 1 / 0.95},
		{0.05, 4, 4},
		{0.3, 10, 10},
		{0.9, 2, 9}, // runs of 2 cannot lose nine packets in ten
		{1, 3, packets},
	} {
		var losses, runs float64
		took := delays(up(scenarios.Network{Loss: c.loss, Burst: c.burst}), packets, ms)
		for i, delay := range took {
			if delay == lost {
				losses++
				if i == 0 || took[i-1] != lost {
					runs++
				}
			}
		}
		near(t, "loss", losses/packets, c.loss, c.loss*0.04)
		near(t, "the mean run", losses/runs, c.run, c.run*0.04)
	}
}

func TestReorderIsTheShareOvertaken(t *testing.T) {
	const packets, gap = 100_000, time.Second / 30
	for _, share := range []float64{0, 0.02} {
		took := delays(up(scenarios.Network{RTT: 80 * ms, Jitter: 20 * ms, Reorder: share}), packets, gap)
		var overtaken float64
		for i := range packets - 1 {
			if took[i] > gap+took[i+1] {
				overtaken++
			}
		}
		near(t, "the share overtaken", overtaken/packets, share, share*0.1)
	}
}

func TestBlackoutsLoseExactlyTheirSpans(t *testing.T) {
	network := scenarios.Network{RTT: 80 * ms, Jitter: 5 * ms, Loss: 0.1, Burst: 3}
	want := delays(up(network), 100, 10*ms)
	for _, i := range []int{10, 11, 12, 50} {
		want[i] = lost
	}
	path := up(network)
	path.Blackout(500*ms, 510*ms)
	path.Blackout(100*ms, 130*ms)
	if got := delays(path, 100, 10*ms); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestOnlySeedBotAndDirectionDecide(t *testing.T) {
	trace := func(seed uint64, bot int, d netem.Direction) []time.Duration {
		return delays(netem.New(scenarios.Network{RTT: 80 * ms, Jitter: 10 * ms}, seed, bot, d), 20, 16*ms)
	}
	base := trace(1, 7, netem.Up)
	if !slices.Equal(base, trace(1, 7, netem.Up)) {
		t.Error("one seed gave two traces")
	}
	for _, other := range [][]time.Duration{trace(2, 7, netem.Up), trace(1, 8, netem.Up), trace(1, 7, netem.Down)} {
		if slices.Equal(base, other) {
			t.Error("two paths share their chances")
		}
	}
}

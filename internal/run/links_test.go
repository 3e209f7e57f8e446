package run

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/report"
)

func TestALongLinkIsNotBlamedOnTheGame(t *testing.T) {
	for _, settings := range [][]string{
		{"network.rtt=2s", "warmup=4s"},
		{"network.rtt=240ms", "server.tick_rate=1000", "duration=300ms", "bots=1"},
		{"server.tick_rate=1", "warmup=10s", "duration=20s"},
		{"prediction.input_margin=60", "prediction.send_every=30", "server.snapshot_every=40", "warmup=4s"},
	} {
		rep := toy{}.play(t, rig{}, settings...)
		if m, n := rep.Mispredictions, rep.Network; rep.Verdict != report.Pass || m.Judged == 0 || m.Count != 0 || *n.LateInputs != 0 {
			t.Errorf("%v: %s", settings, describe(rep))
		}
	}
}

func TestALinkPastTheLimitIsRefused(t *testing.T) {
	for want, settings := range map[string][]string{
		"network.rtt: the round trip and its jitter come to 5s, and the limit is 2s": {"network.rtt=5s"},
		"come to 300 steps, and the limit is 240, or 240ms at this tick rate":        {"network.rtt=300ms", "server.tick_rate=1000"},
		"cohorts.far.network.rtt: the round trip and its jitter come to 2.1s":        {"cohorts=[{name: far, count: 1, network: {rtt: 2s, jitter: 100ms}}]"},
	} {
		if _, err := Virtual(t.Context(), toy{}.game(t, settings...), Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: got %v", settings, err)
		}
	}
}

func TestASteadyVirtualLinkReadsExactly(t *testing.T) {
	for _, rtt := range []float64{0, 80} {
		n := toy{}.play(t, rig{}, fmt.Sprintf("network.rtt=%vms", rtt), "diagnosis=off").Network
		if *n.RTTMs.P50 != rtt || *n.RTTMs.Max != rtt || *n.SnapshotAgeMs.Max != rtt/2 {
			t.Errorf("a link of %v ms reads %v to %v, and an age of %v", rtt, *n.RTTMs.P50, *n.RTTMs.Max, *n.SnapshotAgeMs.Max)
		}
	}
}

// A virtual run has no waiting of our own, so all of its round trip is the link's.
func TestTheLinksShareOfARoundTripIsKnown(t *testing.T) {
	for _, link := range []string{"broadband", "mobile", "{rtt: 120ms, jitter: 100ms}", "{rtt: 60ms, jitter: 10ms, reorder: 20%}"} {
		settings := []string{"network=" + link, "diagnosis=off", "bots=12", "ramp=1s", "duration=8s"}
		g := toy{}.game(t, settings...)
		want := *toy{}.play(t, rig{}, settings...).Network.RTTMs.P50
		if got := netem.MedianRoundTrip(g.Cohorts[0].Network, g.Timestep.Due(1), g.Timestep.Due(2)).Seconds() * 1000; math.Abs(got-want) > 1.5 {
			t.Errorf("%s: got %.1f ms, and a virtual run measures %.1f", link, got, want)
		}
	}
}

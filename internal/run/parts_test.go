package run

import (
	"math"
	"testing"
	"time"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// In a crowd, each of 250 crates changes three fields in every step. With the bots that takes four datagrams.
const crowdBodies, crowdParts = 250 + toyBots, 4

var (
	crowd = toy{crates: 250, afterBirth: func(_ world.Side, body *skater) {
		if body.crate {
			body.pose.VX, body.pose.VZ = body.pose.VX+0.01, 1
		}
	}}
	wholeView = []string{"server.visible_bodies=0", "server.snapshot_bytes=16000"}
)

func TestALargeSnapshotKeepsEveryBodyCurrent(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"network.jitter=0s", "network.jitter=30ms"} {
		rep := crowd.play(t, rig{}, append(wholeView, link)...)
		packed, got := rep.Tick.Snapshots, rep.Network.Totals
		if packed.Full != 0 || packed.StaleMs.Count != 0 || packed.Datagrams != crowdParts*packed.Packed ||
			got.Bodies != crowdBodies*got.Snapshots || got.DownSent != got.DownArrived || rep.Verdict != report.Pass {
			t.Errorf("%s: %+v, %+v; %s", link, packed, got, describe(rep))
		}
	}
	if small := crowd.play(t, rig{}, "server.visible_bodies=0").Tick.Snapshots; small.Full != small.Packed || small.Datagrams != small.Packed || small.StaleMs.Count == 0 {
		t.Errorf("with the default size: %+v", small)
	}
}

func TestEachPartIsUsefulAlone(t *testing.T) {
	t.Parallel()
	shoved := crowd
	shoved.rules = eachSkater(once, shove(1))
	for kept := range crowdParts {
		rep := shoved.play(t, rig{down: func(_ int, now time.Duration, payload []byte) []byte {
			var header wire.Header
			if _, err := header.Decode(payload); err != nil || now > 500*time.Millisecond && header.Part.Index != kept {
				return nil
			}
			return payload
		}}, wholeView...)
		m, got := rep.Mispredictions, rep.Network.Totals
		if m.Count != toyBots || m.Causes["server-write"] != toyBots || m.Judged < 89*toyBots || got.Bodies > got.Snapshots*crowdBodies/3 || !near(rep.Network.LossDown, 0.75) {
			t.Errorf("with only part %d: %+v; %s", kept, got, describe(rep))
		}
	}
}

func TestLossCountsTheDatagramsOfALargeSnapshot(t *testing.T) {
	t.Parallel()
	if rep := crowd.play(t, rig{}, append(wholeView, "network.loss=10%", "duration=10s")...); math.Abs(*rep.Network.LossDown-0.1) > 0.015 || *rep.Validity.JudgedShare < 0.99 {
		t.Errorf("lost %v; %s", *rep.Network.LossDown, describe(rep))
	}
	// No later snapshot shows what a blackout at the end cost.
	dark := "events=[{at: 2800ms, blackout: 1s}]"
	large, small := crowd.play(t, rig{}, append(wholeView, dark)...).Network.Totals, crowd.play(t, rig{}, dark).Network.Totals
	if lost := small.DownSent - small.DownArrived; lost == 0 || large.DownSent-large.DownArrived != crowdParts*lost {
		t.Errorf("large snapshots %+v, small ones %+v", large, small)
	}
}

func TestALargeSnapshotArrivesLive(t *testing.T) {
	t.Parallel()
	g := crowd.game(t, append(wholeView, brief...)...)
	remote, _ := listen(t, g, false)
	rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
	packed, got, queue := rep.Tick.Snapshots, rep.Network.Totals, rep.Validity.SendQueues.Snapshots
	if packed.Full != 0 || packed.Datagrams < crowdParts*packed.Packed || got.Snapshots == 0 || got.Bodies < got.Snapshots*crowdBodies/2 {
		t.Errorf("%+v, %+v, %+v", packed, got, queue)
	}
}

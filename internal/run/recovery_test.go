package run

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func TestARunIsValidOnlyIfItsBotsRecover(t *testing.T) {
	for events, want := range map[string]int{
		"{at: 0s, blackout: 2980ms}":                                 toyBots,
		"{at: 0s, blackout: 3s}":                                     toyBots,
		"{at: 2500ms, blackout: 400ms}":                              toyBots,
		"{at: 2950ms, blackout: 1s}":                                 toyBots,
		"{at: 0s, stall: 2980ms}":                                    toyBots,
		"{at: 2900ms, stall: 50ms}":                                  toyBots,
		"{at: 2s, blackout: 990ms, cohort: far}":                     1,
		"{at: 1s, blackout: 1s}, {at: 1500ms, leave: 4}":             toyBots,
		"{at: 2s, blackout: 500ms}":                                  0,
		"{at: 2s, stall: 500ms}":                                     0,
		"{at: 1s, blackout: 500ms}, {at: 2990ms, join: 1}":           0,
		"{at: 1s, blackout: 1s, cohort: far}, {at: 1500ms, join: 1}": 0,
		"{at: 1s, blackout: 1s}, {at: 1500ms, leave: 1}":             0,
	} {
		overrides := []string{"events=[" + events + "]"}
		if strings.Contains(events, "far") {
			overrides = append(overrides, "cohorts=[{name: far, count: 1, predict: false}]")
		}
		rep := toy{}.play(t, rig{}, overrides...)
		if got := *rep.Validity.UnrecoveredBots; got != want || (rep.Verdict == report.Pass) != (want == 0) {
			t.Errorf("%s: %d did not recover, want %d; %s", events, got, want, describe(rep))
		}
	}
}

func TestPacketsLostAtTheEndCountAsLost(t *testing.T) {
	const end = 4 * time.Second
	for _, length := range []time.Duration{200 * time.Millisecond, time.Second, 2500 * time.Millisecond} {
		// The last 50 ms of snapshots would still be on their way.
		var snapshots float64
		count := func(_ int, now time.Duration, payload []byte) []byte {
			if now >= end-length && now < end-50*time.Millisecond {
				snapshots++
			}
			return payload
		}
		event := "events=[{at: " + (3*time.Second - length).String() + ", blackout: " + length.String() + "}]"
		rep := toy{}.play(t, rig{down: count}, event, "prediction.input_margin=1", "thresholds=[network.loss < 1%]")
		n, inputs := rep.Network, toyBots*60*length.Seconds()
		for name, c := range map[string][2]float64{
			"snapshots":   {float64(n.Totals.DownSent - n.Totals.DownArrived), snapshots},
			"inputs":      {float64(n.Totals.UpSent - n.Totals.UpArrived), inputs},
			"late inputs": {float64(*n.LateInputs), inputs - toyBots*4},
		} {
			if math.Abs(c[0]-c[1]) > 2*toyBots {
				t.Errorf("%v: %v %s, want %v", length, c[0], name, c[1])
			}
		}
		if rep.Verdict != report.Fail || *rep.Cohorts["default"].Network.Loss != *n.Loss || *rep.Timeline[2].Network.Loss == 0 {
			t.Errorf("%v: %s", length, describe(rep))
		}
	}
}

func TestOnlyWhatWasSentIsLostAtTheEnd(t *testing.T) {
	for _, events := range []string{"events=[]", "events=[{at: 1s, stall: 5s}]", "events=[{at: 1s, leave: 2}]"} {
		if n := (toy{}).play(t, rig{}, events).Network; *n.Loss != 0 || *n.LateInputs != 0 {
			t.Errorf("%s: loss %v, %d late inputs", events, *n.Loss, *n.LateInputs)
		}
	}
	cut := func(_ int, now time.Duration, payload []byte) []byte {
		if now > 3200*time.Millisecond {
			return nil
		}
		return payload
	}
	if n := (toy{}).play(t, rig{down: cut}).Network; *n.LossDown < 0.1 || *n.LossUp != 0 {
		t.Errorf("an outage of the last 0.8 s lost %v down and %v up", *n.LossDown, *n.LossUp)
	}
}

func TestALiveBlackoutAtTheEndIsLossAndNoPass(t *testing.T) {
	t.Parallel()
	g := toy{}.game(t, append(brief, "warmup=1s", "duration=2s", "events=[{at: 0s, blackout: 1980ms}]")...)
	remote, _ := listen(t, g, false)
	rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), nil)
	if !says(rep, "4 bots did not recover") || *rep.Network.Loss < 0.5 || *rep.Network.LateInputs == 0 {
		t.Errorf("%+v; %s", rep.Network.Totals, describe(rep))
	}
}

func TestBothSendQueuesAreCountedInABlackout(t *testing.T) {
	t.Parallel()
	// Full snapshots soon fill QUIC's window. Inputs are small, so each packet carries many that differ.
	g := toy{crates: 60, rules: driftingCrates(60)}.game(t, append(brief, "bots=1", "diagnosis=off", "server.tick_rate=120", "server.snapshot_every=1", "server.visible_bodies=0",
		"prediction.input_redundancy=32", "behavior.steer={choose: [-1, 1], every: 1ms}", "warmup=1s", "duration=50s", "events=[{at: 0s, blackout: 50s}]")...)
	remote, _ := listen(t, g, false)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	session := liveSession(g, remote, Shard{})
	both := func(queues *report.SendQueues) bool {
		return queues != nil && queues.Snapshots != nil && queues.Snapshots.Excused > 0 && queues.Inputs.Excused > 0
	}
	// How soon they fill depends on the machine, so the run ends once they have.
	go func() {
		await(ctx, func() bool { return both(session.Report().Validity.SendQueues) })
		interrupt()
	}()
	if queues := finish(ctx, t, session, nil).Validity.SendQueues; !both(queues) {
		t.Errorf("inputs %+v, snapshots %+v", queues.Inputs, queues.Snapshots)
	}
}

// driftingCrates is rules that move the first so many crates in every step.
func driftingCrates(moving int) func() world.Rules {
	return func() world.Rules {
		return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
			for i, row := range room.Rows("crates") {
				if i < moving {
					shove(0.01)(row)
				}
			}
		}}
	}
}

func TestBodiesThatDoNotFitAreStale(t *testing.T) {
	play := func(moving int) *report.Report {
		return toy{crates: 600, rules: driftingCrates(moving)}.play(t, rig{}, "bots=1", "warmup=2s", "server.visible_bodies=0", "behavior.steer=0", "diagnosis=off")
	}
	// A crate takes 7 bytes, so about 160 fit. Each then misses up to three snapshots, 33 ms apart.
	rep := play(600)
	s, carried := rep.Tick.Snapshots, float64(rep.Network.Totals.Bodies)
	var text strings.Builder
	if err := rep.WriteText(&text); err != nil || !strings.Contains(text.String(), "90 of 90 snapshots were full") {
		t.Error(err, text.String())
	}
	if !near(s.StaleMs.Max, 100) || !near(s.StaleMs.P50, 200.0/3) || math.Abs(float64(s.StaleMs.Count)+carried-90*601) > 10 {
		t.Errorf("%d left out and %v carried, p50 %v, max %v", s.StaleMs.Count, carried, *s.StaleMs.P50, *s.StaleMs.Max)
	}
	if s := play(100).Tick.Snapshots; s.Packed != 90 || s.Full != 0 || s.StaleMs.Count != 0 {
		t.Errorf("with room for all that move: %+v", s)
	}
	// The 400 at rest are never listed, and never stale.
	if s := play(200).Tick.Snapshots; s.Full != 90 || !near(s.StaleMs.Max, 100.0/3) || s.StaleMs.Count > 90*50 {
		t.Errorf("with 200 that move: %+v, max %v", s, *s.StaleMs.Max)
	}
}

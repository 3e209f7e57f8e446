package run

import (
	"fmt"
	"testing"
	"time"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

const (
	toyBots      = 4
	toySnapshots = toyBots * 90
)

func wantClean(t *testing.T, rep *report.Report) {
	t.Helper()
	if m := rep.Mispredictions; rep.Verdict != report.Pass || m.Count != 0 || m.Judged < toySnapshots*9/10 {
		t.Errorf("want a pass with every snapshot matched, got %s", describe(rep))
	}
}

// wantOneEach checks for one misprediction per bot, all alike.
func wantOneEach(t *testing.T, rep *report.Report, distance float64, cause string) {
	t.Helper()
	m := rep.Mispredictions
	if m.Count != toyBots || !near(m.Distance.P50, distance) || !near(m.Distance.Max, distance) || m.Causes[cause] != toyBots {
		t.Errorf("want %d of %g by %s, got %s", toyBots, distance, cause, describe(rep))
	}
}

func TestAPureWorldNeverMispredicts(t *testing.T) {
	for _, rtt := range []int{0, 1, 16, 17, 33, 50, 99, 150, 267, 400} {
		for _, setting := range []string{"seed=1", "prediction.rebase=always", "prediction.send_every=2", "server.snapshot_every=1", "server.missing_input=idle"} {
			t.Run(fmt.Sprint(rtt, "ms/", setting), func(t *testing.T) {
				rep := toy{inertia: 0.8, spread: 20}.play(t, rig{}, fmt.Sprintf("network.rtt=%dms", rtt), "warmup=1500ms", setting)
				wantClean(t, rep)
				if n := rep.Network; *n.LateInputs != 0 || !near(n.Loss, 0) || *n.RTTMs.P50 < float64(rtt)*0.99 || *n.RTTMs.Max > float64(rtt)*1.01+0.01 {
					t.Errorf("late inputs %v, loss %v, rtt %v", *n.LateInputs, *n.Loss, *n.RTTMs.P50)
				}
			})
		}
	}
}

func TestOneShoveIsOneMisprediction(t *testing.T) {
	for _, rtt := range []string{"0ms", "100ms", "400ms"} {
		rep := toy{rules: eachSkater(once, shove(1))}.play(t, rig{}, "network.rtt="+rtt, "warmup=1500ms")
		wantOneEach(t, rep, 1, "server-write")
		if m := rep.Mispredictions; !near(m.Jump.Max, 1) || *m.Snaps != 0 || m.Fields["x"] != toyBots || m.Fields["vx"] != 0 {
			t.Errorf("jump %v, snaps %d, fields %v", *m.Jump.Max, *m.Snaps, m.Fields)
		}
	}
}

func TestALongJumpSnaps(t *testing.T) {
	if m := (toy{rules: eachSkater(once, shove(5))}).play(t, rig{}).Mispredictions; *m.Snaps != toyBots {
		t.Errorf("%d snaps", *m.Snaps)
	}
}

func TestStateOrVelocityAloneCountsWithNoDistance(t *testing.T) {
	wantOneEach(t, toy{rules: eachSkater(once, func(row world.Row) { row.Set("fuel", 9) })}.play(t, rig{}), 0, "server-write")

	// After the step of a snapshot, so that the velocity has not yet moved the body.
	afterStep := func() world.Rules {
		return world.Rules{Update: func(room world.Room, _ float64) {
			for _, row := range room.Rows("skaters") {
				if pose := row.Pose(); room.Step() == midRun {
					pose.VZ = 1e-9
					row.SetPose(pose)
				}
			}
		}}
	}
	rep := toy{rules: afterStep}.play(t, rig{}, "prediction.epsilon={default: 0.01, vz: 0}")
	wantOneEach(t, rep, 0, "server-write")
}

func TestAnOverriddenIntentIsACorrection(t *testing.T) {
	rep := toy{rules: eachSkater(once, func(row world.Row) { row.Set("steer", 0) })}.play(t, rig{}, "behavior.steer=1")
	wantOneEach(t, rep, 0.1, "server-write")
}

func TestAReversalOneStepLate(t *testing.T) {
	fields := toy{}.game(t).Layout.Input
	lateBy := func(steps int64) rig {
		return rig{up: func(_ int, _ time.Duration, payload []byte) time.Duration {
			var in wire.Input
			if err := in.Decode(payload, fields); err != nil || in.Step < midRun || in.Step > midRun+2 {
				return 0
			}
			// Each packet that carries the reversal is held until just after its step.
			return time.Duration(2+steps-(in.Step-midRun)) * time.Second / 60
		}}
	}
	wantOneEach(t, toy{behavior: reverseOnce}.play(t, lateBy(1), "behavior=scripted"), 0.2, "late-input")
	wantClean(t, toy{behavior: reverseOnce}.play(t, lateBy(0), "behavior=scripted"))
}

// freeze keeps the bots off the processor for a while in every cycle.
func freeze(length, every time.Duration) rig {
	return rig{frozen: func(now time.Duration) (bool, time.Duration) {
		into := now % every
		if now < time.Second || into >= length+time.Second/60 {
			return false, 0
		}
		return into < length, into
	}}
}

func TestATimestepBiasShowsUnderEpsilon(t *testing.T) {
	rep := toy{}.play(t, rig{}, "prediction.timestep=17ms", "prediction.epsilon=100")
	if m := rep.Mispredictions; m.Count != 0 || !near(m.Bias.Ratio, 1.02) {
		t.Errorf("bias %v, %s", *m.Bias.Ratio, describe(rep))
	}
	if ratio := (toy{}).play(t, rig{}).Mispredictions.Bias.Ratio; *ratio != 1 {
		t.Errorf("bias %v with the server's own timestep", *ratio)
	}
}

func TestATickOffsetShowsOnlyAtTurns(t *testing.T) {
	wantClean(t, toy{}.play(t, rig{down: relabel}, "behavior.steer=1"))
	wantOneEach(t, toy{behavior: reverseOnce}.play(t, rig{down: relabel}, "behavior=scripted"), 0.2, "tick-offset")
}

func TestAFlippedQuaternionIsTheSameRotation(t *testing.T) {
	turn := func(qy, qw float64) func(world.Row) {
		return func(row world.Row) {
			pose := row.Pose()
			pose.QY, pose.QW = qy, qw
			row.SetPose(pose)
		}
	}
	wantClean(t, toy{rules: eachSkater(once, turn(0, -1))}.play(t, rig{}))
	wantOneEach(t, toy{rules: eachSkater(once, turn(0.6, 0.8))}.play(t, rig{}), 0, "server-write")
}

func TestABodyIsSteppedOnlyWhileItLives(t *testing.T) {
	const born, removed = 100, 140
	lives := func() world.Rules {
		return world.Rules{Update: func(room world.Room, _ float64) {
			switch room.Step() {
			case born:
				room.Add("crates", "thrown", map[string]float64{"x": 0, "vx": 6})
			case removed:
				room.Row("crates", "thrown").Remove()
			}
		}}
	}
	// The crate moves 0.1 a step from its birth, so its x counts the steps it was given.
	least, most := 1e9, 0.0
	watch := func(side world.Side, b *skater) {
		if side == world.Client && b.crate {
			least, most = min(least, b.pose.X), max(most, b.pose.X)
		}
	}
	rep := toy{predicted: true, rules: lives, afterBirth: watch}.play(t, rig{}, "bots=1", "prediction.rebase=always")
	if others := rep.Mispredictions.Others; others.Count != 0 || others.Judged != (removed-born)/2-1 {
		t.Errorf("%d of %d others mispredicted", others.Count, others.Judged)
	}
	// A client hears of the end a round trip and its input margin after its own present passed it.
	if least < 0.1 || most > 0.1*(removed-born+12) {
		t.Errorf("the crate was stepped from x=%g to x=%g", least, most)
	}
}

func TestThePredictionCapLeavesProxies(t *testing.T) {
	rep := toy{predicted: true, crates: 20}.play(t, rig{}, "bots=1", "prediction.max_predicted_bodies=6", "behavior.steer=0")
	if m := rep.Mispredictions; m.Judged != 90 || m.Others.Judged != 5*90 || m.Others.Count != 0 {
		t.Errorf("judged %d own and %d others", m.Judged, m.Others.Judged)
	}
}

func TestSyncHoldsOnABadClockAndPastCounterEdges(t *testing.T) {
	for _, r := range []rig{{clockError: -0.01}, {clockError: 0.01}, {firstStep: 1<<16 - 120}, {firstStep: 1<<32 - 120}} {
		rep := toy{}.play(t, r, "duration=20s")
		if wantClean(t, rep); *rep.Network.LateInputs != 0 || *rep.Validity.JudgedShare != 1 {
			t.Errorf("%+v: %d late inputs, %v judged", r, *rep.Network.LateInputs, *rep.Validity.JudgedShare)
		}
	}
}

func TestNoBodyStarvesWhenTheyDoNotAllFit(t *testing.T) {
	const crates = 600
	drift := func() world.Rules {
		return world.Rules{Opened: func(room world.Room) {
			for _, row := range room.Rows("crates") {
				row.Set("x", 0)
				row.Set("vx", 60)
			}
		}}
	}
	// A crate's x is the step that the bot last heard of it at.
	seen, stalest := 0, 0.0
	look := func() world.Behavior {
		return func(view *world.View, _ world.Controls) {
			for _, other := range view.Others {
				if view.Step > windowStart {
					seen, stalest = len(view.Others), max(stalest, float64(view.Step)-other.Record.Get("x"))
				}
			}
		}
	}
	rep := toy{crates: crates, rules: drift, behavior: look}.play(t, rig{}, "bots=1", "behavior=scripted", "server.visible_bodies=0")
	if rep.Verdict != report.Pass || seen != crates || stalest > 30 {
		t.Errorf("%s; saw %d crates, one of them %g steps stale", describe(rep), seen, stalest)
	}
}

func TestBotsSeeTheNearestBodies(t *testing.T) {
	line := func() world.Rules {
		return world.Rules{Opened: func(room world.Room) {
			for i, row := range room.Rows("crates") {
				row.SetPose(world.Pose{X: float64(i), QW: 1})
			}
		}}
	}
	var ids []string
	look := func() world.Behavior {
		return func(view *world.View, controls world.Controls) {
			controls.Set("steer", max(-1, min(1, 12-view.Own[0].Position.X)))
			ids = ids[:0]
			for _, other := range view.Others {
				ids = append(ids, other.ID)
			}
		}
	}
	rep := toy{crates: 40, rules: line, behavior: look}.play(t, rig{}, "bots=1", "behavior=scripted", "server.visible_bodies=3", "network.loss=10%")
	if fmt.Sprint(ids) != "[11 12 13]" {
		t.Errorf("at x=12 the bot sees %v; %s", ids, describe(rep))
	}
}

func TestSilenceIsNeverAPass(t *testing.T) {
	ahead := func(_ int, _ time.Duration, payload []byte) []byte {
		var header wire.Header
		entries, _ := header.Decode(payload)
		header.Step, header.EchoArrived = header.Step+30, header.EchoArrived-time.Second/2
		return append(header.Append(nil), entries...)
	}
	stopped := func(_ int, now time.Duration, payload []byte) []byte {
		if now > 2*time.Second {
			return nil
		}
		return payload
	}
	none := func(int, time.Duration, []byte) []byte { return nil }
	for name, down := range map[string]func(int, time.Duration, []byte) []byte{"ahead": ahead, "stopped": stopped, "none": none} {
		if rep := (toy{}).play(t, rig{down: down}, "thresholds=[mispredictions.count == 0]", "behavior.steer=0"); rep.Verdict != report.Inconclusive {
			t.Errorf("%s: %s", name, describe(rep))
		}
	}
}

func TestABlackoutIsExcusedAndRecoveredFrom(t *testing.T) {
	for _, length := range []string{"500ms", "3s"} {
		rep := toy{}.play(t, rig{}, "duration=12s", "events=[{at: 1s, blackout: "+length+"}]")
		m, last := rep.Mispredictions, rep.Timeline[len(rep.Timeline)-1]
		if rep.Verdict != report.Pass || m.Count == 0 || m.Count > 4*toyBots || *rep.Network.LateInputs == 0 {
			t.Errorf("%s: %s; last second %+v", length, describe(rep), last)
		}
	}
}

func TestTheLeapAfterALongSilenceIsAMisprediction(t *testing.T) {
	// The bots stop after 2 s, and the server goes on with their last input at 6 units a second.
	// It sends a silent bot one snapshot in four, so the gap is up to 10 steps longer than the blackout.
	for length, want := range map[string]float64{"1900ms": 0, "3s": 6, "5s": 18} {
		rep := toy{}.play(t, rig{}, "duration=8s", "network=none", "behavior={steer: 1}", "events=[{at: 1s, blackout: "+length+"}]")
		m := rep.Mispredictions
		if want == 0 && m.Count != 0 || want > 0 && (m.Count != toyBots || *m.Distance.Max < want || *m.Distance.Max > want+1 || !near(m.Jump.Max, *m.Distance.Max) || *m.Snaps != toyBots) {
			t.Errorf("%s: %s", length, describe(rep))
		}
	}
}

func TestABlackoutThatOutlastsTheRunIsNoPass(t *testing.T) {
	if rep := (toy{}).play(t, rig{}, "events=[{at: 100ms, blackout: 10s}]"); rep.Verdict != report.Inconclusive || !says(rep, "last 2.9s") {
		t.Error(describe(rep))
	}
}

func TestLossIsReportedAsSet(t *testing.T) {
	for _, network := range []string{"{rtt: 60ms, loss: 5%}", "{rtt: 60ms, loss: 5%, burst: 3}", "{rtt: 60ms, jitter: 20ms, loss: 5%, reorder: 10%}"} {
		if loss := *(toy{}).play(t, rig{}, "bots=20", "duration=10s", "network="+network).Network.Loss; loss < 0.04 || loss > 0.06 {
			t.Errorf("%s: loss %g", network, loss)
		}
	}
}

func TestBotsThatOnlyInterpolateAreValidAndUnjudged(t *testing.T) {
	rep := toy{rules: eachSkater(once, shove(1))}.play(t, rig{}, "cohorts=[{name: watchers, count: 3, predict: false}]")
	if m := rep.Mispredictions; rep.Verdict != report.Pass || m.Count != 1 || m.Judged != 90 || rep.Bots.Interpolating != 3 {
		t.Error(describe(rep))
	}
}

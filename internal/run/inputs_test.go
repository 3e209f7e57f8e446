package run

import (
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/world"
)

func TestAHealthyQueueIsNeverMispredicted(t *testing.T) {
	for _, settings := range []string{
		"network=none", "network=mobile", "network=mobile server.inputs_per_tick=1", "network=mobile prediction.frame_rate=40",
		"network=wifi prediction.send_every=3 server.snapshot_every=1", "network={rtt:100ms,reorder:10%,loss:20%}",
		"events=[{at:500ms,blackout:3s}] duration=6s", "events=[{at:1s,stall:300ms}]", "events=[{at:1s,join:2},{at:2s,leave:1}]",
	} {
		overrides := []string{"server.inputs=queue"}
		for setting := range strings.FieldsSeq(settings) {
			overrides = append(overrides, strings.ReplaceAll(setting, ":", ": "))
		}
		rep := toy{inertia: 0.8}.play(t, rig{}, overrides...)
		if m := rep.Mispredictions; rep.Verdict != "pass" || m.Count != 0 || m.Judged < 150 {
			t.Errorf("%s: %s", settings, describe(rep))
		}
	}
}

// threeTicks is a hold-up, from a tick on, that makes three ticks go without an input.
const threeTicks = 54 * time.Millisecond

// holdBack delays all of bot 0's datagrams that leave in a stretch of time until it ends.
func holdBack(from, length time.Duration) rig {
	return rig{up: func(bot int, now time.Duration, _ []byte) time.Duration {
		if bot == 0 && now >= from && now < from+length {
			return from + length - now
		}
		return 0
	}}
}

func TestTheNewestInputIsRepeatedAndThenDropsOthers(t *testing.T) {
	const period = time.Second / 60
	steady := []string{"server.inputs=newest", "server.snapshot_every=1", "behavior.steer=1"}
	if rep := (toy{}).play(t, rig{}, steady...); rep.Mispredictions.Count != 0 || rep.Verdict != "pass" {
		t.Errorf("on a steady link: %s", describe(rep))
	}
	// The fourth tick has four inputs. Those are alike, so the body ends where it should.
	if rep := (toy{}).play(t, holdBack(2*time.Second, threeTicks), steady...); rep.Mispredictions.Count != 0 {
		t.Errorf("with a steady hand: %s", describe(rep))
	}
	// From here on the link is two steps longer, or two shorter.
	for want, longer := range map[string]bool{"repeated-input": true, "dropped-input": false} {
		rep := toy{}.play(t, rig{up: func(bot int, now time.Duration, _ []byte) time.Duration {
			if bot == 0 && longer == (now >= 2*time.Second) {
				return 2 * period
			}
			return 0
		}}, steady...)
		if m := rep.Mispredictions; m.Count != 1 || m.Causes[want] != 1 || !near(m.Distance.Max, 0.2) {
			t.Errorf("want one %s of 0.2: %s", want, describe(rep))
		}
	}
}

func TestCausesUnderEachInputModel(t *testing.T) {
	jittery := "network={rtt: 80ms, jitter: 40ms, loss: 2%}"
	for _, model := range []string{"queue", "newest"} {
		for _, fault := range []string{"server-write", "timestep", "other-body", "server-only", "precision", "query-cap", "hidden-state"} {
			counts, planted := tally{}, []string{fault}
			if model == "newest" {
				planted = append(planted, "dropped-input", "repeated-input")
			}
			for seed := range 2 {
				p := generated(uint64(seed + 1))
				faults[fault](&p)
				counts.add(p.play(t, p.rig, append(p.overrides, "server.inputs="+model, jittery)...))
			}
			t.Run(model, func(t *testing.T) { counts.check(t, planted...) })
		}
	}
	for name, c := range map[string]struct {
		settings, planted []string
		rig               rig
	}{
		"a short queue": {settings: []string{"server.inputs=queue", "server.input_queue=1"}, planted: []string{"dropped-input"}},
		"the newest":    {settings: []string{"server.inputs=newest"}, planted: []string{"dropped-input", "repeated-input"}},
		"idle":          {settings: []string{"server.inputs=newest", "server.missing_input=idle"}, planted: []string{"dropped-input", "repeated-input"}},
		"latched":       {settings: []string{"server.inputs=newest", "server.latch=steer", "behavior.steer={press: 17ms, every: 100ms}"}, planted: []string{"dropped-input", "repeated-input"}},
		"latched steps": {settings: []string{"server.latch=steer", "behavior.steer={press: 17ms, every: 100ms}", "prediction.input_margin=0"}, planted: []string{"late-input"}},
		"slow bots":     {[]string{"server.inputs=newest", "network=none"}, []string{"bot-lag"}, rig{frozen: freeze(150*time.Millisecond, 500*time.Millisecond).frozen}},
	} {
		counts := tally{}
		counts.add(toy{inertia: 0.5}.play(t, c.rig, append([]string{jittery, "duration=6s"}, c.settings...)...))
		t.Run(name, func(t *testing.T) { counts.check(t, c.planted...) })
	}
}

func TestABodyThatMovesWithTheTicksIsAnothersDoing(t *testing.T) {
	drifting := toy{predicted: true, crates: 1, rules: func() world.Rules {
		return world.Rules{Opened: func(room world.Room) { room.Add("crates", "raft", map[string]float64{"x": 100, "vx": 3}) }}
	}}
	rep := drifting.play(t, rig{}, "server.inputs=queue", "network=mobile", "bots=1", "duration=6s")
	if m := rep.Mispredictions; m.Count != 0 || m.Others.Count == 0 || m.Others.Causes["other-body"] != m.Others.Count {
		t.Errorf("%s; others %d: %v", describe(rep), m.Others.Count, m.Others.Causes)
	}
}

func TestARewindGoesByTheServersSteps(t *testing.T) {
	var behind []int64
	shooting := toy{
		behavior: func() world.Behavior {
			return func(_ *world.View, controls world.Controls) { controls.Send("fire", nil) }
		},
		rules: func() world.Rules {
			return world.Rules{Update: func(room world.Room, _ float64) {
				for _, event := range room.Events() {
					behind = append(behind, room.Step()-event.Step)
				}
			}}
		},
	}
	shooting.play(t, rig{firstStep: 9000}, "server.inputs=queue", "behavior=scripted")
	// A round trip of six steps, four of interpolation, and the turn in which the bot decides.
	if last := behind[len(behind)-1]; last < 9 || last > 13 {
		t.Errorf("the bot saw the world %d steps ago", last)
	}
}

func TestWhatBecameOfInputsIsReported(t *testing.T) {
	// The bots' turns lie half a step before the ticks, so 100 ms of round trip come to six steps and a half.
	delay := 6.5 * 1000 / 60
	for name, c := range map[string]struct {
		rig      rig
		settings []string
		want     map[string]float64
	}{
		"a calm queue":  {rig{}, []string{"server.inputs=queue"}, map[string]float64{"dropped": 0, "repeated": 0, "queue_depth.max": 1, "delay_ms.max": delay}},
		"a hold-up":     {holdBack(2*time.Second, threeTicks), []string{"server.inputs=queue"}, map[string]float64{"dropped": 0, "repeated": 0, "queue_depth.max": 4, "delay_ms.max": delay + 50}},
		"a short queue": {holdBack(2*time.Second, threeTicks), []string{"server.inputs=queue", "server.input_queue=2"}, map[string]float64{"dropped": 2, "repeated": 0, "queue_depth.max": 2}},
		"one a tick":    {holdBack(time.Second/2, threeTicks), []string{"server.inputs=queue", "server.inputs_per_tick=1", "bots=1"}, map[string]float64{"queue_depth.p50": 4, "delay_ms.p50": delay + 50}},
		"the newest":    {holdBack(2*time.Second, threeTicks), []string{"server.inputs=newest"}, map[string]float64{"dropped": 3, "repeated": 3}},
		"by step":       {rig{}, nil, map[string]float64{"delay_ms.max": delay + 2*1000.0/60}},
	} {
		rep := toy{}.play(t, c.rig, append(c.settings, "server.snapshot_every=1")...)
		for path, want := range c.want {
			if got, measured := rep.Figure("network.inputs." + path); !measured || !near(&got, want) {
				t.Errorf("%s: %s is %v, want %v", name, path, got, want)
			}
		}
		if in := rep.Network.Inputs; (c.settings == nil) != (in.Dropped == nil && in.QueueDepth.Count == 0) || (c.settings == nil) != (rep.Network.LateInputs != nil) {
			t.Errorf("%s: what is measured does not fit the model: %+v", name, in)
		}
	}
}

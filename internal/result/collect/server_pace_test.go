package collect

import (
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// seen is a server with no probe, which sends a snapshot every so many turns, each some steps on.
func seen(every, steps int) func(time.Duration, *measure.Turn, *measure.Snapshot) {
	return func(at time.Duration, turn *measure.Turn, _ *measure.Snapshot) {
		if turn.Heard = true; int(at/period)%every == 0 {
			turn.Snapshots, turn.Progress = 1, steps
		}
	}
}

func TestAServerThatFallsBehindIsNamedAndTheGameIsNot(t *testing.T) {
	const unstated = "server.snapshot_every=null"
	play := func(turns func(time.Duration, *measure.Turn, *measure.Snapshot), overrides ...string) *report.Report {
		f := live(t, append(overrides, "duration=6s", "thresholds=[mispredictions.count < 1]")...).play(turns)
		f.mispredict(time.Second, measure.Misprediction{Own: true, Distance: 1})
		return f.result()
	}
	slowing := func(at time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
		every := map[bool]int{true: 1, false: 5}[at < 1500*ms]
		seen(every, every)(at, turn, snapshot)
	}
	for reason, rep := range map[string]*report.Report{
		"ran 25 steps a second, of 50":              play(seen(2, 1), unstated),
		"acknowledged 40 inputs a second":           play(seen(5, 4), unstated, "server.inputs=queue"),
		"each bot got 25 snapshots a second, of 50": play(seen(2, 2)),
		"each bot got 20 snapshots a second, of 50": play(slowing, unstated),
		"each bot got 5 snapshots a second, of 10":  play(seen(10, 10), unstated),
	} {
		expectVerdict(t, rep, report.Fail, reason)
		var text strings.Builder
		if err := rep.WriteText(&text); err != nil || !strings.Contains(text.String(), "not ranked") || rep.Thresholds[0].Outcome != report.Undecided {
			t.Errorf("%s: %v\n%s", reason, err, &text)
		}
	}

	rep := play(seen(3, 3), unstated)
	expect(t, rep, figures{"pace.speed": 1, "pace.snapshot_rate": 50.0 / 3, "pace.turns": 1200})
	if expectVerdict(t, rep, report.Fail, "mispredictions.count"); rep.FellBehind() {
		t.Error("a server that keeps up at a rate of its own is behind")
	}
	expectVerdict(t, live(t, "server.inputs=queue").play(seen(1, 0)).result(), report.Inconclusive, "none acknowledged a new input")
}

func TestPaceIsNotTakenInABlackoutOrFromAProbedServer(t *testing.T) {
	dark := live(t, "duration=8s")
	dark.Blackout(time.Second, time.Second, "")
	rep := dark.play(func(at time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
		if turn.Heard = true; at <= time.Second || at >= 2*time.Second {
			seen(1, 1)(at, turn, snapshot)
		}
	}).result()
	expect(t, rep, figures{"pace.speed": 1, "pace.snapshot_rate": 50})
	expect(t, live(t).serve(measure.Tick{Passes: 1}).play(seen(2, 1)).result(), figures{"pace.speed": null})
	expect(t, virtual(t).play(seen(2, 1)).result(), figures{"pace.speed": null})
}

func TestALinksHoldUpsAreNotTakenForPace(t *testing.T) {
	// The server is on time, and each bot's count gains or loses some steps at its edge.
	play := func(blackout time.Duration, edge int) *report.Report {
		f := live(t, "duration=20s", "server.inputs=queue")
		f.Blackout(500*ms, blackout, "")
		return f.play(func(at time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
			if seen(1, 1)(at, turn, snapshot); at < period*time.Duration(max(edge, -edge)) {
				turn.Progress += edge / max(edge, -edge)
			}
		}).result()
	}
	for _, c := range []struct {
		blackout time.Duration
		edge     int
		speed    float64
	}{{10 * time.Second, 2, null}, {10 * time.Second, -2, null}, {8 * time.Second, 10, 1}, {8 * time.Second, -10, 141.0 / 151}} {
		rep := play(c.blackout, c.edge)
		if expect(t, rep, figures{"pace.speed": c.speed}); rep.FellBehind() {
			t.Errorf("%+v: a server that is on time is behind", c)
		}
	}
}

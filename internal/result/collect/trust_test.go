package collect

import (
	"errors"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// dropping plays 400 inputs and 400 snapshots, of which the send queues drop the first few.
func dropping(f fixture, inputs, snapshots int) *report.Report {
	ticks := idle(100)
	for i := range ticks {
		ticks[i].Snapshots.Packed = 4
	}
	ticks[0].Snapshots.Unsent = snapshots
	return f.play(func(_ time.Duration, turn *measure.Turn, _ *measure.Snapshot) {
		turn.UpSent, turn.UpArrived, turn.DownSent, turn.DownArrived = 1, 1, 1, 1
		if inputs--; inputs >= 0 {
			turn.UpArrived, turn.Unsent = 0, 1
		}
		if snapshots--; snapshots >= 0 {
			turn.DownArrived = 0
		}
	}).serve(ticks...).result()
}

func TestWhatOurSendQueuesDrop(t *testing.T) {
	for name, c := range map[string]struct {
		inputs, snapshots int
		threshold         string
		verdict           report.Verdict
	}{
		"nothing":                      {0, 0, "network.loss == 0", report.Pass},
		"too few to matter":            {4, 4, "network.loss < 5%", report.Pass},
		"over 1% of the inputs":        {5, 0, "network.loss < 5%", report.Inconclusive},
		"over 1% of the snapshots":     {0, 5, "network.loss < 5%", report.Inconclusive},
		"one that fails a threshold":   {0, 1, "network.loss == 0", report.Inconclusive},
		"one that fails a cohort's":    {1, 0, "cohorts.default.network.loss_up == 0", report.Inconclusive},
		"one in the other direction":   {1, 0, "network.loss_down > 0", report.Fail},
		"many, beside a failed server": {9, 9, "tick.count < 5", report.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			rep := dropping(live(t, "thresholds=["+c.threshold+"]"), c.inputs, c.snapshots)
			expect(t, rep, figures{"validity.send_queues.inputs.dropped": float64(c.inputs), "validity.send_queues.snapshots.dropped": float64(c.snapshots)})
			expectVerdict(t, rep, c.verdict, map[report.Verdict]string{report.Inconclusive: "our own send queues dropped"}[c.verdict])
		})
	}
	f := live(t)
	f.Blackout(0, 200*ms, "")
	rep := dropping(f, 30, 20)
	expectVerdict(t, rep, report.Pass, "")
	expect(t, rep, figures{"validity.send_queues.inputs.excused": 30, "validity.send_queues.snapshots.excused": 20, "validity.send_queues.inputs.dropped": 0})
	expect(t, dropping(virtual(t), 0, 0), figures{"validity.send_queues.inputs.dropped": null})
	expect(t, live(t).play(nil).serve(idle(100)...).result(), figures{"validity.send_queues.snapshots.dropped": null, "tick.snapshots.full": null})
}

// mergeTwo merges two shards that were played alike, but for what play does with their index.
func mergeTwo(t *testing.T, play func(f fixture, index int) *report.Report) *report.Report {
	t.Helper()
	var shards []*report.Report
	for index := range 2 {
		f := live(t)
		f.options.Shard, f.options.Shards = index, 2
		shards = append(shards, stored(t, play(f, index)))
	}
	merged, err := Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func TestDoubtsSurviveAMerge(t *testing.T) {
	merged := mergeTwo(t, func(f fixture, index int) *report.Report { return dropping(f, 9*index+1, 3) })
	expect(t, merged, figures{"validity.send_queues.inputs.dropped": 11, "validity.send_queues.snapshots.dropped": 3, "validity.unrecovered_bots": 0})
	expectVerdict(t, merged, report.Inconclusive, "11 inputs and 3 snapshots")

	merged = mergeTwo(t, func(f fixture, index int) *report.Report {
		f.Blackout(time.Second, time.Duration(index)*time.Second, "")
		ticks := idle(100)
		ticks[9].Snapshots = measure.Snapshots{Packed: 8, Full: 2, Stale: []int{0, 5, 0, 1}}
		return f.serve(ticks...).play(func(at time.Duration, turn *measure.Turn, _ *measure.Snapshot) {
			if turn.DownSent, turn.DownArrived = 1, 1; index == 1 {
				turn.Unanswered = max(0, at-time.Second)
			}
		}).result()
	})
	expectVerdict(t, merged, report.Inconclusive, "4 bots did not recover from a stall or blackout in the run's last 1s")
	expect(t, merged, figures{
		"network.totals.up_sent": 4 * 49, "network.loss_up": 1,
		"tick.snapshots.full": 2, "tick.snapshots.stale_ms.count": 6, "tick.snapshots.stale_ms.p50": 20, "tick.snapshots.stale_ms.max": 60,
	})
}

// lagging plays bots that take one turn in every so many.
func lagging(f fixture, every int) *report.Report {
	for at := time.Duration(0); at < 2*time.Second; at += time.Duration(every) * period {
		for bot := range f.game.Scenario.Bots {
			turn := measure.Turn{Bot: bot, Missed: every - 1, Lag: time.Duration(every-1) * 30 * ms}
			f.AddBots(at, &measure.Batch{Turns: []measure.Turn{turn}, Snapshots: []measure.Snapshot{{Bot: bot, Judgeable: true, Judged: true, Own: 1}}})
		}
	}
	return f.result()
}

func TestAStarvedRunSaysWhatWillWork(t *testing.T) {
	text := func(rep *report.Report) string {
		var text strings.Builder
		if err := rep.WriteText(&text); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	starved := text(lagging(live(t, "bots=400", "seed=7"), 2))
	for _, want := range []string{
		"holds about 140 bots", "simulate toy.yaml --seed 7 --bots 140\n", "simulate toy.yaml --bots 400 --seed 7 --virtual\n",
		"simulate serve toy.yaml --bots 400 --seed 7 --listen", "--shard 0/3",
	} {
		if !strings.Contains(starved, want) {
			t.Errorf("no %q in\n%s", want, starved)
		}
	}
	for _, outcome := range []verdict.Outcome{{Fault: &fault.Fault{Kind: fault.Hang, Message: "the adapter hangs"}}, {Unreachable: errors.New("gone")}} {
		broken := lagging(live(t, "bots=400"), 2)
		if verdict.Judge(broken, outcome); broken.Validity.HoldsBots != 0 || strings.Contains(text(broken), "Starved") {
			t.Error(text(broken))
		}
	}
	// 100 bots kept up in the ramp, before 400 took one turn in 50.
	swamped := live(t, "bots=400")
	swamped.pace.since = -time.Second
	for at := -time.Second; at < -500*ms; at += period {
		swamped.AddBots(at, &measure.Batch{Turns: make([]measure.Turn, 100)})
	}
	expect(t, lagging(swamped, 50), figures{"validity.holds_bots": 73})
	if punctual := lagging(live(t), 1); punctual.Validity.HoldsBots != 0 || strings.Contains(text(punctual), "machine holds") {
		t.Error(text(punctual))
	}
	expect(t, mergeTwo(t, func(f fixture, index int) *report.Report { return lagging(f, 1+index) }), figures{"validity.holds_bots": 1})
}

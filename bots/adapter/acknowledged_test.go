package adapter_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/command/capacity"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
)

// counter is a server with no clock and no rows, which acknowledges at most so many inputs in each snapshot.
type counter struct {
	snapshots *time.Ticker
	most, ack int64
	got       atomic.Int64
}

func (c *counter) Send(inputs adapter.Inputs) (int, error) {
	c.got.Add(int64(len(inputs.Steps)))
	return 0, nil
}

func (c *counter) Receive() (adapter.Snapshot, error) {
	<-c.snapshots.C
	c.ack = min(c.ack+c.most, c.got.Load())
	return adapter.Snapshot{Ack: c.ack}, nil
}

func (c *counter) Close() error { return nil }

func counters(most int64) target.Remote {
	return target.Remote{Adapter: &target.Adapter{Dial: func(context.Context, adapter.Join) (adapter.Conn, error) {
		return &counter{snapshots: time.NewTicker(3 * period), most: most}, nil
	}}}
}

func TestAQueueThatGrowsIsTheServersFault(t *testing.T) {
	t.Parallel()
	for most, behind := range map[int64]bool{1: true, 1000: false} {
		rep, err := run.New(meet(t, counters(most), "1500ms", "server.inputs=queue", "predict=false")).Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		// On a busy machine any run may be starved.
		if named := strings.Contains(strings.Join(rep.Reasons, ""), "fell behind"); !rep.Validity.Starved && (named != behind || (rep.Verdict == report.Pass) == behind) {
			t.Errorf("%d a snapshot: %s %v", most, rep.Verdict, rep.Reasons)
		}
		for path, want := range map[string]bool{
			"network.inputs.delay_ms.p50": true, "pace.speed": true, "network.inputs.dropped": false, "network.inputs.repeated": false,
			"network.inputs.queue_depth.max": false, "network.rtt_ms.p50": false, "network.snapshot_age_ms.p99": false, "network.late_inputs": false,
		} {
			if value, measured := rep.Figure(path); measured != want {
				t.Errorf("%s reads %v", path, value)
			}
		}
	}
}

func TestCapacityNeedsNoClock(t *testing.T) {
	t.Parallel()
	for most, limit := range map[int64]report.Text{1: "pace.behind", 1000: ""} {
		g, options := meet(t, counters(most), "1500ms", "server.inputs=queue", "predict=false")
		search, err := capacity.New(g, capacity.Options{Min: 1, Max: 1, Run: options})
		if err != nil {
			t.Fatal(err)
		}
		rep, err := search.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if trial := rep.Capacity.Trials[0]; trial.LimitedBy != "generator" && (trial.LimitedBy != limit || (trial.Verdict == report.Pass) != (limit == "")) {
			t.Errorf("%d a snapshot: %+v: %v", most, trial, rep.Reasons)
		}
	}
}

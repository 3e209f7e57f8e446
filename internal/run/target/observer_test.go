package target

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// observeLines gives a run of ten seconds what a probe says, and returns the run and why it stopped reading.
func observeLines(t testing.TB, lines string) (*Run, error) {
	t.Helper()
	scenario, err := scenarios.Parse("s.yaml", []byte("world: toy\nduration: 10s"))
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.Source{Schema: world.Schema{
		{Name: "players", Owned: true, Fields: []world.Field{{Name: "x", Type: world.F64}}, Body: map[string]string{"x": "x"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	run := &Run{Game: g, Recorder: collect.New(g, collect.Options{Bots: 1}), Epoch: time.Now().Add(-5 * time.Second)}
	run.Recorder.Begin(time.Second)
	run.Recorder.End(11 * time.Second)
	o := &observer{
		run: run, call: &call{messages: wire.NewMessageReader(strings.NewReader(lines), wire.MaxServerMessage)},
		gathered: make(chan Gathering, 1), skew: never, begin: time.Second, end: 11 * time.Second,
	}
	err = o.read()
	run.Recorder.SetCost(nil, o.Finish(o.end))
	return run, err
}

func TestAProbeThatShowsNoWorkIsDoubted(t *testing.T) {
	for work, doubted := range map[string]bool{`"work":3100000`: false, `"work":3`: true, `"work_ns":3100000`: true, `"work":-3100000`: true} {
		run, _ := observeLines(t, `{"now":9000000,"ticks":[{"step":1,"start":1000,"passes":1,`+work+`}]}`)
		text, err := json.Marshal(run.Recorder.Report(12 * time.Second))
		if err != nil || strings.Contains(string(text), "even a microsecond") != doubted {
			t.Errorf("with %s, want doubted to be %v (%v)", work, doubted, err)
		}
	}
}

// FuzzProbe holds that a report can be written whatever a team's own probe says.
func FuzzProbe(f *testing.F) {
	f.Add(`{"now":5200,"ticks":[{"step":311,"start":5183,"late":200,"work":3100,"passes":1,"stages":[{"name":"a","calls":1,"spent":9}],` +
		`"sites":[{"name":"b","calls":2,"truncated":1}],"counters":[{"name":"c","value":1e308},{"name":"c","value":1e308}]}],"usage":{"cpu":9,"rss":8}}`)
	f.Add(`{"now":1,"ticks":[{"start":-9000000000000000000,"late":-5,"work":-7,"passes":-1,"players":-3,"dropped":-1,"paused":-1}]}`)
	f.Add(`{"now":1,"ticks":[{"late":-5,"work":-7,"passes":-1,"players":-3,"dropped":-1,"paused":-1,"stages":[{"name":"a","calls":-1,"spent":-9}]}]}`)
	f.Add(`{"now":1,"ticks":[{"late":9000000000000000000,"work":9000000000000000000,"passes":9000000000000000000}],"running":{"work":99999999}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		run, _ := observeLines(t, lines)
		if _, err := json.Marshal(run.Recorder.Report(12 * time.Second)); err != nil {
			t.Fatal(err)
		}
	})
}

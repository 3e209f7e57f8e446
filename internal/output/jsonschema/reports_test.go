package jsonschema

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/command/analyze"
	"simulate.example/simulate/internal/command/capacity"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func listen(t *testing.T, g *game.Game) target.Target {
	identity := must(quic.NewIdentity())
	server := must(listener.Listen(g, listener.Options{Address: "127.0.0.1:0", Identity: identity}))
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() { _ = server.Serve(t.Context()) })
	return target.Remote{Address: server.Addr().String(), Trust: quic.Trust{Fingerprint: identity.Fingerprint()}}.Target()
}

// reportsOfEveryKind are real ones. Their verdicts do not matter, so neither does the machine's speed.
func reportsOfEveryKind(t *testing.T) map[string]*report.Report {
	ctx := t.Context()
	g := must(load.Game(ctx, must(scenarios.Load("arena", "bots=4", "ramp=0s", "warmup=300ms", "duration=400ms")), nil))
	checked := collect.Describe(g)
	checked.Check = new(must(check.Run(ctx, g, check.Options{Quick: true})))
	verdict.Judge(checked, verdict.Outcome{})
	unloaded := &report.Report{Scenario: "broken.yaml"}
	verdict.Judge(unloaded, verdict.Outcome{Fault: &fault.Fault{Kind: "crash", Message: "it threw"}})

	virtual := run.Options{Virtual: true, Checked: checked.Check}
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	interrupting := virtual
	interrupting.EachTick = func(*measure.Tick) { stop() }

	var live [3]*report.Report
	var playing sync.WaitGroup
	alone, shared := listen(t, g), listen(t, g)
	for i, options := range []run.Options{
		{Server: alone}, {Server: shared, Shard: run.Shard{Count: 2, Wait: time.Minute}}, {Server: shared, Shard: run.Shard{Index: 1, Count: 2, Wait: time.Minute}},
	} {
		options.Checked = checked.Check
		playing.Go(func() { live[i] = must(run.New(g, options).Run(ctx)) })
	}
	playing.Wait()

	file := func(x string) analyze.File {
		return analyze.File{Name: x + ".jsonl", Content: strings.NewReader(`{"step": 1, "body": "p", "x": ` + x + "}\n")}
	}
	return map[string]*report.Report{
		"check": checked, "unloaded": unloaded, "live": live[0], "shard": live[1],
		"virtual":     must(run.Virtual(ctx, g, virtual)),
		"interrupted": must(run.Virtual(stopping, g, interrupting)),
		"merged":      must(collect.Merge(live[1:])),
		"lost shard":  must(collect.MergePartial(live[1:2], 2)),
		"capacity":    must(must(capacity.New(g, capacity.Options{Min: 2, Max: 2, Run: virtual})).Run(ctx)),
		"analyze":     must(analyze.Analyze(ctx, file("1"), file("2"), analyze.Options{})),
	}
}

func TestReportsOfEveryKindValidate(t *testing.T) {
	schema, reports := validator(must(Report())), reportsOfEveryKind(t)
	for kind, rep := range reports {
		if err := schema.Validate(plain(rep)); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		rep.Settings = nil // A setting may be empty.
		text := string(must(json.Marshal(rep)))
		if empty := regexp.MustCompile(`"\w+":""`).FindAllString(text, -1); empty != nil {
			t.Errorf("%s has %s, where null belongs", kind, empty)
		}
		for _, damage := range [][2]string{{`"joined":`, `"joined":"all","was":`}, {`"verdict":"`, `"verdict":"not `}} {
			if schema.Validate(plain(json.RawMessage(strings.Replace(text, damage[0], damage[1], 1)))) == nil {
				t.Errorf("%s validates with %s", kind, damage[1])
			}
		}
	}
	if mode := reports["check"].Mode; mode != report.Checked {
		t.Errorf("a check's mode is %q", mode)
	}
	if reports["live"].Digest != "" || reports["merged"].Digest != "" {
		t.Errorf("a live run has the digest %q, and merged shards %q", reports["live"].Digest, reports["merged"].Digest)
	}
	for _, path := range []string{"mispredictions.snaps", "mispredictions.replayed", "machine.workers"} {
		if value, measured := reports["analyze"].Figure(path); measured {
			t.Errorf("no trace shows %s, but it is %v", path, value)
		}
	}
}

func TestTheFrozenReportsValidate(t *testing.T) {
	schema := validator(must(Report()))
	for _, name := range []string{"format1.json", "format1-full.json"} {
		if err := schema.Validate(plain(json.RawMessage(must(os.ReadFile("../../../report/testdata/" + name))))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

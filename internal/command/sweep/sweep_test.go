package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// plan sweeps the runner scenario with a stand-in for the run.
func plan(t *testing.T, play func(*scenarios.Scenario) *report.Report, axes ...string) Plan {
	t.Helper()
	p := Plan{
		Progress: io.Discard,
		Load: func(ctx context.Context, overrides ...string) (*game.Game, error) {
			s, err := scenarios.Load("runner", overrides...)
			if err != nil {
				return nil, err
			}
			return load.Game(ctx, s, nil)
		},
		Run: func(_ context.Context, g *game.Game) (*report.Report, error) { return play(g.Scenario), nil },
	}
	for _, text := range axes {
		axis, err := ParseAxis(text)
		if err != nil {
			t.Fatal(err)
		}
		p.Axes = append(p.Axes, axis)
	}
	return p
}

func TestParseAxis(t *testing.T) {
	got, err := ParseAxis(` network = lan, {rtt: 1ms, loss: 1%},"a,b",[1, [2, 3]]`)
	if want := (Axis{"network", []string{"lan", "{rtt: 1ms, loss: 1%}", `"a,b"`, "[1, [2, 3]]"}}); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{"", "bots", "bots=", "=1", "bots=1,,2", "bots=1,"} {
		if _, err := ParseAxis(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func FuzzParseAxis(f *testing.F) {
	f.Add(`a={b: [1, "}"]},'c,',d`)
	f.Fuzz(func(t *testing.T, text string) {
		if axis, err := ParseAxis(text); err == nil {
			if again, _ := ParseAxis(axis.Key + "=" + strings.Join(axis.Values, ",")); !cmp.Equal(axis, again) {
				t.Errorf("%q is read again as %q", axis, again)
			}
		}
	})
}

func TestEveryCombinationRunsWithItsValues(t *testing.T) {
	var ran []string
	_, err := plan(t, func(s *scenarios.Scenario) *report.Report {
		ran = append(ran, fmt.Sprint(s.Network.RTT, " ", s.Network.Loss))
		return &report.Report{}
	}, "network.rtt=1ms,2ms", "network=lan,mobile").Execute(t.Context())
	if want := []string{"1ms 0", "1ms 0.02", "2ms 0", "2ms 0.02"}; err != nil || !cmp.Equal(ran, want) {
		t.Errorf("got %q, %v", ran, err)
	}
}

func TestBadPlansRunNothing(t *testing.T) {
	shown := plan(t, nil, "bots=1")
	shown.Show = []string{"queries.truncate"}
	many := "1" + strings.Repeat(",1", 16)
	for want, p := range map[string]Plan{
		"has no unit":       plan(t, nil, "network.rtt=1ms,100"),
		"varied twice":      plan(t, nil, "bots=1", "bots=2"),
		"limit of 256":      plan(t, nil, "bots="+many, "seed="+many),
		"queries.truncated": shown,
	} {
		if result, err := p.Execute(t.Context()); result != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVerdict(t *testing.T) {
	for want, rows := range map[report.Verdict][]report.Verdict{
		report.Pass: {report.Fail, report.Pass}, report.Fail: {report.Fail, report.Fail},
		report.Inconclusive: {report.Fail, report.Inconclusive}, report.WorldFault: {report.Pass, report.WorldFault},
	} {
		result, _ := plan(t, func(s *scenarios.Scenario) *report.Report { return &report.Report{Verdict: rows[s.Seed]} }, "seed=0,1").Execute(t.Context())
		if result.Verdict != want {
			t.Errorf("%v give %s, want %s", rows, result.Verdict, want)
		}
	}
}

func TestInterruptKeepsFinishedRows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, _ := plan(t, func(s *scenarios.Scenario) *report.Report {
		if s.Seed == 2 {
			cancel()
		}
		return &report.Report{Verdict: report.Pass}
	}, "seed=1,2,3").Execute(ctx)
	if result.Verdict != report.Interrupted || len(result.Rows) != 2 || result.Planned != 3 {
		t.Errorf("got %+v", result)
	}
}

func TestBodiesThatNoBotOwnsGetAColumn(t *testing.T) {
	result, err := plan(t, func(s *scenarios.Scenario) *report.Report {
		others := report.Corrections{Judged: 100, Count: int64(s.Seed), Rate: new(float64(s.Seed) / 100)}
		return &report.Report{Verdict: report.Pass, Mispredictions: &report.Mispredictions{Others: others}}
	}, "seed=7").Execute(t.Context())
	var text strings.Builder
	if err := errors.Join(err, result.WriteText(&text)); err != nil || !strings.Contains(text.String(), "other bodies\n") || !strings.HasSuffix(text.String(), " 7%\n") {
		t.Errorf("got %s, %v", &text, err)
	}
}

func TestTableOfFormat1(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	result := &Result{show: []string{"bots.joined"}}
	var text strings.Builder
	if err := errors.Join(json.Unmarshal(data, result), result.WriteText(&text)); err != nil {
		t.Fatal(err)
	}
	want := `PASS  1 of 3 runs passed, in virtual time

seed  verdict       mispredictions  rate  p99 distance  late inputs  delay   kB/s up  kB/s down  main cause      bots.joined
1     fail          50              5%    0.2           1%           120 ms  1.5      12         late-input 75%  8
2     pass          0               0%    n/a           n/a          n/a     n/a      n/a        none            8
3     inconclusive  n/a             n/a   n/a           n/a          n/a     n/a      n/a        n/a             0

seed=1: too many
A note.
`
	if diff := cmp.Diff(want, text.String()); diff != "" {
		t.Error(diff)
	}
}

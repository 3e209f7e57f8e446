package collect

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

const (
	ms = time.Millisecond
	// period is that of the fixture's 50 Hz, which keeps the arithmetic whole.
	period = 20 * ms
)

const fixtureScenario = `
world: toy
schema:
  skaters:
    owned: true
    predicted: true
    fields: {x: f32, vx: f32, fuel: u8}
    body: {x: x, vx: vx}
    state: [fuel]
bots: 4
duration: 2s
server: {tick_rate: 50, snapshot_every: 1}
`

func newGame(t testing.TB, overrides ...string) *game.Game {
	t.Helper()
	scenario, err := scenarios.Parse("toy.yaml", []byte(fixtureScenario), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.Source{Name: "toy", Predicts: true})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// fixture is a recorder whose bots have joined, and whose window opens at 0.
type fixture struct {
	*Recorder
	t testing.TB
}

func live(t testing.TB, overrides ...string) fixture    { return start(t, false, overrides) }
func virtual(t testing.TB, overrides ...string) fixture { return start(t, true, overrides) }

func start(t testing.TB, virtual bool, overrides []string) fixture {
	g := newGame(t, overrides...)
	f := fixture{New(g, Options{Virtual: virtual, Bots: g.Scenario.Bots}), t}
	for bot := range g.Scenario.Bots {
		f.Joined(bot)
	}
	f.Begin(0)
	return f
}

// play gives every bot a turn and a matching snapshot in each tick, after change has had its say.
func (f fixture) play(change func(at time.Duration, turn *measure.Turn, snapshot *measure.Snapshot)) fixture {
	for at := time.Duration(0); at < f.game.Scenario.Duration; at += period {
		for bot := range f.game.Scenario.Bots {
			turn, snapshot := measure.Turn{Bot: bot}, measure.Snapshot{Bot: bot, Timed: true}
			if f.predicts(f.game.CohortOf(bot)) {
				snapshot.Judgeable, snapshot.Judged, snapshot.Own = true, true, 1
			}
			if change != nil {
				change(at, &turn, &snapshot)
			}
			f.AddBots(at, &measure.Batch{Turns: []measure.Turn{turn}, Snapshots: []measure.Snapshot{snapshot}})
		}
	}
	return f
}

func (f fixture) mispredict(at time.Duration, m measure.Misprediction) {
	m.Collection = f.game.Layout.Collections[0]
	f.AddBots(at, &measure.Batch{Mispredictions: []measure.Misprediction{m}})
}

// serve runs ticks back to back, each at least a period long.
func (f fixture) serve(ticks ...measure.Tick) fixture {
	at := time.Duration(0)
	for _, tick := range ticks {
		f.AddTick(at, &tick)
		at += max(tick.Work, period)
	}
	return f
}

func (f fixture) result() *report.Report { return f.ended(verdict.Outcome{}) }

func (f fixture) ended(outcome verdict.Outcome) *report.Report {
	f.End(f.game.Scenario.Duration)
	rep := f.Report(f.game.Scenario.Duration)
	verdict.Judge(rep, outcome)
	return rep
}

type figures = map[string]float64

// null is a wanted figure that must not have been measured.
var null = math.Inf(-1)

// expect holds percentiles to a histogram's precision, and all else to rounding.
func expect(t *testing.T, rep *report.Report, want figures) {
	t.Helper()
	for path, value := range want {
		if _, err := report.ParseThreshold(path + " > 0"); err != nil {
			t.Fatal(err)
		}
		got, measured := rep.Figure(path)
		if !measured {
			got = null
		}
		slack := 1e-12
		if strings.HasSuffix(path, ".p50") || strings.HasSuffix(path, ".p90") || strings.HasSuffix(path, ".p99") {
			slack = 1e-3
		}
		if got != value && (value == null || math.Abs(got-value) > slack*math.Abs(value)) {
			t.Errorf("%s = %v, want %v", path, got, value)
		}
	}
}

func expectVerdict(t *testing.T, rep *report.Report, verdict report.Verdict, reason string) {
	t.Helper()
	if rep.Verdict != verdict || !strings.Contains(strings.Join(rep.Reasons, "\n"), reason) {
		t.Errorf("got %s %q, want %s for %q", rep.Verdict, rep.Reasons, verdict, reason)
	}
}

func encode(t testing.TB, rep *report.Report) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := rep.WriteJSON(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

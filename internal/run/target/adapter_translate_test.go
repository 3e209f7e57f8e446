package target

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

func gameOf(schema *layout.Schema, inputs string) *game.Game {
	return &game.Game{Layout: schema, Scenario: &scenarios.Scenario{Server: scenarios.Server{Inputs: inputs}}}
}

func crates(t testing.TB) *game.Game {
	t.Helper()
	schema, err := layout.Compile(world.Schema{{Name: "crates", Fields: []world.Field{{Name: "x", Type: world.F64}}}})
	if err != nil {
		t.Fatal(err)
	}
	return gameOf(schema, "step")
}

func crate(id string) adapter.Row {
	return adapter.Row{Collection: "crates", ID: id, Values: map[string]float64{"x": 0.1}}
}

func TestARowThatIsLeftOutHasGone(t *testing.T) {
	translator := newTranslator(crates(t))
	const since1970 = 56 * 365 * 24 * time.Hour
	for step, rows := range [][]adapter.Row{{crate("a"), crate("b")}, {crate("b")}, {crate("b")}} {
		due := since1970 + time.Duration(step)*time.Second
		got, err := translator.snapshot(&adapter.Snapshot{Step: int64(step), Due: due, Sent: due, Rows: rows})
		if err != nil || got.Header.Due != due-since1970 || len(got.Rows) != len(rows) || got.Rows[0].Values[0] != 0.1 || len(got.Gone) != step%2 {
			t.Fatalf("step %d: %v, %+v", step, err, got)
		}
	}
	if got, err := translator.snapshot(&adapter.Snapshot{Step: 1}); got != nil || err != nil {
		t.Errorf("an overtaken snapshot gave %v, %v", got, err)
	}
}

func TestAMistakenSnapshotIsNamed(t *testing.T) {
	for want, snapshot := range map[string]adapter.Snapshot{
		"no such collection": {Rows: []adapter.Row{{Collection: "barrels"}}},
		`"x" is missing`:     {Rows: []adapter.Row{{Collection: "crates"}}},
		"is not owned":       {Rows: []adapter.Row{{Collection: "crates", Own: true}}},
		"over 255 bytes":     {Rows: []adapter.Row{crate(strings.Repeat("a", 256))}},
		`two have the id`:    {Rows: []adapter.Row{crate("a"), crate("a")}},
		"running totals":     {InputsLate: 1},
		"no negative":        {Step: -1},
		"set server.inputs":  {Ack: 1},
		"an EchoArrived":     {Echo: 1},
	} {
		if _, err := newTranslator(crates(t)).snapshot(&snapshot); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAnAckMustBeOneThatWasSent(t *testing.T) {
	translator := newTranslator(gameOf(crates(t).Layout, "queue"))
	translator.inputs(&wire.Input{Step: 5})
	for ack, want := range map[int64]string{6: "ack of 6, which was never sent", -1: "ack of -1", math.MinInt64: "NaN"} {
		if _, err := translator.snapshot(&adapter.Snapshot{Ack: ack}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	for i, ack := range []int64{0, 0, 5, 5, 4} {
		got, err := translator.snapshot(&adapter.Snapshot{Ack: ack})
		if overtaken := i == 4; err != nil || (got == nil) != overtaken || !overtaken && (got.Header.Applied != ack || !got.Uncounted) {
			t.Errorf("ack %d gave %+v, %v", ack, got, err)
		}
	}
}

func TestTimeMustRiseWithTheStep(t *testing.T) {
	translator := newTranslator(crates(t))
	_, first := translator.snapshot(&adapter.Snapshot{Step: 1, Due: time.Second})
	if _, second := translator.snapshot(&adapter.Snapshot{Step: 2, Due: time.Second}); first != nil || !strings.Contains(fmt.Sprint(second), "a Due that rises") {
		t.Error(first, second)
	}
}

func TestAWholeFieldIsRoundedAsPredictionsAre(t *testing.T) {
	schema, err := layout.Compile(world.Schema{{Name: "crates", Fields: []world.Field{{Name: "x", Type: world.U8}}}})
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[float64]float64{2.9999: 3, 300: 255, -1: 0} {
		got, err := newTranslator(gameOf(schema, "step")).snapshot(&adapter.Snapshot{Rows: []adapter.Row{{Collection: "crates", Values: map[string]float64{"x": given}}}})
		if err != nil || got.Rows[0].Values[0] != want {
			t.Errorf("%v became %v, %v", given, got, err)
		}
	}
}

// Whatever the translator accepts, a bot must read as it was given.
func FuzzSnapshot(f *testing.F) {
	g := crates(f)
	f.Add(int64(4), int64(7), int64(1e9), int64(2e9), int64(3e9), int64(9), int64(1), "a", 0.5)
	f.Fuzz(func(t *testing.T, step, echo, arrived, due, sent, inputs, late int64, id string, x float64) {
		got, err := newTranslator(g).snapshot(&adapter.Snapshot{
			Step: step, Echo: echo, EchoArrived: time.Duration(arrived), Due: time.Duration(due), Sent: time.Duration(sent), InputsDue: inputs, InputsLate: late,
			Rows: []adapter.Row{{Collection: "crates", ID: id, Values: map[string]float64{"x": x}}},
		})
		if err != nil {
			return
		}
		if header := got.Header; header.Step != step || header.Echo != echo || header.InputsDue != inputs || header.InputsLate != late || got.Rows[0].Values[0] != x && !math.IsNaN(x) {
			t.Errorf("%+v", header)
		}
	})
}

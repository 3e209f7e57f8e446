package diagnose_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// forgets is a server that has let go of its oldest steps from its nth answer on.
func forgets(from, steps int) func(int, *evidence.Truth) error {
	return func(nth int, truth *evidence.Truth) error {
		if nth >= from {
			truth.From, truth.Steps = truth.From+int64(steps), truth.Steps[steps:]
		}
		return nil
	}
}

func hangsUp(at int) func(int, *evidence.Truth) error {
	return func(nth int, _ *evidence.Truth) error {
		if nth == at {
			return errors.New("the server has gone")
		}
		return nil
	}
}

func TestEachIncidentGetsItsCause(t *testing.T) {
	creep := func(int64) float64 { return 3.0 / 256 }
	for name, c := range map[string]struct {
		incident
		want string
	}{
		"a shove":                        {incident{shove: 3}, "server-write"},
		"a respawn after the last step":  {incident{respawn: -50}, "server-write"},
		"an input that room code zeroed": {incident{frozen: true}, "server-write"},
		"an input that missed its step":  {incident{input: reverse, missed: true}, "late-input"},
		"one that the bot sent late":     {incident{input: reverse, missed: true, sentLate: middle}, "bot-lag"},
		"another that the bot sent late": {incident{input: reverse, missed: true, sentLate: middle - 1}, "late-input"},
		"inputs applied a step late":     {incident{input: reverse, inputDelay: 1}, "tick-offset"},
		"inputs applied a step early":    {incident{input: reverse, inputDelay: -1}, "tick-offset"},
		"snapshots numbered one short":   {incident{input: reverse, mislabelled: 1}, "tick-offset"},
		"a longer timestep":              {incident{pace: 1.25}, "timestep"},
		"a start that the wire rounded":  {incident{start: 1<<20 + 0.05, input: creep}, "precision"},
		"a crate out of view":            {incident{crate: 2.5}, "other-body"},
		"a wind on the server":           {incident{wind: 0.5}, "server-only"},
		"a client that cannot repeat":    {incident{clientSlip: 1}, "hidden-state"},
		"a server that cannot repeat":    {incident{serverSlip: 1}, "hidden-state"},
		"the same, with bodies untold":   {incident{serverSlip: 1, crowded: true}, "unknown"},

		"a miss that changed nothing":      {incident{missed: true, pace: 1.25}, "timestep"},
		"a crate that was never touched":   {incident{crate: 50, wind: 0.5}, "server-only"},
		"a second cause under a tenth":     {incident{shove: 8, pace: 0.875}, "server-write"},
		"a second cause over a tenth":      {incident{shove: 4, pace: 0.875}, "mixed [server-write timestep]"},
		"a late input and then a respawn":  {incident{input: reverse, missed: true, respawn: 5}, "mixed [server-write late-input]"},
		"two causes and a needless third":  {incident{shove: 2, wind: 0.5, crate: 50}, "mixed [server-write server-only]"},
		"a case that starts in a drift":    {incident{drift: 1.0 / 128, pace: 1 + 1.0/1024}, "timestep"},
		"a drift that is all in the past":  {incident{drift: 0.5}, "unexamined"},
		"a server that is gone":            {incident{shove: 3, forget: hangsUp(1)}, "unexamined"},
		"a server that goes midway":        {incident{crate: 2.5, forget: hangsUp(2)}, "unexamined"},
		"a server that kept no step":       {incident{shove: 3, forget: forgets(1, 5)}, "unexamined"},
		"a server that kept enough steps":  {incident{shove: 3, forget: forgets(1, 1)}, "server-write"},
		"a server that forgot the cause":   {incident{shove: 3, forget: forgets(1, 3)}, "unexamined"},
		"a server that forgets when asked": {incident{crate: 2.5, forget: forgets(2, 2)}, "unexamined"},
	} {
		t.Run(name, func(t *testing.T) {
			proof, err := c.examine(t)
			if err != nil {
				t.Fatal(err)
			}
			got := string(proof.Cause)
			if proof.Parts != nil {
				got = fmt.Sprint(got, " ", proof.Parts)
			}
			if got != c.want || proof.Offset != c.mislabelled {
				t.Errorf("got %s at an offset of %d, want %s: %+v", got, proof.Offset, c.want, proof.Trials)
			}
		})
	}
}

func TestTheProofShowsWhatEachTrialLeft(t *testing.T) {
	proof, err := incident{shove: 3, pace: 0.5}.examine(t)
	if err != nil {
		t.Fatal(err)
	}
	// The client ends at 2 and the server at 7. The control comes first, then the shove, the timestep, and both.
	want := []string{"0 swaps leave 0: true", "1 swaps leave 2: false", "1 swaps leave 3: false", "2 swaps leave 0: true"}
	var got []string
	for _, trial := range proof.Trials {
		got = append(got, fmt.Sprintf("%d swaps leave %v: %v", len(trial.Swaps), trial.Left, trial.Vanished))
	}
	if len(got) < len(want) || !slices.Equal(got[:len(want)], want) || proof.From != first {
		t.Errorf("from step %d:\n got %q\nwant %q", proof.From, got, want)
	}
}

func TestAnImpureWorldIsAFaultAndNoCause(t *testing.T) {
	calls := 0.0
	proof, err := incident{shove: 3, impure: func() float64 { calls++; return calls }}.examine(t)
	if err == nil || !strings.Contains(err.Error(), "disagreed on x") || proof.Cause != "unexamined" {
		t.Errorf("got %s, and the error %v", proof.Cause, err)
	}
}

func TestARepeatedWriteKeepsAnEarlierErrorOfPlace(t *testing.T) {
	const state = layout.PoseChannels
	vector := func(x, z, qy, fuel float64) layout.Vector {
		v := make(layout.Vector, state+1)
		v[layout.X], v[layout.Z], v[layout.QY], v[state] = x, z, qy, fuel
		return v
	}
	got := vector(1, 7, 0.25, 9)
	diagnose.RepeatWrite(got, vector(2, 5, 0.5, 10), vector(12, 5, 1, 100))
	// x moves by as much, z was not written, and a rotation or a state is set outright.
	if want := vector(11, 7, 1, 100); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

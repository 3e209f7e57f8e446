package sample

import (
	"context"
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/scenarios"
)

func newSampler() *Sampler { return New(&game.Game{Scenario: &scenarios.Scenario{}}, nil, false, nil) }

func TestTheExaminerTakesTheWorstAndThenTheLowestPriorities(t *testing.T) {
	x := Examiner{Sampler: newSampler(), Now: func() time.Duration { return 0 }}
	var cases []*Case
	for i := range maxWaiting + 10 {
		cases = append(cases, &Case{Case: &evidence.Case{Bot: i}, at: time.Hour, own: true, priority: float64(i) / 1000})
	}
	cases[7].Distance = 5
	x.Queue(cases)
	if cutoff := x.Sampler.cutoff; cutoff != cases[maxWaiting].priority {
		t.Errorf("the queue overflowed, and the cutoff is %v", cutoff)
	}
	if x.next(false) != nil {
		t.Error("a case was taken with no budget")
	}
	for _, want := range []int{7, 0, 1} {
		if got := x.next(true); got.Bot != want {
			t.Errorf("got case %d, want %d", got.Bot, want)
		}
	}
	cases[3].at = -time.Hour
	if x.next(false); len(x.waiting) != maxWaiting-3 {
		t.Errorf("%d are left, though a case that needs no truth cannot go stale", len(x.waiting))
	}
	// One that does, and has waited too long, takes every higher priority out of the sample with it.
	x.Truth = func(context.Context, evidence.Request) (*evidence.Truth, error) { return nil, nil }
	if got := x.next(true); got.Bot != 2 || x.next(true) != nil {
		t.Errorf("got case %d, with %d waiting", got.Bot, len(x.waiting))
	}
}

func TestOwnBodiesAreKeptFirstAndTheLongestErrorIsToldFirst(t *testing.T) {
	sampler := newSampler()
	keep := func(kind cause.Kind, own bool, distance float64) {
		c := &evidence.Case{Distance: distance}
		sampler.keepIfWorst(&Case{Case: c, own: own, proof: &evidence.Proof{Cause: kind, Case: c}})
	}
	keep(cause.Precision, false, 9)
	for range worstKept {
		keep(cause.Precision, true, 1)
	}
	keep(cause.ServerWrite, false, 5)
	var got []float64
	for _, proof := range sampler.Worst() {
		got = append(got, proof.Case.Distance)
	}
	if !slices.Equal(got, []float64{5, 1, 1, 1, 1}) {
		t.Errorf("got %v", got)
	}
}

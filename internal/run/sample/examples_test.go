package sample

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
)

func TestEachCulpritKeepsItsWorstCase(t *testing.T) {
	sampler := newSampler()
	for distance, line := range []string{"rare.ts:1", "rare.ts:1", "room.ts:9", "room.ts:9", "room.ts:9", "room.ts:9", "room.ts:9"} {
		c := &evidence.Case{Distance: float64(distance)}
		sampler.keepIfWorst(&Case{Case: c, own: true, proof: &evidence.Proof{Cause: cause.ServerWrite, Case: c, Culprit: &cause.Culprit{Location: line}}})
	}
	var got []float64
	for _, proof := range sampler.Worst() {
		got = append(got, proof.Case.Distance)
	}
	if !slices.Equal(got, []float64{6, 5, 4, 3, 1}) {
		t.Errorf("got %v", got)
	}
}

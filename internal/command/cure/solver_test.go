package cure

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/testkit/pile"
	"simulate.example/simulate/report"
)

func TestASolversDataIsOfferedTheOtherRollbacks(t *testing.T) {
	var offered []string
	for _, c := range forHiddenState(pile.Toy{}.MustGame(t), report.Culprit{Variable: cause.Solver}) {
		offered = append(offered, c.set...)
	}
	if want := []string{"prediction.rollback=world", "prediction.rollback=rebuild"}; !slices.Equal(offered, want) {
		t.Errorf("offered %q, want %q", offered, want)
	}
}

package cause

import (
	"fmt"
	"slices"
	"testing"
)

func TestEveryCauseHasAdvice(t *testing.T) {
	for _, cause := range All {
		if For(cause).Advice == "" {
			t.Errorf("%s has none", cause)
		}
	}
}

func TestTheUnexaminedRankLast(t *testing.T) {
	var got []string
	for _, cause := range Rank(map[string]int64{"unexamined": 6, "late-input": 1, "timestep": 3, "precision": 0}, false) {
		got = append(got, fmt.Sprintf("%s %d %s", cause.Name, cause.Count, cause.Owner))
	}
	if want := []string{"timestep 3 game", "late-input 1 network", "unexamined 6 "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

package cause

import (
	"fmt"
	"slices"
	"strings"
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
	for _, cause := range Rank(map[string]int64{"unexamined": 6, "late-input": 1, "timestep": 3, "precision": 0}, Setting{}) {
		got = append(got, fmt.Sprintf("%s %d %s", cause.Name, cause.Count, cause.Owner))
	}
	if want := []string{"timestep 3 game", "late-input 1 network", "unexamined 6 "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSharesAreOfTheExamined(t *testing.T) {
	ranked := Rank(map[string]int64{"unexamined": 6, "late-input": 1, "timestep": 3}, Setting{})
	if *ranked[0].Share != 0.75 || *ranked[1].Share != 0.25 || ranked[2].Share != nil {
		t.Errorf("%+v", ranked)
	}
}

func TestAdviceFitsTheSetting(t *testing.T) {
	for _, c := range []struct {
		cause Kind
		in    Setting
		want  string
	}{
		{DroppedInput, Setting{Numbered: true}, "input_margin"},
		{DroppedInput, Setting{}, "queue and apply each"},
		{Unknown, Setting{Traced: true}, "traces cannot show"},
		{HiddenState, Setting{Variables: map[Kind]string{HiddenState: Solver}}, "prediction.rollback"},
	} {
		if got := Rank(map[string]int64{string(c.cause): 1}, c.in)[0].Advice; !strings.Contains(got, c.want) {
			t.Errorf("%s: %q lacks %q", c.cause, got, c.want)
		}
	}
}

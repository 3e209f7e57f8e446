package run

import (
	"testing"
	"time"

	"simulate.example/simulate/internal/evidence"
)

func TestTheExaminerTakesTheWorstAndThenTheLowestLots(t *testing.T) {
	session := New(toy{}.game(t), Options{})
	x := examiner{live: &liveRun{Session: session, start: time.Now()}}
	var cases []*openCase
	for i := range maxWaiting + 10 {
		cases = append(cases, &openCase{Case: &evidence.Case{Bot: i}, at: time.Hour, own: true, lot: float64(i) / 1000})
	}
	cases[7].Distance = 5
	x.queue(cases)
	if cutoff := session.cases.cutoff; cutoff != cases[maxWaiting].lot {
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
	// A case that waited too long takes every higher lot out of the sample with it.
	cases[3].at = -time.Hour
	if got := x.next(true); got.Bot != 2 || x.next(true) != nil {
		t.Errorf("got case %d, with %d waiting", got.Bot, len(x.waiting))
	}
}

package run

import (
	"testing"
	"time"
)

func TestStrainComesBeforeStarvationAndNotFromOneSlowTurn(t *testing.T) {
	const period = 16 * time.Millisecond
	var s strain
	for _, c := range []struct {
		turns int
		lag   time.Duration
		high  bool
	}{{100, period / 8, false}, {1, period, false}, {strainTurns, period / 2, true}, {strainTurns, period / 8, false}} {
		for range c.turns {
			s.note(c.lag)
		}
		if s.high(period) != c.high {
			t.Errorf("after %+v the mean is %v", c, time.Duration(s.meanLag.Load()))
		}
	}
}

func TestTheServersCoreIsBorrowedOnlyWhileTheBotsAreShort(t *testing.T) {
	var l loan
	for i, c := range []struct {
		cores, idle      float64
		strained, wanted bool
	}{
		{0.5, 0.4, false, false}, {0.75, 0.4, false, false}, {0.9, 0.4, false, true}, {0.75, 0.4, false, true},
		{0.5, 0.4, false, true}, {0.5, 0.4, false, true}, {0.5, 0.4, false, true}, {0.5, 0.4, false, false},
		{0.5, 0.4, true, true}, {1.3, 0, false, true}, {0.95, 0, true, false},
	} {
		if l.review(c.cores, c.idle, c.strained); l.wanted != c.wanted {
			t.Errorf("reading %d, %+v: %+v", i, c, l)
		}
	}
	if !l.short {
		t.Error("bots with no core to borrow were taken to have enough")
	}
}

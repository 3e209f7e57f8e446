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

func TestBotsAreShortOfCPUUntilTheyHaveBeenCalmForAWhile(t *testing.T) {
	var s shortage
	for i, c := range []struct {
		cores           float64
		strained, short bool
	}{
		{0.5, false, false}, {0.75, false, false}, {0.9, false, true}, {0.75, false, true},
		{0.5, false, true}, {0.5, false, true}, {0.5, false, true}, {0.5, false, false}, {0.5, true, true},
	} {
		was := s.short
		if changed := s.review(c.cores, c.strained); s.short != c.short || changed != (was != c.short) {
			t.Errorf("reading %d, %+v: %+v, changed: %v", i, c, s, changed)
		}
	}
}

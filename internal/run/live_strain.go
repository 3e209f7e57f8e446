package run

import (
	"context"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/usage"
)

const (
	// The bots are strained when their turns lag by strainedShare of a tick, in the
	// mean of about strainTurns. A run is starved only once they lag by a whole one.
	strainedShare = 1.0 / 3
	strainTurns   = 16
	// They borrow the server's core when strained or using over borrowAbove of their
	// own, and give it back after calmReadings in a row under returnBelow.
	borrowAbove, returnBelow = 0.85, 0.8
	calmReadings             = 4
	readEvery                = 250 * time.Millisecond
)

// strain follows how far the bots' turns lag. Workers may overwrite each other's notes, which a mean can spare.
type strain struct{ meanLag atomic.Int64 }

func (s *strain) note(lag time.Duration) {
	mean := s.meanLag.Load()
	s.meanLag.Store(mean + (int64(lag)-mean)/strainTurns)
}

func (s *strain) high(period time.Duration) bool {
	return float64(s.meanLag.Load()) > strainedShare*float64(period)
}

func (l *liveRun) strained() bool { return l.strain.high(l.game.Timestep.Period()) }

// loan decides when the bots want the server's core. A second thread costs CPU, so they do without while they can.
type loan struct {
	wanted bool
	calm   int
}

// review takes a reading of the cores in use, and reports whether it changed what is wanted.
func (l *loan) review(cores float64, strained bool) (changed bool) {
	was := l.wanted
	if l.calm++; strained || cores >= returnBelow {
		l.calm = 0
	}
	l.wanted = strained || cores > borrowAbove || was && l.calm < calmReadings
	return l.wanted != was
}

func (l *liveRun) borrowWhenShort(ctx context.Context) {
	readings := time.NewTicker(readEvery)
	defer readings.Stop()
	var current loan
	for last, lastAt := usage.Of(), l.now(); last != nil; {
		select {
		case <-readings.C:
		case <-ctx.Done():
			return
		}
		used, now := usage.Of(), l.now()
		if used != nil && current.review(float64(used.CPU-last.CPU)/float64(now-lastAt), l.strained()) {
			l.borrow(current.wanted)
		}
		last, lastAt = used, now
	}
}

package run

import (
	"context"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/sys/tune"
	"simulate.example/simulate/internal/sys/usage"
)

const (
	// The bots are strained when their turns lag by strainedShare of a tick, in the
	// mean of about strainTurns. A run is starved only once they lag by a whole one.
	strainedShare = 1.0 / 3
	strainTurns   = 16
	// They are short of CPU when strained or using over shortAbove of their core,
	// until calmReadings in a row are under calmBelow.
	shortAbove, calmBelow = 0.8, 0.7
	calmReadings          = 4
	readEvery             = 250 * time.Millisecond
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

// shortage decides when bots that have one core are short of CPU.
type shortage struct {
	short bool
	calm  int
}

// review takes a reading of the cores in use, and reports whether that changed the answer.
func (s *shortage) review(cores float64, strained bool) (changed bool) {
	was := s.short
	if s.calm++; strained || cores >= calmBelow {
		s.calm = 0
	}
	s.short = strained || cores > shortAbove || was && s.calm < calmReadings
	return s.short != was
}

// relieveWhenShort gives the bots more memory while they are short of CPU.
func (l *liveRun) relieveWhenShort(ctx context.Context) {
	readings := time.NewTicker(readEvery)
	defer readings.Stop()
	defer tune.TradeMemoryForTime(false)
	var current shortage
	for last, lastAt := usage.Of(), l.now(); last != nil; {
		select {
		case <-readings.C:
		case <-ctx.Done():
			return
		}
		used, now := usage.Of(), l.now()
		if used != nil && current.review(float64(used.CPU-last.CPU)/float64(now-lastAt), l.strained()) {
			tune.TradeMemoryForTime(current.short)
		}
		last, lastAt = used, now
	}
}

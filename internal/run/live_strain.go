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
	// A core that leaves less than leastSpare is not borrowed: two threads on one core only lag more.
	leastSpare   = 0.1
	calmReadings = 4
	readEvery    = 250 * time.Millisecond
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
	short, wanted bool
	calm          int
}

// review takes a reading of the cores in use and of the idle share of the server's.
func (l *loan) review(cores, idle float64, strained bool) {
	if l.calm++; strained || cores >= calmBelow {
		l.calm = 0
	}
	l.short = strained || cores > shortAbove || l.short && l.calm < calmReadings
	l.wanted = l.short && idle+max(0, cores-1) >= leastSpare
}

// relieveWhenShort gives the bots more memory, and the server's core, while they are short of CPU.
func (l *liveRun) relieveWhenShort(ctx context.Context) {
	readings := time.NewTicker(readEvery)
	defer readings.Stop()
	defer tune.TradeMemoryForTime(false)
	var current loan
	core := l.server.Core
	for last, lastIdle, lastAt := usage.Of(), core.ServerIdle(), l.now(); last != nil; {
		select {
		case <-readings.C:
		case <-ctx.Done():
			return
		}
		used, idle, now := usage.Of(), core.ServerIdle(), l.now()
		elapsed := float64(now - lastAt)
		if used == nil {
			return
		}
		was := current
		current.review(float64(used.CPU-last.CPU)/elapsed, float64(idle-lastIdle)/elapsed, l.strained())
		if current.short != was.short {
			tune.TradeMemoryForTime(current.short)
		}
		if current.wanted != was.wanted {
			core.Borrow(current.wanted)
		}
		last, lastIdle, lastAt = used, idle, now
	}
}

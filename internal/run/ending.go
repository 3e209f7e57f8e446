package run

import (
	"context"
	"slices"
	"time"

	"simulate.example/simulate/internal/game/engine"
)

// awaitLastWork waits for the turns and the tick that were open at a live run's
// end. Code that hangs in one is then named by its watchdog, as at any other time.
func (l *liveRun) awaitLastWork(end time.Duration) {
	// A stall that was asked for is no hang, and already keeps the run from being valid.
	stalled := l.timetable.stalledUntil > end && l.server.Control != nil
	limit := engine.Patience + 2*time.Second
	if slices.ContainsFunc(l.hostPIDs(), func(pid int) bool { return pid != 0 }) {
		limit += 5 * engine.Patience // as long as engine.WatchHost gives a world in another process
	}
	ctx, cancel := context.WithTimeout(l.ctx, limit)
	defer cancel()
	overdue := func(holds func() bool) bool {
		await(ctx, holds)
		return l.ctx.Err() == nil && !holds()
	}
	if ticks := l.server.Ticks; ticks != nil {
		await(l.ctx, func() bool { return ticks.Reported(end + l.game.Timestep.Period()) })
		if !stalled && overdue(func() bool { return ticks.Outlasted(end) }) {
			l.recorder.Doubt("the server's last tick had not ended %v after the run did: its code may hang", limit)
		}
	}
	if overdue(l.recorder.BotsOutlasted) {
		l.recorder.Starve("some bots' last turn had not ended %v after the run did", limit)
	}
}

// await returns once a condition holds or ctx ends.
func await(ctx context.Context, holds func() bool) {
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for !holds() {
		select {
		case <-poll.C:
		case <-ctx.Done():
			return
		}
	}
}

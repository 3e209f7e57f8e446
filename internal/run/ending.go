package run

import (
	"context"
	"slices"
	"time"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/report"
)

// awaitLastWork waits for the turns and the tick that were open at a live run's
// end. Code that hangs in one is then named by its watchdog, as at any other time.
func (l *liveRun) awaitLastWork(end time.Duration) {
	// A stall that was asked for is no hang, and already keeps the run from being valid.
	stalled := l.director.stalledUntil > end && l.observer.obeyed
	limit := engine.Patience + 2*time.Second
	if slices.ContainsFunc(l.hostPIDs, func(pid int) bool { return pid != 0 }) {
		limit += 5 * engine.Patience // as long as engine.WatchHost gives a world in another process
	}
	ctx, cancel := context.WithTimeout(l.ctx, limit)
	defer cancel()
	overdue := func(holds func() bool) bool {
		await(ctx, holds)
		return l.ctx.Err() == nil && !holds()
	}
	if l.target.TellsTicks() {
		await(l.ctx, func() bool { return l.observer.reported(end + l.game.Timestep.Period()) })
		if !stalled && overdue(func() bool { return l.observer.outlasted(end) }) {
			l.doubt("the server's last tick had not ended %v after the run did: its code may hang", limit)
		}
		l.observer.closeAccount(end)
	}
	if overdue(l.recorder.BotsOutlasted) {
		l.starve("some bots' last turn had not ended %v after the run did", limit)
	}
}

// reported says whether the server has given its account up to a time.
func (o *observer) reported(until time.Duration) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.latest >= until
}

// outlasted says whether the server has finished all that it began before a time.
func (o *observer) outlasted(end time.Duration) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.running != nil {
		return o.running.Start+o.skew >= end
	}
	// Our own loop also runs game code between ticks, and never rests. A studio's may.
	return o.ticked >= end || o.ticked == 0 || o.live.target.Foreign()
}

// closeAccount counts a tick that is still open, as far as it got. On a server
// that is far behind it is the longest, and may be the only one.
func (o *observer) closeAccount(end time.Duration) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	tick := o.running
	if tick == nil || tick.Start+o.skew >= end || tick.Work <= o.live.game.Timestep.Period() {
		return
	}
	o.closed = true
	o.live.addTick(tick.Start+o.skew, tick)
	o.live.amendReports(func(rep *report.Report) {
		rep.Notes = append(slices.Clip(rep.Notes), "The server's last tick had not ended when the run did, so its work counts only as far as it got.")
	})
}

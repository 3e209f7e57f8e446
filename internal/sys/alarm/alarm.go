// Package alarm sleeps until a deadline, as precisely as the system allows.
// On Linux an idle Go program's timers wake in whole milliseconds, which would
// show as tick lateness. It knows nothing of ticks or bots.
package alarm

import (
	"context"
	"time"
)

// Alarm has one deadline at a time. Its methods must not be called concurrently.
type Alarm struct {
	timer *time.Timer
	nudge nudge
}

// New returns an alarm, which must be closed.
func New() *Alarm {
	a := &Alarm{timer: time.NewTimer(time.Hour), nudge: newNudge()}
	a.timer.Stop()
	return a
}

// Set replaces the deadline. Another goroutine may be waiting on Rings.
func (a *Alarm) Set(deadline time.Time) {
	a.timer.Reset(time.Until(deadline))
	a.nudge.after(time.Until(deadline))
}

// Rings delivers one value when the deadline comes.
func (a *Alarm) Rings() <-chan time.Time { return a.timer.C }

// Wait returns nil once the deadline has come, never before, or ctx's error as
// soon as ctx is done, even if the deadline has passed.
func (a *Alarm) Wait(ctx context.Context, deadline time.Time) error {
	if time.Until(deadline) <= 0 {
		return ctx.Err()
	}
	a.Set(deadline)
	select {
	case <-a.Rings():
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Close releases the alarm.
func (a *Alarm) Close() {
	a.timer.Stop()
	a.nudge.close()
}

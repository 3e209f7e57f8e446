// Package alarm sleeps until a deadline, as precisely as the system allows.
// On Linux an idle Go program's timers wake in whole milliseconds, which would
// show as tick lateness. It knows nothing of ticks or bots.
package alarm

import (
	"context"
	"time"
)

// Alarm serves one goroutine at a time.
type Alarm struct {
	timer *time.Timer
	nudge nudge
}

// New returns an alarm, which must be closed.
func New() *Alarm {
	return &Alarm{timer: time.NewTimer(0), nudge: newNudge()}
}

// Wait returns nil once the deadline has come, never before, or ctx's error as
// soon as ctx is done, even if the deadline has passed.
func (a *Alarm) Wait(ctx context.Context, deadline time.Time) error {
	left := time.Until(deadline)
	if left <= 0 {
		return ctx.Err()
	}
	a.timer.Reset(left)
	a.nudge.after(time.Until(deadline))
	select {
	case <-a.timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Close releases the alarm.
func (a *Alarm) Close() {
	a.timer.Stop()
	a.nudge.close()
}

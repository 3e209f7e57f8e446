//go:build !linux

package alarm

import "time"

// nudge does nothing here: Go's timers are already finer than a millisecond.
type nudge struct{}

func newNudge() nudge { return nudge{} }

func (nudge) after(time.Duration) {}

func (nudge) close() {}

// Package pace converts between steps and time. Every deadline is computed from
// one epoch, so rounding never accumulates.
package pace

import (
	"math"
	"time"
)

// Timestep is the seconds in one step.
type Timestep float64

// Due returns the time after the epoch at which a step falls due.
func (t Timestep) Due(step int64) time.Duration {
	return time.Duration(math.Round(float64(step) * float64(t) * 1e9))
}

// Period is one step, to the nearest nanosecond.
func (t Timestep) Period() time.Duration { return t.Due(1) }

// Steps is a duration in steps and fractions of one.
func (t Timestep) Steps(d time.Duration) float64 { return d.Seconds() / float64(t) }

// Elapsed returns the last step that is due at a time after the epoch.
func (t Timestep) Elapsed(since time.Duration) int64 {
	step := int64(math.Round(t.Steps(since)))
	if t.Due(step) > since {
		step--
	}
	return step
}

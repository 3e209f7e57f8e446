package alarm

import "time"

// echoes are how long after its deadline an urgent alarm rings, each time.
var echoes = [...]time.Duration{0, 100 * time.Microsecond, 250 * time.Microsecond, 450 * time.Microsecond, 700 * time.Microsecond, time.Millisecond}

// Urgent is an alarm for a goroutine that must not wait its turn among hundreds.
//
// Go runs next the goroutine that was woken last. When several timers fall due
// together, the others go to the back of the queue. So here timers wake only
// messengers, one after another, and the first that gets to run wakes the waiter.
type Urgent struct {
	timers [len(echoes)]*time.Timer
	rings  chan struct{}
	nudge  nudge
}

// NewUrgent returns an alarm, which must be closed.
func NewUrgent() *Urgent {
	a := &Urgent{rings: make(chan struct{}, 1), nudge: newNudge()}
	for i := range a.timers {
		a.timers[i] = time.AfterFunc(time.Hour, a.ring)
	}
	return a
}

func (a *Urgent) ring() {
	select {
	case a.rings <- struct{}{}:
	default:
	}
}

// Set replaces the deadline.
func (a *Urgent) Set(deadline time.Time) {
	for i, timer := range a.timers {
		timer.Reset(time.Until(deadline) + echoes[i])
	}
	a.nudge.after(time.Until(deadline))
}

// Rings delivers a value when the deadline comes. It may also do so for an earlier one, so look at the time.
func (a *Urgent) Rings() <-chan struct{} { return a.rings }

// Close releases the alarm.
func (a *Urgent) Close() {
	for _, timer := range a.timers {
		timer.Stop()
	}
	a.nudge.close()
}

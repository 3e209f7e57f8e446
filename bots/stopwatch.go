package bots

import (
	"time"

	"simulate.example/simulate/internal/base/pace"
)

// retryEvery is how often a bot that waits, and still hears from the server, sends one more input.
// If all that it had sent were lost, nothing else would ever be acknowledged.
const retryEvery = 250 * time.Millisecond

// stopwatch paces a bot whose inputs name no step. It makes one for each step of its own time.
type stopwatch struct {
	timestep pace.Timestep
	origin   time.Duration
	// waited is the steps for which the bot stood at its longest lead. It does not make up for them.
	waited    int64
	retriedAt time.Duration
}

// start makes the first input due a little before a turn's deadline, so that a turn has to be most of a step late to get two.
func (s *stopwatch) start(deadline time.Duration) {
	s.origin = deadline - s.timestep.Period()*11/10
}

// target returns the number of the last input that is due, up to a limit.
func (s *stopwatch) target(now, heardAt time.Duration, present, limit int64) int64 {
	due := s.timestep.Elapsed(now-s.origin) - s.waited
	if due <= limit {
		return due
	}
	target := max(present, limit)
	if present >= limit && due > present && now-heardAt < retryEvery && now-s.retriedAt >= retryEvery {
		target, s.retriedAt = present+1, now
	}
	s.waited += max(0, due-target)
	return target
}

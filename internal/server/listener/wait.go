package listener

import (
	"context"
	"time"

	"simulate.example/simulate/internal/sys/alarm"
)

// A server with one thread takes it wakeLead before a tick, and keeps it. Otherwise
// the tick would wait for whatever was running, such as a batch of packets being sent.
const wakeLead = 400 * time.Microsecond

// awaitTick runs errands until a tick is due, or with one thread nearly due.
func (s *Server) awaitTick(ctx context.Context, bell *alarm.Urgent) error {
	until := s.core.Deadline()
	if s.options.OneThread {
		until -= wakeLead
	}
	bell.Set(s.epoch.Add(until))
	for s.now() < until {
		select {
		case errand := <-s.errands:
			errand()
		case <-bell.Rings():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// A server that is never idle must still let players in and out.
	for range len(s.errands) {
		(<-s.errands)()
	}
	return ctx.Err()
}

package listener

import (
	"context"
	"runtime"
	"runtime/metrics"
	"time"

	"simulate.example/simulate/internal/sys/alarm"
)

// SharedCore is the server's core, when the bots may use it too.
type SharedCore interface {
	Wanted() bool
	// Lend lets the bots onto it until Reclaim.
	Lend()
	Reclaim()
}

const (
	// A lent core is taken back reclaimLead before a tick, since the server may have to wait its turn on it.
	reclaimLead = 2 * time.Millisecond
	// A server with one thread takes it wakeLead before a tick, and keeps it. Otherwise
	// the tick would wait for whatever was running, such as a batch of packets being sent.
	wakeLead = 400 * time.Microsecond
)

// awaitTick runs errands until a tick is due, or on a shared core nearly due.
func (s *Server) awaitTick(ctx context.Context, bell *alarm.Alarm) error {
	deadline, core := s.core.Deadline(), s.options.Core
	if core == nil {
		return s.idle(ctx, bell, deadline)
	}
	if core.Wanted() && s.catchUp(deadline-reclaimLead) {
		core.Lend()
		err := s.idle(ctx, bell, deadline-reclaimLead)
		if core.Reclaim(); err != nil {
			return err
		}
	}
	return s.idle(ctx, bell, deadline-wakeLead)
}

// catchUp lets the other goroutines finish, as those that send a tick's snapshots, and reports whether they did in time.
func (s *Server) catchUp(until time.Duration) bool {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	for ; s.now() < until; runtime.Gosched() {
		if metrics.Read(runnable); runnable[0].Value.Uint64() == 0 {
			return true
		}
	}
	return false
}

func (s *Server) idle(ctx context.Context, bell *alarm.Alarm, until time.Duration) error {
	bell.Set(s.epoch.Add(until))
	for {
		select {
		case errand := <-s.errands:
			errand()
		case <-bell.Rings():
			// A server that is never idle must still let players in and out.
			for range len(s.errands) {
				(<-s.errands)()
			}
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

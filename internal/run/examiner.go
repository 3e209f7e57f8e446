package run

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/evidence"
)

const (
	// A case waits at most maxWait, after which the server may have let go of its steps.
	maxWait    = 1500 * time.Millisecond
	maxWaiting = 256
	// Re-stepping gets busyShare of one core, and may save up busyBurst of it.
	busyShare = 0.03
	busyBurst = 300 * time.Millisecond
)

// examiner proves the causes of a live run on a goroutine and host of its own, off the timed path.
type examiner struct {
	live *liveRun
	host engine.Host

	mutex sync.Mutex
	// waiting is in order of lot, so that the cases dropped are those least likely to stay in the sample.
	waiting []*openCase
	busy    bool
}

// queue takes the cases of one turn, and never blocks.
func (x *examiner) queue(cases []*openCase) {
	if len(cases) == 0 {
		return
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.waiting = append(x.waiting, cases...)
	slices.SortFunc(x.waiting, func(a, b *openCase) int { return cmp.Compare(a.lot, b.lot) })
	if len(x.waiting) > maxWaiting {
		x.live.cases.abandon(x.waiting[maxWaiting])
		x.waiting = slices.Delete(x.waiting, maxWaiting, len(x.waiting))
	}
}

// next returns the case to examine if allowed, after dropping those that are stale or no longer wanted.
func (x *examiner) next(allowed bool) (c *openCase) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	now, cases := x.live.now(), x.live.cases
	x.waiting = slices.DeleteFunc(x.waiting, func(c *openCase) bool {
		if now-c.at > maxWait {
			cases.abandon(c)
			return true
		}
		return !cases.wants(c.lot, c.own, c.Distance)
	})
	if x.busy = allowed && len(x.waiting) > 0; !x.busy {
		return nil
	}
	// A case that may be among the worst goes first.
	at := max(0, slices.IndexFunc(x.waiting, func(c *openCase) bool { return cases.wants(1, c.own, c.Distance) }))
	c, x.waiting = x.waiting[at], slices.Delete(x.waiting, at, at+1)
	return c
}

func (x *examiner) run(ctx context.Context) error {
	return engine.WatchHost(ctx, x.host, func(beat func()) error {
		rest := time.NewTicker(25 * time.Millisecond)
		defer rest.Stop()
		budget := x.live.cases.budget
		allowance, spare, last := 2*budget, busyBurst, x.live.now()
		for ctx.Err() == nil {
			beat()
			now := x.live.now()
			allowance = min(2*budget, allowance+budget*(now-last).Seconds())
			spare, last = min(busyBurst, spare+time.Duration(float64(now-last)*busyShare)), now
			// Once the window has closed there is nothing left to disturb.
			c := x.next(allowance >= 1 && spare > 0 || !x.live.recorder.Measuring(now))
			if c == nil {
				select {
				case <-rest.C:
				case <-ctx.Done():
				}
				continue
			}
			took, err := x.examine(ctx, c, beat)
			if err != nil {
				return err
			}
			allowance, spare = allowance-1, spare-took
		}
		return ctx.Err()
	})
}

// examine returns the time that the re-steps took, without the waits for the server.
func (x *examiner) examine(ctx context.Context, c *openCase, beat func()) (took time.Duration, err error) {
	start := x.live.now()
	err = c.examine(x.live.game, x.host, func(request evidence.Request) (*evidence.Truth, error) {
		beat()
		defer func(asked time.Duration) { start += x.live.now() - asked }(x.live.now())
		return x.live.observer.truth(ctx, request)
	})
	if err == nil {
		x.live.cases.close(c)
	}
	return x.live.now() - start, err
}

// drain waits until no case is left. None can wait longer than maxWait.
func (x *examiner) drain(ctx context.Context) {
	await(ctx, func() bool {
		x.mutex.Lock()
		defer x.mutex.Unlock()
		return len(x.waiting) == 0 && !x.busy
	})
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

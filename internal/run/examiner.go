package run

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/diagnose"
	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/evidence"
	"simulate.example/simulate/world"
)

const (
	// A case waits at most maxWait, after which the server may have let go of its steps.
	maxWait    = 1500 * time.Millisecond
	maxWaiting = 256
	// Examining gets busyShare of one core, and may save up busyBurst of it.
	// Carrying one body's step over QUIC costs about factCost.
	busyShare = 0.04
	busyBurst = 100 * time.Millisecond
	factCost  = 2 * time.Microsecond
	// While the bots are strained, examining gets strainedPace of its budget and its time.
	strainedPace = 0.25
	// Where cases take over slowCase, those that there is no time for are shelved with the truth about
	// their nearest bodies. The shelf is examined once the window has closed, for at most shelfTime.
	slowCase       = 10 * time.Millisecond
	maxShelved     = 200
	shelvedNearest = 24
	shelfTime      = 3 * time.Second
)

// examiner proves the causes of a live run on a goroutine and host of its own, off the timed path.
type examiner struct {
	live *liveRun
	// host is nil if diagnosis is off.
	host engine.Host

	mutex sync.Mutex
	// waiting is in order of lot, so that the cases dropped are those least likely to stay in the sample.
	waiting []*openCase

	// shelf is in order of lot. Only the examiner's goroutine touches it.
	shelf []shelvedCase
	// typical is a running mean of the time that a case takes.
	typical time.Duration
}

type shelvedCase struct {
	*openCase
	truth *evidence.Truth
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
	if !allowed || len(x.waiting) == 0 {
		return nil
	}
	// A case that may be among the worst goes first.
	at := max(0, slices.IndexFunc(x.waiting, func(c *openCase) bool { return cases.wants(1, c.own, c.Distance) }))
	c = x.waiting[at]
	x.waiting = slices.Delete(x.waiting, at, at+1)
	return c
}

// run examines cases as they come, until over is closed, and then those that are left.
func (x *examiner) run(ctx context.Context, over <-chan struct{}) error {
	if x.host == nil {
		select {
		case <-over:
		case <-ctx.Done():
		}
		return nil
	}
	return engine.WatchHost(ctx, x.host, func(beat func()) error {
		if err := x.keepUp(ctx, over, beat); err != nil {
			return err
		}
		for c := x.next(true); c != nil; c = x.next(true) {
			if _, err := x.take(ctx, c, x.typical > slowCase, beat); err != nil {
				return err
			}
		}
		deadline := x.live.now() + shelfTime
		for _, c := range x.shelf {
			if beat(); x.live.now() > deadline || ctx.Err() != nil {
				x.live.cases.abandon(c.openCase)
			} else if err := x.examineShelved(c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *examiner) keepUp(ctx context.Context, over <-chan struct{}, beat func()) error {
	// A world's first step can be slow, as when it compiles WebAssembly, so it is taken before the window.
	scratch := x.host.Open(engine.Options{Side: world.Client})
	scratch.Step(1, float64(x.live.game.Timestep))
	scratch.Close()
	if err := x.host.Collect(); err != nil {
		return err
	}
	rest := time.NewTicker(25 * time.Millisecond)
	defer rest.Stop()
	budget := x.live.cases.budget
	allowance, spare, last := 2*budget, busyBurst, x.live.now()
	for {
		beat()
		now, pace := x.live.now(), 1.0
		if x.live.strained() {
			pace = strainedPace
		}
		allowance = min(max(1, 2*budget*pace), allowance+budget*pace*(now-last).Seconds())
		spare, last = min(time.Duration(float64(busyBurst)*pace), spare+time.Duration(float64(now-last)*busyShare*pace)), now
		if c := x.next(allowance >= 1 && (spare > 0 || x.typical > slowCase)); c != nil {
			took, err := x.take(ctx, c, spare <= 0, beat)
			if err != nil {
				return err
			}
			allowance, spare = allowance-1, spare-took
			continue
		}
		select {
		case <-rest.C:
			if err := x.host.Collect(); err != nil {
				return err
			}
		case <-over:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// take examines a case or shelves it, and returns what examining it cost.
func (x *examiner) take(ctx context.Context, c *openCase, later bool, beat func()) (took time.Duration, err error) {
	if beat(); later {
		x.shelve(ctx, c)
		return 0, nil
	}
	start := x.live.now()
	err = c.examine(x.live.game, x.host, func(request evidence.Request) (*evidence.Truth, error) {
		beat()
		asked := x.live.now()
		truth, err := x.live.observer.truth(ctx, request)
		if start += x.live.now() - asked; err == nil && len(truth.Steps) > 0 {
			took += factCost * time.Duration(len(truth.Steps)*len(truth.Steps[0]))
		}
		return truth, err
	})
	if err == nil {
		x.live.cases.close(c)
	}
	took += x.live.now() - start
	x.typical += (took - x.typical) / 8
	return took, err
}

func (x *examiner) shelve(ctx context.Context, c *openCase) {
	truth, err := x.live.observer.truth(ctx, diagnose.Request(c.Case, shelvedNearest))
	if err != nil {
		x.live.cases.abandon(c)
		return
	}
	x.shelf = append(x.shelf, shelvedCase{c, truth})
	slices.SortFunc(x.shelf, func(a, b shelvedCase) int { return cmp.Compare(a.lot, b.lot) })
	if len(x.shelf) > maxShelved {
		x.live.cases.abandon(x.shelf[maxShelved].openCase)
		x.shelf = slices.Delete(x.shelf, maxShelved, len(x.shelf))
	}
}

func (x *examiner) examineShelved(c shelvedCase) error {
	if !x.live.cases.wants(c.lot, c.own, c.Distance) {
		return nil
	}
	err := c.examine(x.live.game, x.host, func(evidence.Request) (*evidence.Truth, error) { return c.truth, nil })
	if err == nil {
		x.live.cases.close(c.openCase)
	}
	return err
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

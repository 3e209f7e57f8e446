package sample

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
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
	// Where cases take over slowCase, those that there is no time for are deferred with the truth about
	// their nearest bodies. Those are examined once the window has closed, for at most deferredTime.
	slowCase        = 10 * time.Millisecond
	maxDeferred     = 200
	deferredNearest = 24
	deferredTime    = 3 * time.Second
	// Where cases take over quickCase, finding which body mattered waits until then too.
	quickCase = 2 * time.Millisecond
)

// Examiner proves the causes of a live run on a goroutine and host of its own, off the timed path.
type Examiner struct {
	Sampler *Sampler
	Game    *game.Game
	Host    engine.Host
	// Truth is nil for a server that gives none.
	Truth func(context.Context, evidence.Request) (*evidence.Truth, error)
	// Now reads the run's clock, and Strained says whether the bots are short of CPU.
	Now      func() time.Duration
	Strained func() bool

	mutex sync.Mutex
	// waiting is in order of priority, so that the cases dropped are those least likely to stay in the sample.
	waiting []*Case

	// deferred is in order of priority. Only the examiner's goroutine touches it.
	deferred []deferredCase
	// typical is a running mean of the time that a case takes.
	typical time.Duration
}

type deferredCase struct {
	*Case
	truth *evidence.Truth
}

// Queue takes the cases of one turn, and never blocks.
func (x *Examiner) Queue(cases []*Case) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.waiting = append(x.waiting, cases...)
	slices.SortFunc(x.waiting, func(a, b *Case) int { return cmp.Compare(a.priority, b.priority) })
	if len(x.waiting) > maxWaiting {
		x.Sampler.abandon(x.waiting[maxWaiting])
		x.waiting = slices.Delete(x.waiting, maxWaiting, len(x.waiting))
	}
}

// next returns the case to examine if allowed, after dropping those that are stale or no longer wanted.
func (x *Examiner) next(allowed bool) (c *Case) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	now, cases := x.Now(), x.Sampler
	x.waiting = slices.DeleteFunc(x.waiting, func(c *Case) bool {
		if now-c.at > maxWait && !x.infers() {
			cases.abandon(c)
			return true
		}
		return !cases.wants(c.priority, c.own, c.Distance)
	})
	if !allowed || len(x.waiting) == 0 {
		return nil
	}
	// A case that may be among the worst goes first.
	at := max(0, slices.IndexFunc(x.waiting, func(c *Case) bool { return cases.wants(1, c.own, c.Distance) }))
	c = x.waiting[at]
	x.waiting = slices.Delete(x.waiting, at, at+1)
	return c
}

// Run examines cases as they come, until over is closed, and then those that are left.
// Last come the culprits that are slow to find.
func (x *Examiner) Run(ctx context.Context, over <-chan struct{}) error {
	if err := x.examineAll(ctx, over); err != nil {
		return err
	}
	deadline := x.Now() + deferredTime
	return x.Sampler.Finish(ctx, x.Game, func() bool { return x.Now() > deadline || ctx.Err() != nil })
}

func (x *Examiner) examineAll(ctx context.Context, over <-chan struct{}) error {
	if x.infers() {
		x.Sampler.recorder.Amend(x.addInferred)
	}
	parting, stop := x.parting(ctx)
	defer stop()
	return engine.WatchHost(parting, x.Host, func(beat func()) error {
		if err := x.keepUp(ctx, over, beat); err != nil {
			return err
		}
		for c := x.next(true); c != nil; c = x.next(true) {
			if _, err := x.handle(ctx, c, x.defers(), beat); err != nil {
				return err
			}
		}
		deadline := x.Now() + deferredTime
		for _, c := range x.deferred {
			if beat(); x.Now() > deadline || parting.Err() != nil {
				x.Sampler.abandon(c.Case)
			} else if err := x.examineDeferred(c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *Examiner) keepUp(ctx context.Context, over <-chan struct{}, beat func()) error {
	// A world's first step can be slow, as when it compiles WebAssembly, so it is taken before the window.
	scratch := x.Host.Open(engine.Options{Side: world.Client})
	scratch.Step(1, float64(x.Game.Timestep))
	scratch.Close()
	if err := x.Host.Collect(); err != nil {
		return err
	}
	rest := time.NewTicker(25 * time.Millisecond)
	defer rest.Stop()
	budget := x.Sampler.budget
	allowance, spare, last := 2*budget, busyBurst, x.Now()
	for {
		beat()
		now, pace := x.Now(), 1.0
		if x.Strained() {
			pace = strainedPace
		}
		allowance = min(max(1, 2*budget*pace), allowance+budget*pace*(now-last).Seconds())
		spare, last = min(time.Duration(float64(busyBurst)*pace), spare+time.Duration(float64(now-last)*busyShare*pace)), now
		if c := x.next(allowance >= 1 && (spare > 0 || x.defers())); c != nil {
			took, err := x.handle(ctx, c, spare <= 0, beat)
			if err != nil {
				return err
			}
			allowance, spare = allowance-1, spare-took
			continue
		}
		select {
		case <-rest.C:
			if err := x.Host.Collect(); err != nil {
				return err
			}
		case <-over:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// defers reports whether the cases that there is no time for are kept until the window has closed.
func (x *Examiner) defers() bool { return x.typical > slowCase || x.infers() }

// handle examines a case or defers it, and returns what examining it cost.
func (x *Examiner) handle(ctx context.Context, c *Case, later bool, beat func()) (took time.Duration, err error) {
	if beat(); later {
		x.deferCase(ctx, c)
		return 0, nil
	}
	start := x.Now()
	if x.infers() {
		err = x.infer(c)
		return x.Now() - start, err
	}
	c.hurried = x.typical > quickCase
	err = c.Examine(x.Game, x.Host, func(request evidence.Request) (*evidence.Truth, error) {
		beat()
		asked := x.Now()
		truth, err := x.Truth(ctx, request)
		if start += x.Now() - asked; err == nil && len(truth.Steps) > 0 {
			took += factCost * time.Duration(len(truth.Steps)*len(truth.Steps[0]))
		}
		return truth, err
	})
	if err == nil {
		x.Sampler.close(c)
	}
	took += x.Now() - start
	x.typical += (took - x.typical) / 8
	return took, err
}

func (x *Examiner) deferCase(ctx context.Context, c *Case) {
	var truth *evidence.Truth
	most := maxDeferredInferences
	if !x.infers() {
		var err error
		if truth, err = x.Truth(ctx, diagnose.Request(c.Case, deferredNearest)); err != nil {
			x.Sampler.abandon(c)
			return
		}
		most = maxDeferred
	}
	x.deferred = append(x.deferred, deferredCase{c, truth})
	slices.SortFunc(x.deferred, func(a, b deferredCase) int { return cmp.Compare(a.priority, b.priority) })
	if len(x.deferred) > most {
		x.Sampler.abandon(x.deferred[most].Case)
		x.deferred = slices.Delete(x.deferred, most, len(x.deferred))
	}
}

func (x *Examiner) examineDeferred(c deferredCase) error {
	if !x.Sampler.wants(c.priority, c.own, c.Distance) {
		return nil
	}
	if x.infers() {
		return x.infer(c.Case)
	}
	err := c.Examine(x.Game, x.Host, func(evidence.Request) (*evidence.Truth, error) { return c.truth, nil })
	if err == nil {
		x.Sampler.close(c.Case)
	}
	return err
}

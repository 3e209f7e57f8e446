package room

import (
	"fmt"
	"time"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
)

// maxFailures in a row disable a callback.
const maxFailures = 5

// guard times one callback and counts its failures. It outlives a wake.
type guard struct {
	cost   measure.Cost
	streak int
}

func (r *Room) guard(name, stage string) *guard {
	for _, g := range r.guards {
		if g.cost.Name == name {
			return g
		}
	}
	g := &guard{cost: measure.Cost{Name: name, Stage: stage}}
	r.guards = append(r.guards, g)
	return g
}

// call runs a callback, unless it has no guard or has been disabled.
func (r *Room) call(g *guard, callback func()) {
	if g == nil || g.streak >= maxFailures || r.fault != nil {
		return
	}
	start := r.now()
	r.author = author{hook: g.cost.Name}
	fault := attempt(callback)
	r.author = author{}
	spent := r.now() - start
	r.history.lent = r.history.lent[:0]
	g.cost.Calls++
	g.cost.Spent += spent

	failure := measure.Failure{System: g.cost.Name}
	switch budget := r.game.Scenario.Server.CallbackBudget; {
	case fault != nil:
		if !r.collect() {
			return // the callback only passed on the end of the world's host
		}
		failure.Message, failure.Location = fault.Message, fault.Location
	case budget > 0 && spent > budget:
		failure.Message = fmt.Sprintf("took %v, over its budget of %v", spent.Round(time.Microsecond), budget)
	default:
		g.streak = 0
		return
	}
	g.streak++
	failure.Disabled = g.streak == maxFailures
	r.failures = append(r.failures, failure)
}

func attempt(callback func()) (fault *fault.Fault) {
	defer func() {
		if value := recover(); value != nil {
			fault = engine.Panicked(value)
		}
	}()
	callback()
	return nil
}

func (r *Room) now() time.Duration {
	if r.clock == nil {
		return 0
	}
	return r.clock.Now()
}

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
	// script is the Lua script that the callback belongs to, if any. All of a script's share a unit.
	script string
	unit   *unit
}

// unit is what is disabled as one.
type unit struct {
	streak   int
	disabled bool
}

func (r *Room) guard(name, stage string) *guard {
	for _, g := range r.guards {
		if g.cost.Name == name {
			return g
		}
	}
	g := &guard{cost: measure.Cost{Name: name, Stage: stage}, unit: &unit{}}
	r.guards = append(r.guards, g)
	return g
}

// call runs a callback, unless it has no guard or has been disabled.
func (r *Room) call(g *guard, callback func()) {
	if g != nil {
		r.run(g, false, func() *fault.Fault { return attempt(callback) })
	}
}

// run is a [luascript.Guard].
func (r *Room) run(g *guard, decisive bool, callback func() *fault.Fault) (spent time.Duration) {
	if g.unit.disabled || r.fault != nil {
		return 0
	}
	start := r.now()
	r.author = author{hook: g.cost.Name}
	failed := callback()
	r.author = author{}
	spent = r.now() - start
	r.history.lent = r.history.lent[:0]
	g.cost.Calls++
	g.cost.Spent += spent

	failure := measure.Failure{System: g.cost.Name}
	switch budget := r.game.Scenario.Server.CallbackBudget; {
	case failed != nil:
		if !r.collect() {
			return spent // the callback only passed on the end of the world's host
		}
		failure.Message, failure.Location, failure.Halted = failed.Message, failed.Location, failed.Kind == fault.Hang
	case budget > 0 && spent > budget:
		decisive = false // it has done its work
		failure.Message = fmt.Sprintf("took %v, over its budget of %v", spent.Round(time.Microsecond), budget)
	default:
		g.streak, g.unit.streak = 0, 0
		return spent
	}
	g.streak++
	g.unit.streak++
	failure.Disabled = decisive || max(g.streak, g.unit.streak) >= maxFailures
	g.unit.disabled, r.failures = failure.Disabled, append(r.failures, failure)
	return spent
}

// CallbackBudget is the longest that one call of room code may take.
func (r *Room) CallbackBudget() time.Duration { return r.game.Scenario.Server.CallbackBudget }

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

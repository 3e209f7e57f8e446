package diagnose

import (
	"cmp"
	"math"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// probe is the one step of a case in which most of the error arose for no reason
// that a row shows. Either side's account of it can be tried on its own.
type probe struct {
	// exam starts at the step before.
	*exam
	step int64
	// arose is how much of the error did.
	arose float64
}

// miss is how far a result is from a side's account, for each of the subject's bindings, in epsilons.
type miss []float64

func (m miss) dot(other miss) (sum float64) {
	for i := range m {
		sum += float64(m[i] * other[i])
	}
	return sum
}

func (m miss) size() float64 { return math.Sqrt(m.dot(m)) }

func (m miss) less(other miss) miss {
	difference := slices.Clone(m)
	for i := range difference {
		difference[i] -= other[i]
	}
	return difference
}

// leastArisen, in epsilons, is more than rounding leaves.
const leastArisen = 1e-4

// findProbe returns nil if each side's steps follow from its own start and inputs alike.
func (e *exam) findProbe() *probe {
	client, server := e.follow(world.Client), e.follow(world.Server)
	if e.collect(); e.fault != nil {
		return nil
	}
	p := &probe{exam: new(*e), arose: leastArisen}
	// Where the server gives no account, the client's own stands in for it.
	alone := slices.Equal(e.account(world.Server, e.subject, e.Case.Step), e.Case.Predicted()) && !e.Trials[0].Vanished
	for i := range client {
		step := e.From + 1 + int64(i)
		m := e.missOf(world.Client, step, client[i])
		if !alone {
			m = m.less(e.missOf(world.Server, step, server[i]))
		}
		if m.size() > p.arose {
			p.step, p.arose = step, m.size()
		}
	}
	if p.arose == leastArisen {
		return nil
	}
	p.From = p.step - 1
	return p
}

func (e *exam) collect() { e.fault = cmp.Or(e.fault, e.host.Collect()) }

// swapsOf makes a trial one side's. The server's other bodies were fetched only if the control passed.
func (e *exam) swapsOf(side world.Side) swaps {
	switch {
	case side == world.Client:
		return 0
	case e.Truth.Everyone || e.Trials[0].Vanished:
		return everything
	}
	return everything &^ others
}

// follow runs each step from where a side began it. The results are filled by the next collect.
func (e *exam) follow(side world.Side) (results []layout.Vector) {
	s := e.open(e.swapsOf(side), engine.Options{})
	defer s.Close()
	for step := e.From + 1; step <= e.Case.Step; step++ {
		s.place(step)
		for _, slot := range s.running {
			if last := e.account(side, &e.Case.Bodies[slot], step-1); last != nil && step > e.From+1 {
				s.Write(slot, last)
			}
		}
		results = append(results, s.stepAndRead(step))
	}
	return results
}

// account is a predicted body as one side ended a step, or nil.
func (e *exam) account(side world.Side, b *evidence.Body, step int64) layout.Vector {
	if side == world.Client {
		return b.Vectors[e.index(step)]
	}
	if fact := e.fact(step, b.Serial); fact != nil {
		return fact.After
	}
	return nil
}

func (e *exam) missOf(side world.Side, step int64, result layout.Vector) miss {
	wanted, m := e.account(side, e.subject, step), make(miss, len(e.tolerance.Bindings))
	for i, b := range e.tolerance.Bindings {
		m[i] = b.Difference(result[b.Entry], wanted[b.Entry]) / cmp.Or(e.tolerance.Limits[i], layout.DefaultEpsilon)
	}
	return m
}

// begin opens a world as a side had it when the step began.
func (p *probe) begin(side world.Side, options engine.Options) *scratch {
	s := p.open(p.swapsOf(side), options)
	s.place(p.step)
	return s
}

// finish runs the step and closes the world. The function that it returns waits for the result.
func (p *probe) finish(side world.Side, s *scratch) func() miss {
	result := s.stepAndRead(p.step)
	s.Close()
	return func() miss {
		p.collect()
		return p.missOf(side, p.step, result)
	}
}

// fits reports whether a miss is under a tenth of what arose.
func (p *probe) fits(m miss) bool { return p.fault == nil && m.size() < p.arose/10 }

// solve looks for the number at which a miss is least, by the secant method, and returns the best that it tried.
func (p *probe) solve(x, next float64, missAt func(float64) miss) (best float64, least miss) {
	m := missAt(x)
	best, least = x, m
	for range 5 {
		tried := missAt(next)
		if tried.size() < least.size() {
			best, least = next, tried
		}
		rise := tried.less(m)
		x, m, next = next, tried, next-(next-x)*tried.dot(rise)/rise.dot(rise)
		if p.fits(least) || !(math.Abs(next) < 1e9) || next == x {
			break
		}
	}
	return best, least
}

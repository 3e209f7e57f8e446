package infer

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
)

const (
	// legsWeighed is how many earlier legs a timestep is held to.
	legsWeighed = 12
	// roundedLegSteps make a leg long enough for a timestep to show through a server's rounding.
	roundedLegSteps = 24
	// A timestep may be up to timestepRange times the client's, or as many times less.
	timestepRange = 4
	// probeShare is the change of a timestep that shows which way it moves a leg's end.
	probeShare = 1.0 / 64
)

// otherTimestep tries a server that steps by another dt. Some dt fits almost any push
// along the path, so one is named only if the earlier legs bear it out.
func (q *inquiry) otherTimestep(l *leg) []fit {
	own := q.estimates([]*leg{l}, q.Timestep)
	if len(own) == 0 || own[0].unexplained > 0.3 {
		return nil
	}
	earlier := q.spreadLegs(l)
	legs := append(slices.Clone(earlier), l)
	q.runPlain(legs)
	estimates := q.estimates(legs, q.Timestep)
	dt := medianDt(estimates, q.Timestep)
	if math.Abs(dt/q.Timestep-1) < 1e-5 {
		return q.varyingTimestep(own[0], estimates)
	}
	for range 2 {
		dt = medianDt(q.estimates(legs, dt), dt)
	}
	// Round values go first, and only they can stand with no earlier leg to weigh.
	for i, candidate := range []float64{math.Round(dt*1000) / 1000, 1 / math.Round(1/dt), dt} {
		if candidate == q.Timestep || math.Abs(candidate/dt-1) > 0.01 {
			continue
		}
		trials := q.trialsAt(legs, candidate)
		q.run(trials...)
		s := q.supportOf(trials[:len(earlier)])
		if q.fits(l, trials[len(earlier)].end) && (s.lasting() || s == support{} && i < 2) {
			return []fit{{Finding{Cause: cause.Timestep, Message: "the server moves as if it stepped by", Amount: candidate}, s.lasting()}}
		}
	}
	return q.varyingTimestep(own[0], estimates)
}

// varyingTimestep is for a server that steps by the time that has passed. Nearly every leg
// then has a dt of its own, and each such dt must account for two fields at once.
func (q *inquiry) varyingTimestep(own estimate, estimates []estimate) []fit {
	varied, proved := 0, 0
	for _, e := range estimates {
		if !e.agreed && e.unexplained < 0.05 && math.Abs(e.dt/q.Timestep-1) < 0.3 {
			if varied++; e.fields > 1 {
				proved++
			}
		}
	}
	if own.unexplained >= 0.05 || proved < 3 || varied*4 < len(estimates)*3 {
		return nil
	}
	return []fit{{Finding: Finding{Cause: cause.Timestep, Message: "the server moves as if its step varied, and were", Amount: own.dt}}}
}

// spreadLegs picks earlier legs from all over the past, so that they differ in their inputs.
func (q *inquiry) spreadLegs(before *leg) (legs []*leg) {
	steps := int64(min(len(before.inputs), roundedLegSteps))
	if q.rounds() {
		steps = roundedLegSteps
	}
	all := q.earlier(before, steps)
	for i := range min(len(all), legsWeighed) {
		legs = append(legs, all[i*len(all)/min(len(all), legsWeighed)])
	}
	return legs
}

func (q *inquiry) trialsAt(legs []*leg, dt float64) (trials []*trial) {
	for _, l := range legs {
		t := q.trial(l)
		t.dt, trials = dt, append(trials, t)
	}
	return trials
}

// estimate is the timestep that brings one leg nearest to the server, by least squares.
type estimate struct {
	dt float64
	// unexplained is the share of the error that remains, and fields how many the timestep moves.
	unexplained float64
	fields      int
	// agreed says that there was no error to explain.
	agreed bool
}

// estimates starts from a timestep. It leaves out the legs on which that makes no difference.
func (q *inquiry) estimates(legs []*leg, dt float64) (estimates []estimate) {
	at, beside := q.trialsAt(legs, dt), q.trialsAt(legs, dt*(1+probeShare))
	q.run(slices.Concat(at, beside)...)
	for i, l := range legs {
		if e, moves := q.estimate(l, dt, at[i].end, beside[i].end); moves {
			estimates = append(estimates, e)
		}
	}
	return estimates
}

func (q *inquiry) estimate(l *leg, dt float64, at, beside layout.Vector) (e estimate, moves bool) {
	var along, slopes, gaps float64
	probed := q.gaps(l, beside)
	for i, gap := range q.gaps(l, at) {
		slope := (gap - probed[i]) / q.slack(l, i)
		if math.Abs(gap-probed[i]) > q.noise(l, i) {
			e.fields++
		}
		gap /= q.slack(l, i)
		along, slopes, gaps = along+float64(slope*gap), slopes+float64(slope*slope), gaps+float64(gap*gap)
	}
	e.dt, e.agreed = dt*(1+probeShare*along/slopes), q.fits(l, at)
	// What is within a slack in each field needs no explaining.
	e.unexplained = math.Sqrt(max(0, gaps-along*along/slopes-float64(len(probed))) / max(gaps, 1))
	return e, e.dt > q.Timestep/timestepRange && e.dt < q.Timestep*timestepRange
}

func medianDt(estimates []estimate, otherwise float64) float64 {
	var all []float64
	for _, e := range estimates {
		all = append(all, e.dt)
	}
	if slices.Sort(all); len(all) == 0 {
		return otherwise
	}
	return all[len(all)/2]
}

package sample

import (
	"cmp"
	"context"
	"slices"
	"time"

	"simulate.example/simulate/internal/analysis/infer"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/report"
)

// maxDeferredInferences is higher than maxDeferred, since such a case holds no truth.
const maxDeferredInferences = 2000

// partingTime is how long deferred cases are still inferred once a run has been cut short.
const partingTime = time.Second

// inferred is a finding, and its place in the sample.
type inferred struct {
	infer.Finding
	priority float64
	own      bool
}

// infers reports whether the server gives no truth, so that causes come from its snapshots alone.
func (x *Examiner) infers() bool { return x.Truth == nil }

// parting ends a little after ctx. To abandon one case is to drop all that drew a higher
// number, so a run that was stopped, or lost its server, would keep almost none of its causes.
func (x *Examiner) parting(ctx context.Context) (context.Context, func()) {
	if !x.infers() {
		return ctx, func() {}
	}
	parting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(partingTime, cancel) })
	return parting, func() { stop(); cancel() }
}

// infer examines and records such a case.
func (x *Examiner) infer(c *Case) error {
	finding, err := infer.Examine(x.Game, x.Host, c.Case)
	if err != nil {
		return err
	}
	c.proof = cmp.Or(finding.Control, &evidence.Proof{Cause: finding.Cause, Parts: finding.Parts, Case: c.Case, From: c.From})
	for _, told := range infer.Culprits([]infer.Finding{finding}, float64(x.Game.Timestep)) {
		c.proof.Inferred = &cause.Culprit{Cause: finding.Cause, Field: told.Field, Message: told.Message}
	}
	// The case may be kept, and its past is large.
	c.Past = c.Past.Since(c.From)
	x.Sampler.close(c)

	s := x.Sampler
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.inferred) > 2*len(s.sample) {
		s.inferred = slices.DeleteFunc(s.inferred, func(i inferred) bool { return i.priority >= s.cutoff })
	}
	if finding.Message != "" {
		s.inferred = append(s.inferred, inferred{finding, c.priority, c.own})
	}
	return nil
}

// addInferred gives a report the culprits of the findings that are in the sample.
func (x *Examiner) addInferred(rep *report.Report) {
	s, g := x.Sampler, x.Game
	s.mutex.Lock()
	defer s.mutex.Unlock()
	add := func(m *report.Mispredictions, cohort int) {
		if m == nil {
			return
		}
		findings := map[bool][]infer.Finding{}
		for _, i := range s.inferred {
			if i.priority < s.cutoff && (cohort < 0 || g.CohortOf(i.Bot) == cohort) {
				findings[i.own] = append(findings[i.own], i.Finding)
			}
		}
		for own, c := range map[bool]*report.Corrections{true: &m.Corrections, false: &m.Others} {
			c.Culprits = slices.Concat(c.Culprits, infer.Culprits(findings[own], float64(g.Timestep)))
			slices.SortStableFunc(c.Culprits, func(a, b report.Culprit) int { return cmp.Compare(b.Count, a.Count) })
		}
	}
	add(rep.Mispredictions, -1)
	for i := range g.Cohorts {
		if cohort := rep.Cohorts[g.Cohorts[i].Name]; cohort != nil && cohort.Mispredictions != rep.Mispredictions {
			add(cohort.Mispredictions, i)
		}
	}
}

package sample

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
)

// maxUnnamedBytes bounds the evidence that waits for the end of the run.
const maxUnnamedBytes = 32 << 20

// unnamed are the cases of the sample whose culprits are slow to find. When they
// take too much room, those of the highest priority go, so the rest stay a fair sample.
type unnamed struct {
	cases []*Case
	bytes int
	// cutoff is the least priority that was let go, or 0.
	cutoff float64
}

// lacksCulprit reports whether an examined case has a culprit that is still to be found.
func (c *Case) lacksCulprit() bool {
	kind := c.proof.Cause
	return c.proof.Culprit == nil && c.proof.Truth != nil && (kind == cause.HiddenState || kind == cause.PerFrame || kind == cause.OtherBody)
}

// bytes is about how much memory a case holds.
func (c *Case) bytes() int {
	const each = 300 // a body in a step, or on its own
	count := 2 * len(c.Bodies)
	for i := range c.Bodies {
		count += len(c.Bodies[i].Vectors) + len(c.Bodies[i].Pins)/4
	}
	for _, facts := range c.proof.Truth.Steps {
		count += len(facts)
	}
	return each * count
}

func byPriority(a, b *Case) int { return cmp.Compare(a.priority, b.priority) }

func (u *unnamed) add(c *Case) {
	if !c.lacksCulprit() || u.cutoff > 0 && c.priority >= u.cutoff {
		return
	}
	if u.cases, u.bytes = append(u.cases, c), u.bytes+c.bytes(); u.bytes <= maxUnnamedBytes {
		return
	}
	slices.SortFunc(u.cases, byPriority)
	for last := len(u.cases) - 1; u.bytes > maxUnnamedBytes*7/8; last-- {
		u.bytes, u.cutoff = u.bytes-u.cases[last].bytes(), u.cases[last].priority
		u.cases = slices.Delete(u.cases, last, last+1)
	}
}

// Finish names the culprits that were too slow to find during the run, until it is
// overdue. Call it once nothing else is examined. Its error is a fault of the world.
func (s *Sampler) Finish(ctx context.Context, g *game.Game, overdue func() bool) error {
	tracer := &diagnose.Tracer{Game: g}
	defer tracer.Close()
	slices.SortFunc(s.unnamed.cases, byPriority)
	// The episodes go first, since they are what a person reads.
	for _, c := range append(s.worstCases(), s.unnamed.cases...) {
		counted := c.priority < s.cutoff
		if !c.lacksCulprit() || overdue() || !counted && !slices.Contains(s.worst[c.proof.Cause], c) {
			continue
		}
		before := s.draw(c)
		if err := tracer.Trace(ctx, c.proof); err != nil {
			return err
		}
		if !c.OfSpawn() {
			s.examples.add(c)
		}
		if counted && c.proof.Culprit != nil {
			s.recorder.AddDiagnosis(before.diagnosis(true))
			s.recorder.AddDiagnosis(s.draw(c).diagnosis(false))
			s.lacking--
		}
	}
	s.unnamed = unnamed{}
	if s.lacking > 0 {
		s.recorder.Note(fmt.Sprintf("the search for culprits stopped at its limit, so their counts leave out %s", figure.Plural(s.lacking, "examined misprediction")))
	}
	return nil
}

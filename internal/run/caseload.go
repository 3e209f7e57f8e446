package run

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/diagnose"
	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/evidence"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/record"
	"simulate.example/simulate/internal/rng"
)

// The default budgets, in cases per measured second. A virtual run of a Go world has none.
const (
	liveBudget           = 40
	virtualForeignBudget = 100
)

// Under the default budget of a virtual run, a case that re-steps fewer than
// wholeCase bodies in all counts as that share of one, down to leastShare.
const (
	wholeCase  = 1000
	leastShare = 0.1
)

const (
	// worstKept is how many of the longest mispredictions are kept for each cause.
	worstKept = 4
	// maxSample bounds the memory of a sampled run.
	maxSample = 50_000
)

// caseload decides which mispredictions are examined, and records their causes.
//
// Each draws a lot in [0, 1), and the sample is those whose lot is under the
// cutoff. The cutoff only falls, and when it does the causes above it are
// withdrawn. So at the end every misprediction, early or late, calm or in a
// burst, had the same chance.
type caseload struct {
	recorder *record.Recorder
	seed     uint64
	// budget is in cases per second. 0 is no limit.
	budget float64
	// bySize says that small cases take less of the budget.
	bySize bool
	only   func(bot int, step int64) bool

	mutex  sync.Mutex
	cutoff float64
	sample []sampled
	// verdicts are the few distinct ones, which the sample shares.
	verdicts []*verdict
	// longest are the greatest distances so far, falling. A longer one is examined whatever its lot.
	longest []float64
	worst   map[measure.Cause][]*openCase
	// allowance is the cases that a virtual run may still examine, as of allowedAt.
	allowance float64
	allowedAt time.Duration
}

// sampled is what it takes to withdraw a cause. A long run has many, so it is kept small.
type sampled struct {
	lot, distance float64
	at            time.Duration
	bot           int32
	own           bool
	*verdict
}

type verdict struct {
	cause measure.Cause
	parts []measure.Cause
}

func (s sampled) diagnosis(withdrawn bool) measure.Diagnosis {
	return measure.Diagnosis{Bot: int(s.bot), At: s.at, Own: s.own, Cause: s.cause, Parts: s.parts, Distance: s.distance, Withdrawn: withdrawn}
}

// openCase is a misprediction on its way to a proof.
type openCase struct {
	*evidence.Case
	at    time.Duration
	lot   float64
	own   bool
	proof *diagnose.Proof
}

func newCaseload(g *game.Game, recorder *record.Recorder, virtual bool) *caseload {
	budget := g.Scenario.Diagnosis.PerSecond
	if !virtual {
		budget = cmp.Or(budget, liveBudget)
	} else if g.Scenario.World.Name == "" {
		budget = cmp.Or(budget, virtualForeignBudget)
	}
	return &caseload{
		recorder: recorder, seed: g.Scenario.Seed, budget: float64(budget), cutoff: 1,
		bySize:  g.Scenario.Diagnosis.PerSecond == 0,
		longest: make([]float64, worstKept), worst: map[measure.Cause][]*openCase{},
	}
}

// witness returns what one of a crew's bots tells of its mispredictions.
func (c *crew) witness(bot int) func(int64, uint32, bool, float64, func() *evidence.Case) {
	if c.game.Scenario.Diagnosis.Off {
		return nil
	}
	return func(step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case) {
		if only := c.cases.only; only != nil && (!c.cases.recorder.Measuring(c.runTime) || !only(bot, step)) {
			return
		}
		lot := rng.Lot(c.cases.seed, uint64(bot), uint64(step), uint64(serial))
		if c.cases.wants(lot, own, distance) && c.cases.recorder.Measuring(c.runTime) {
			opened := &openCase{Case: gather(), at: c.runTime, lot: lot, own: own}
			opened.Bot = bot
			c.opened = append(c.opened, opened)
		}
	}
}

func (l *caseload) wants(lot float64, own bool, distance float64) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return lot < l.cutoff || own && distance > l.longest[worstKept-1]
}

func (c *openCase) examine(g *game.Game, host engine.Host, fetch diagnose.Fetch) (err error) {
	c.proof, err = diagnose.Examine(g, host, c.Case, fetch)
	return err
}

// close records an examined case.
func (l *caseload) close(c *openCase) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.keepIfWorst(c)
	if c.lot >= l.cutoff {
		return
	}
	s := sampled{lot: c.lot, distance: c.Distance, at: c.at, bot: int32(c.Bot), own: c.own, verdict: l.verdictOf(c.proof)}
	l.recorder.AddDiagnosis(s.diagnosis(false))
	if l.budget > 0 {
		if l.sample = append(l.sample, s); len(l.sample) > maxSample {
			l.lower(l.cutoff * 0.75)
		}
	}
}

func (l *caseload) verdictOf(proof *diagnose.Proof) *verdict {
	at := slices.IndexFunc(l.verdicts, func(v *verdict) bool { return v.cause == proof.Cause && slices.Equal(v.parts, proof.Parts) })
	if at < 0 {
		at, l.verdicts = len(l.verdicts), append(l.verdicts, &verdict{proof.Cause, proof.Parts})
	}
	return l.verdicts[at]
}

func (l *caseload) keepIfWorst(c *openCase) {
	if c.own && c.Distance > l.longest[worstKept-1] {
		l.longest[worstKept-1] = c.Distance
		slices.SortFunc(l.longest, func(a, b float64) int { return cmp.Compare(b, a) })
	}
	kept := append(l.worst[c.proof.Cause], c)
	slices.SortFunc(kept, worseFirst)
	l.worst[c.proof.Cause] = slices.Delete(kept, min(len(kept), worstKept), len(kept))
}

// worseFirst puts own bodies before others, and then the longer error first.
func worseFirst(a, b *openCase) int {
	if a.own != b.own {
		if a.own {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.Distance, a.Distance), cmp.Compare(a.lot, b.lot))
}

// lower brings the cutoff down, and withdraws the causes that are no longer in the sample.
func (l *caseload) lower(cutoff float64) {
	if cutoff >= l.cutoff {
		return
	}
	l.cutoff = cutoff
	l.sample = slices.DeleteFunc(l.sample, func(s sampled) bool {
		if s.lot >= cutoff {
			l.recorder.AddDiagnosis(s.diagnosis(true))
		}
		return s.lot >= cutoff
	})
}

// abandon gives up on a case. All with a higher lot must then go too, or the
// sample would favour the moments when there was time to spare.
func (l *caseload) abandon(c *openCase) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lower(c.lot)
}

// closeTurn records the cases of one virtual turn, and holds the run to its budget.
func (l *caseload) closeTurn(now time.Duration, examined []*openCase) {
	slices.SortFunc(examined, func(a, b *openCase) int { return cmp.Compare(a.lot, b.lot) })
	var cost float64
	for _, c := range examined {
		l.close(c)
		cost += l.cost(c)
	}
	if l.budget == 0 {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.allowance = math.Min(2*l.budget, l.allowance+l.budget*(now-l.allowedAt).Seconds()) - cost
	if l.allowedAt = now; l.allowance < 0 {
		l.allowance = l.budget / 8
		l.lower(l.cutoff * 0.7)
	}
}

// cost is what an examined case takes of a virtual run's budget.
func (l *caseload) cost(c *openCase) float64 {
	if !l.bySize {
		return 1
	}
	bodies := len(c.Bodies)
	if truth := c.proof.Truth; truth != nil {
		bodies = max(bodies, len(truth.At(c.Step)))
	}
	return min(max(float64(len(c.proof.Trials)*c.Steps()*bodies)/wholeCase, leastShare), 1)
}

// Worst returns the proofs of the longest mispredictions of each cause, longest first.
func (s *Session) Worst() []*diagnose.Proof {
	s.cases.mutex.Lock()
	defer s.cases.mutex.Unlock()
	var kept []*openCase
	for _, cause := range measure.Causes {
		kept = append(kept, s.cases.worst[cause]...)
	}
	slices.SortFunc(kept, func(a, b *openCase) int { return cmp.Or(cmp.Compare(b.Distance, a.Distance), worseFirst(a, b)) })
	proofs := make([]*diagnose.Proof, len(kept))
	for i, c := range kept {
		proofs[i] = c.proof
	}
	return proofs
}

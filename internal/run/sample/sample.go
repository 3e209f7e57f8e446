// Package sample chooses which mispredictions of a run are examined, has them
// examined in the time that there is, and records their causes. It proves nothing itself.
package sample

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
	"unique"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/collect"
)

// The default budgets, in cases per measured second. A virtual run of a Go world has none.
const (
	liveBudget            = 40
	virtualExternalBudget = 100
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

// Sampler decides which mispredictions are examined, and records their causes.
//
// Each gets a random priority in [0, 1), and the sample is those whose priority is under the
// cutoff. The cutoff only falls, and when it does the causes above it are
// withdrawn. So at the end every misprediction, early or late, calm or in a
// burst, had the same chance.
type Sampler struct {
	recorder *collect.Recorder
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
	unnamed  unnamed
	// lacking counts the cases of the sample whose culprits are still to be found.
	lacking int
	// longest are the greatest distances so far, falling. A longer one is examined whatever its priority.
	longest  []float64
	worst    map[cause.Kind][]*Case
	examples examples
	// inferred are the findings against a server that gives no truth.
	inferred []inferred
	// allowance is the cases that a virtual run may still examine, as of allowedAt.
	allowance float64
	allowedAt time.Duration
}

// sampled is what it takes to withdraw a cause. A long run has many, so it is kept small.
type sampled struct {
	priority, distance    float64
	at                    time.Duration
	bot                   int32
	own, spawned, lacking bool
	// culprit is the zero Handle if there is none.
	culprit unique.Handle[cause.Culprit]
	*verdict
}

type verdict struct {
	cause cause.Kind
	parts []cause.Kind
}

func (drawn sampled) diagnosis(withdrawn bool) measure.Diagnosis {
	d := measure.Diagnosis{Bot: int(drawn.bot), At: drawn.at, Own: drawn.own, Spawned: drawn.spawned, Cause: drawn.cause, Parts: drawn.parts, Distance: drawn.distance, Withdrawn: withdrawn}
	if drawn.culprit != (unique.Handle[cause.Culprit]{}) {
		d.Culprit = new(drawn.culprit.Value())
	}
	return d
}

// Case is a misprediction on its way to a proof.
type Case struct {
	*evidence.Case
	at       time.Duration
	priority float64
	own      bool
	// hurried leaves the search for another body to the end of the run.
	hurried bool
	proof   *evidence.Proof
}

// New returns the sampler of one run. If only is set, it limits diagnosis to the mispredictions that it accepts.
func New(g *game.Game, recorder *collect.Recorder, virtual bool, only func(bot int, step int64) bool) *Sampler {
	budget := g.Scenario.Diagnosis.PerSecond
	if !virtual {
		budget = cmp.Or(budget, liveBudget)
	} else if g.Scenario.World.Name == "" {
		budget = cmp.Or(budget, virtualExternalBudget)
	}
	return &Sampler{
		recorder: recorder, seed: g.Scenario.Seed, budget: float64(budget), cutoff: 1, only: only,
		bySize:  g.Scenario.Diagnosis.PerSecond == 0,
		longest: make([]float64, worstKept), worst: map[cause.Kind][]*Case{},
	}
}

// Open returns the case of a misprediction that was measured at a time, or nil if it is not to be examined.
func (s *Sampler) Open(at time.Duration, bot int, step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case) *Case {
	if s.only != nil && (!s.recorder.Measuring(at) || !s.only(bot, step)) {
		return nil
	}
	priority := rng.Priority(s.seed, uint64(bot), uint64(step), uint64(serial))
	if !s.wants(priority, own, distance) || !s.recorder.Measuring(at) {
		return nil
	}
	opened := &Case{Case: gather(), at: at, priority: priority, own: own}
	opened.Bot = bot
	return opened
}

func (s *Sampler) wants(priority float64, own bool, distance float64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return priority < s.cutoff || own && distance > s.longest[worstKept-1]
}

// Examine proves the case's cause, and names its culprit unless that is slow.
func (c *Case) Examine(g *game.Game, host engine.Host, fetch diagnose.Fetch) (err error) {
	c.proof, err = diagnose.Examine(g, host, c.Case, fetch)
	if err == nil && c.proof.Cause == cause.OtherBody && c.lacksCulprit() && !c.hurried {
		err = diagnose.NameBody(g, host, c.proof, fetch)
	}
	return err
}

// close records an examined case.
func (s *Sampler) close(c *Case) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keepIfWorst(c)
	if c.priority >= s.cutoff {
		return
	}
	drawn := s.draw(c)
	if s.unnamed.add(c); drawn.lacking {
		s.lacking++
	}
	s.recorder.AddDiagnosis(drawn.diagnosis(false))
	if s.budget > 0 {
		if s.sample = append(s.sample, drawn); len(s.sample) > maxSample {
			s.lower(s.cutoff * 0.75)
		}
	}
}

func (s *Sampler) draw(c *Case) sampled {
	drawn := sampled{priority: c.priority, distance: c.Distance, at: c.at, bot: int32(c.Bot), own: c.own, spawned: c.OfSpawn(), lacking: c.lacksCulprit(), verdict: s.verdictOf(c.proof)}
	if c.proof.Culprit != nil {
		drawn.culprit = unique.Make(*c.proof.Culprit)
	}
	return drawn
}

func (s *Sampler) verdictOf(proof *evidence.Proof) *verdict {
	at := slices.IndexFunc(s.verdicts, func(v *verdict) bool { return v.cause == proof.Cause && slices.Equal(v.parts, proof.Parts) })
	if at < 0 {
		at, s.verdicts = len(s.verdicts), append(s.verdicts, &verdict{proof.Cause, proof.Parts})
	}
	return s.verdicts[at]
}

func (s *Sampler) keepIfWorst(c *Case) {
	if c.OfSpawn() {
		return // an episode follows a body through the whole of its span
	}
	if c.own && c.Distance > s.longest[worstKept-1] {
		s.longest[worstKept-1] = c.Distance
		slices.SortFunc(s.longest, func(a, b float64) int { return cmp.Compare(b, a) })
	}
	s.examples.add(c)
	kept := append(s.worst[c.proof.Cause], c)
	slices.SortFunc(kept, worseFirst)
	s.worst[c.proof.Cause] = slices.Delete(kept, min(len(kept), worstKept), len(kept))
}

// worseFirst puts own bodies before others, and then the longer error first.
func worseFirst(a, b *Case) int {
	if a.own != b.own {
		if a.own {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.Distance, a.Distance), cmp.Compare(a.priority, b.priority))
}

// lower brings the cutoff down, and withdraws the causes that are no longer in the sample.
func (s *Sampler) lower(cutoff float64) {
	if cutoff >= s.cutoff {
		return
	}
	s.cutoff = cutoff
	s.sample = slices.DeleteFunc(s.sample, func(drawn sampled) bool {
		if drawn.priority >= cutoff {
			if s.recorder.AddDiagnosis(drawn.diagnosis(true)); drawn.lacking {
				s.lacking--
			}
		}
		return drawn.priority >= cutoff
	})
}

// abandon gives up on a case. All with a higher priority must then go too, or the
// sample would favour the moments when there was time to spare.
func (s *Sampler) abandon(c *Case) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lower(c.priority)
}

// CloseTurn records the cases of one virtual turn, and holds the run to its budget.
func (s *Sampler) CloseTurn(now time.Duration, examined []*Case) {
	slices.SortFunc(examined, byPriority)
	var cost float64
	for _, c := range examined {
		s.close(c)
		cost += s.cost(c)
	}
	if s.budget == 0 {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.allowance = math.Min(2*s.budget, s.allowance+s.budget*(now-s.allowedAt).Seconds()) - cost
	if s.allowedAt = now; s.allowance < 0 {
		s.allowance = s.budget / 8
		s.lower(s.cutoff * 0.7)
	}
}

// cost is what an examined case takes of a virtual run's budget.
func (s *Sampler) cost(c *Case) float64 {
	if !s.bySize {
		return 1
	}
	bodies := len(c.Bodies)
	if truth := c.proof.Truth; truth != nil {
		bodies = max(bodies, len(truth.At(c.Step)))
	}
	return min(max(float64(len(c.proof.Trials)*c.Steps()*bodies)/wholeCase, leastShare), 1)
}

// Worst returns the proofs of the longest mispredictions of each cause and of each culprit, longest first.
func (s *Sampler) Worst() []*evidence.Proof {
	kept := s.worstCases()
	proofs := make([]*evidence.Proof, len(kept))
	for i, c := range kept {
		proofs[i] = c.proof
	}
	return proofs
}

func (s *Sampler) worstCases() (kept []*Case) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, cause := range cause.All {
		kept = append(kept, s.worst[cause]...)
	}
	for _, e := range s.examples {
		if !slices.Contains(kept, e.Case) {
			kept = append(kept, e.Case)
		}
	}
	slices.SortFunc(kept, func(a, b *Case) int { return cmp.Or(cmp.Compare(b.Distance, a.Distance), worseFirst(a, b)) })
	return kept
}

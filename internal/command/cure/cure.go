// Package cure tries the changes that a run's culprits suggest, and ranks those that
// lower the misprediction rate. It does not know how a run is carried out.
package cure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// format is the version of a Result's JSON.
const format = 1

// seedCount is how many seeds choose a cure, and how many others confirm it.
const seedCount = 2

// Under enoughToTell mispredictions, even a change that halved them could be chance.
const enoughToTell = 24

// Plan is a search that has not run.
type Plan struct {
	// Read gives the scenario under some overrides, Load resolves one, and Run plays a game in virtual time.
	Read func(overrides ...string) (*scenarios.Scenario, error)
	Load func(context.Context, *scenarios.Scenario) (*game.Game, error)
	Run  func(ctx context.Context, g *game.Game, checked *report.Check) (*report.Report, error)
	// Progress gets a line as each change is tried.
	Progress io.Writer

	checked *report.Check
	// scratch holds the modules that stand in for edits to the game.
	scratch string
}

// Result is what was tried, and what helped.
type Result struct {
	Format int `json:"format"`
	// Verdict is a pass if there is a cure or nothing to cure, and a fail if nothing helps.
	Verdict report.Verdict `json:"verdict"`
	Reasons []string       `json:"reasons"`
	// Rate is the misprediction rate with no change, or null if it was not measured.
	Rate *float64 `json:"rate"`
	// Seeds chose the cures, and FreshSeeds confirmed the best.
	Seeds      []uint64 `json:"seeds"`
	FreshSeeds []uint64 `json:"fresh_seeds"`
	// Cures are best first.
	Cures []Cure `json:"cures"`
	// Rejected were tried and did not help, and Untried cannot be tried from here.
	Rejected []Rejection `json:"rejected"`
	Untried  []Rejection `json:"untried"`
	Notes    []string    `json:"notes"`
}

// Cure is a change that lowered the misprediction rate.
type Cure struct {
	Change string `json:"change"`
	// Set holds the overrides that make the change, and is empty if it needs an edit to the game.
	Set []string `json:"set"`
	// Location is the line, or else the file, to change.
	Location string `json:"location"`
	Rates
	Cost Cost `json:"cost"`
	// Confirmed is the best cure's rates on the fresh seeds.
	Confirmed *Rates `json:"confirmed,omitempty"`

	candidate candidate
}

// Rates are the shares of judged snapshots that were mispredicted, without a change and with it.
type Rates struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// Cost is what a change adds. A saving is negative.
type Cost struct {
	// Bytes are for each bot and second, in both directions.
	Bytes float64 `json:"bytes"`
	// DelayMs is the further wait for the server's word on an input.
	DelayMs float64 `json:"delay_ms"`
	// CPU is a share of the bots' and the server's together, or null if it could not be told from noise.
	CPU *float64 `json:"cpu"`
}

// Rejection is a change that is no cure, and why.
type Rejection struct {
	Change string `json:"change"`
	Reason string `json:"reason"`
}

// Execute finds the culprits, tries each change that they suggest, and confirms the best.
func (p Plan) Execute(ctx context.Context) (result *Result, err error) {
	if p.scratch, err = os.MkdirTemp("", "simulate-cure-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(p.scratch)) }()
	g, err := p.load(ctx, candidate{})
	if err != nil {
		return nil, err
	}
	result = &Result{Format: format, Reasons: []string{}, Cures: []Cure{}, Rejected: []Rejection{}, Untried: []Rejection{}}
	for i := range uint64(seedCount) {
		result.Seeds, result.FreshSeeds = append(result.Seeds, g.Scenario.Seed+i), append(result.FreshSeeds, g.Scenario.Seed+seedCount+i)
	}
	fmt.Fprintln(p.Progress, "finding the culprits")
	examined, err := p.play(ctx, candidate{examine: true}, result.Seeds)
	if err != nil {
		return nil, err
	}
	first := examined.runs[0].Report
	p.checked, result.Notes = first.Check, first.Notes
	if flawed := examined.flawed(); flawed != nil {
		result.Verdict, result.Reasons = report.Inconclusive, append(result.Reasons, flaw(flawed))
		if flawed.Verdict == report.WorldFault || flawed.Verdict == report.Interrupted {
			result.Verdict = flawed.Verdict
		}
		return result, nil
	}
	result.Verdict, result.Rate = report.Pass, new(examined.rate())
	if examined.rate() == 0 {
		return result, nil
	}
	if err = p.search(ctx, result, candidatesFor(g, examined)); ctx.Err() != nil {
		result.Verdict, err = report.Interrupted, nil
	} else if count := examined.count(); len(result.Cures) == 0 && count < enoughToTell {
		result.Verdict, result.Reasons = report.Inconclusive, []string{fmt.Sprintf(
			"too few mispredictions (%.0f) to tell a cure from chance; give a longer --duration or more --bots%s", count, examined.leadingCulprit())}
	} else if len(result.Cures) == 0 {
		result.Verdict, result.Reasons = report.Fail, []string{"nothing that was tried helps" + examined.leadingCulprit()}
	}
	return result, err
}

func (p *Plan) search(ctx context.Context, result *Result, candidates []candidate) error {
	// Diagnosis is off from here on, so the unchanged game is played again for its CPU.
	before, err := p.play(ctx, candidate{}, result.Seeds)
	if err != nil {
		return err
	}
	for i, c := range candidates {
		if c.obstacle != "" {
			result.Untried = append(result.Untried, Rejection{c.change, c.obstacle})
			continue
		}
		fmt.Fprintf(p.Progress, "change %d of %d: %s\n", i+1, len(candidates), figure.Clean(c.change))
		after, why := p.try(ctx, c, result.Seeds, before)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if why != "" {
			result.Rejected = append(result.Rejected, Rejection{c.change, why})
			continue
		}
		result.Cures = append(result.Cures, Cure{
			Change: c.change, Set: append([]string{}, c.set...), Location: c.location,
			Rates: Rates{before.rate(), after.rate()}, Cost: after.costOver(before), candidate: c,
		})
	}
	result.Cures = rank(result.Cures)
	return p.confirm(ctx, result)
}

// try plays a change, and says why it is no cure if it is not.
func (p *Plan) try(ctx context.Context, c candidate, seeds []uint64, before *trial) (after *trial, why string) {
	after, err := p.play(ctx, c, seeds)
	switch {
	case err != nil:
		return nil, "it could not be run: " + err.Error()
	case after.flawed() != nil:
		return nil, flaw(after.flawed())
	case !after.improvesOn(before):
		return nil, fmt.Sprintf("the rate was %s, against %s", figure.Percent(after.rate()), figure.Percent(before.rate()))
	}
	return after, ""
}

// confirm plays the best cure on seeds that did not choose it. If it fails there, the next takes its place.
func (p *Plan) confirm(ctx context.Context, result *Result) error {
	if len(result.Cures) == 0 {
		return nil
	}
	fmt.Fprintln(p.Progress, "confirming the best on fresh seeds")
	before, err := p.play(ctx, candidate{}, result.FreshSeeds)
	for ; err == nil && len(result.Cures) > 0; result.Cures = result.Cures[1:] {
		best := &result.Cures[0]
		after, why := p.try(ctx, best.candidate, result.FreshSeeds, before)
		if err = ctx.Err(); why == "" {
			best.Confirmed = &Rates{before.rate(), after.rate()}
			return nil
		} else if err != nil {
			return err
		}
		result.Rejected = append(result.Rejected, Rejection{best.Change, "it helped at first, but on fresh seeds " + why})
	}
	return err
}

// nearlyAsGood is the share of the mispredictions by which a cheaper cure may fall short, and still come first.
const nearlyAsGood = 0.1

// rank takes, again and again, the cheapest of the cures that are nearly as good as the best that is left.
func rank(cures []Cure) []Cure {
	ranked := make([]Cure, 0, len(cures))
	slices.SortStableFunc(cures, func(a, b Cure) int { return cmp.Compare(a.After, b.After) })
	for len(cures) > 0 {
		cheapest := 0
		for i, c := range cures {
			if c.After-cures[0].After <= nearlyAsGood*c.Before && c.Cost.under(cures[cheapest].Cost) {
				cheapest = i
			}
		}
		ranked, cures = append(ranked, cures[cheapest]), slices.Delete(cures, cheapest, cheapest+1)
	}
	return ranked
}

// Differences under these come from the game going another way, and not from the change itself.
const (
	sameDelayMs = 2
	sameBytes   = 10
)

// under puts delay before bytes, since players feel it.
func (c Cost) under(other Cost) bool {
	if math.Abs(c.DelayMs-other.DelayMs) > sameDelayMs {
		return c.DelayMs < other.DelayMs
	}
	return c.Bytes < other.Bytes-sameBytes
}

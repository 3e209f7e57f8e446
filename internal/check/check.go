// Package check tests a world alone. It records a few scenes on one build, and
// holds other builds against the recording, each differing in one way, so that
// the trial that fails names the fault.
//
// It knows nothing of networks, room code or the world's language.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
)

// Options say how hard to look.
type Options struct {
	// Quick is the subset that starts a run. It gives the same hash.
	Quick bool
	// Patience is how long one call into a Go world may take. 0 is [engine.Patience].
	Patience time.Duration
}

// effort is how much of each trial is run.
type effort struct {
	// bodySteps bounds how much of a scene with many bodies is replayed.
	bodySteps int
	// repeatBodySteps bounds the repeats in this process and in another, where they cost more.
	repeatBodySteps, foreignRepeatBodySteps int
	// pauses is how many steps of a scene wait for real time to pass.
	pauses int
	// A used world is restored at every step and a fresh one at every freshEvery.
	// Each is then replayed for its span.
	usedSpan, freshEvery, freshSpan int
}

var (
	quickEffort = effort{bodySteps: 6_000, repeatBodySteps: 320_000, foreignRepeatBodySteps: 10_000, pauses: 2, usedSpan: 3, freshEvery: 37, freshSpan: 15}
	fullEffort  = effort{bodySteps: 200_000, repeatBodySteps: 4_000_000, foreignRepeatBodySteps: 100_000, pauses: 70, usedSpan: 12, freshEvery: 1, freshSpan: 12}
)

type checker struct {
	*session
	effort
	quick  bool
	game   *game.Game
	scenes []*scene
	result report.Check

	// What the recording showed.
	impurities    []impurity
	unfilled      *difference
	skipsChannels bool
}

// Run checks a game's world. What is wrong with the world is in the result; the
// error is for a cancelled context or a host that could not be started.
func Run(ctx context.Context, g *game.Game, options Options) (report.Check, error) {
	c := &checker{game: g, effort: fullEffort, result: report.Check{Findings: []report.Finding{}, Notes: []string{}}}
	if options.Quick {
		c.effort, c.quick = quickEffort, true
	}
	if !g.Predicts {
		c.note("There is no world factory, so there is no physics to check.")
		c.comparePinnedHash()
		return c.result, nil
	}
	c.scenes = plan(g, options.Quick)

	host, err := g.StartHost()
	if err != nil {
		return conclude(g, c.result, err)
	}
	defer host.Close() //nolint:errcheck // any fault has come through Collect
	c.session = &session{ctx: ctx, host: host, dt: float64(g.Timestep), beat: func() {}}
	if c.foreign() {
		// A host in another process has its own watchdog.
		c.run()
		return conclude(g, c.result, c.err)
	}
	before := c.result
	err = engine.Watch(ctx, cmp.Or(options.Patience, engine.Patience), func(beat func()) error {
		c.beat = beat
		c.run()
		return nil
	})
	if err != nil {
		// The checker still belongs to the stuck goroutine.
		return conclude(g, before, err)
	}
	return conclude(g, c.result, c.err)
}

func (c *checker) run() {
	for _, sc := range c.scenes {
		if c.record(sc); c.err != nil {
			return
		}
	}
	if !c.pure() {
		return
	}
	c.result.Hash = hash(c.scenes)
	c.noteHarmlessReads()
	c.comparePinnedHash()
	if c.findUnfilledPose() {
		return
	}
	c.findServerOnly()
	c.findOrderSensitive()
	c.findHiddenState()
}

// conclude turns a fault into a finding, and marks what the scenario allows.
func conclude(g *game.Game, result report.Check, err error) (report.Check, error) {
	if fault := (*engine.Fault)(nil); errors.As(err, &fault) {
		result.Findings = append([]report.Finding{FromFault(fault)}, result.Findings...)
	} else if err != nil {
		return result, err
	}
	for i, f := range result.Findings {
		result.Findings[i].Allowed = !f.Stops && slices.Contains(g.Scenario.Check.Allow, f.Kind)
	}
	return result, nil
}

func (c *checker) foreign() bool { return c.host.PID() != 0 }

// driven are the scenes in which bodies are steered.
func (c *checker) driven() []*scene { return c.scenes[1:] }

// length is how many of a scene's steps the trials replay.
func (c *checker) length(sc *scene) int {
	return min(sc.steps, max(crowdedSteps, c.bodySteps/len(sc.bodies)))
}

func (c *checker) note(format string, args ...any) {
	c.result.Notes = append(c.result.Notes, fmt.Sprintf(format, args...))
}

func (c *checker) comparePinnedHash() {
	switch pinned := c.game.Scenario.Check.Hash; {
	case pinned == "" || pinned == c.result.Hash:
	case c.result.Hash == "":
		c.add(hashChanged, nil, "check.hash is %s, but a world with no factory has no state hash", pinned)
	default:
		c.add(hashChanged, nil, "the state hash is %s, but check.hash pins %s", c.result.Hash, pinned)
	}
}

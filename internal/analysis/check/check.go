// Package check tests a world alone. It records a few scenes on one build, and
// holds other builds against the recording, each differing in one way, so that
// the trial that fails names the fault.
//
// It knows nothing of networks or the world's language, and of room code only
// what a journal shows.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// Options say how hard to look.
type Options struct {
	// Quick is the subset that starts a run. It gives the same hash, or none if
	// the world has many bodies and the scenario pins none.
	Quick bool
	// Patience is how long one call into a Go world may take. 0 is [engine.Patience].
	Patience time.Duration
}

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
	overflows     []measure.Overflow

	// perFrame says that the result depends on update, and perFrameVariables through what.
	perFrame          bool
	perFrameVariables []string
	inspector         *inspector
	// restoresInexactly says that the world can be saved, but does not come back as it was.
	restoresInexactly bool
	// rough is for screening: it is enough to know that a trial fails, and not why.
	rough bool
}

// Run checks a game's world. What is wrong with the world is in the result; the
// error is for a cancelled context or a host that could not be started.
func Run(ctx context.Context, g *game.Game, options Options) (report.Check, error) {
	c := newChecker(g)
	c.quick = options.Quick
	if !g.Predicts {
		c.note("There is no world factory, so there is no physics to check.")
		c.comparePinnedHash()
		return c.result, nil
	}
	c.scenes = plan(g, options.Quick)
	return c.onNewHost(ctx, options.Patience, c.run)
}

func newChecker(g *game.Game) *checker {
	return &checker{game: g, inspector: &inspector{game: g}, result: report.Check{Findings: []report.Finding{}, Notes: []string{}}}
}

// onNewHost runs trials on a host of their own, and concludes.
func (c *checker) onNewHost(ctx context.Context, patience time.Duration, trials func()) (report.Check, error) {
	g := c.game
	host, err := g.StartHost()
	if err != nil {
		return conclude(g, c.result, err)
	}
	defer host.Close() //nolint:errcheck // any fault has come through Collect
	c.session = &session{ctx: ctx, host: host, dt: float64(g.Timestep), beat: func() {}}
	work := func() {
		defer c.inspector.close()
		trials()
	}
	if c.external() {
		// A host in another process has its own watchdog.
		work()
		return conclude(g, c.result, c.err)
	}
	before := c.result
	err = engine.Watch(ctx, cmp.Or(patience, engine.Patience), func(beat func()) error {
		c.beat = beat
		work()
		return nil
	})
	if err != nil {
		// The checker still belongs to the stuck goroutine.
		return conclude(g, before, err)
	}
	return conclude(g, c.result, c.err)
}

func (c *checker) run() {
	c.effort = chooseEffort(c.quick, c.external())
	whole := true
	for _, sc := range c.scenes {
		sc.length = c.share(sc)
		if c.quick && c.game.Scenario.Check.Hash == "" && sc.length < sc.steps {
			sc.steps, whole = sc.length, whole && sc.extra
		}
		if c.record(sc); c.err != nil {
			return
		}
	}
	if !c.pure() {
		return
	}
	if whole {
		c.result.Hash = report.Text(hash(c.scenes))
	}
	c.noteHarmlessReads()
	c.noteStillBodies()
	c.noteIdleSpawns()
	c.comparePinnedHash()
	c.findOverflows()
	if c.findUnfilledPose() {
		return
	}
	c.findServerOnly()
	c.findOrderSensitive()
	c.findPerFrame()
	c.findInexactRestore()
	c.findHiddenState()
	c.timeRollbacks()
}

// conclude turns a fault into a finding, and marks what the scenario allows.
func conclude(g *game.Game, result report.Check, err error) (report.Check, error) {
	if fault := (*fault.Fault)(nil); errors.As(err, &fault) {
		result.Findings = append([]report.Finding{FromFault(fault)}, result.Findings...)
	} else if err != nil {
		return result, err
	}
	for i, f := range result.Findings {
		result.Findings[i].Allowed = allows(g.Scenario.Check.Allow, f)
		if g.Plain != nil {
			result.Findings[i].Fix = plainFix(g, f)
		}
	}
	return result, nil
}

// external reports whether a host has its own watchdog, and shares nothing with another.
func (c *checker) external() bool {
	return c.host.PID() != 0 || c.game.Scenario.World.Wasm != "" || c.game.Scenario.World.Lua != ""
}

// driven are the scenes in which bodies are steered.
func (c *checker) driven() []*scene {
	if c.scenes[0].idle {
		return c.scenes[1:]
	}
	return c.scenes
}

func (c *checker) note(format string, args ...any) {
	c.result.Notes = append(c.result.Notes, fmt.Sprintf(c.spell(format), args...))
}

func (c *checker) comparePinnedHash() {
	switch pinned := report.Text(c.game.Scenario.Check.Hash); {
	case pinned == "" || pinned == c.result.Hash:
	case c.result.Hash == "":
		c.add(hashChanged, nil, "check.hash is %s, but a world with no factory has no state hash", pinned)
	default:
		c.add(hashChanged, nil, "the state hash is %s, but check.hash pins %s", c.result.Hash, pinned)
	}
}

package check

import (
	"context"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/report"
)

// Examine runs the trials on a play, and says all that it can of what they find.
func Examine(ctx context.Context, g *game.Game, play Play) (report.Check, error) {
	c := newChecker(g)
	return c.onNewHost(ctx, 0, func() { c.tryPlay(play) })
}

// Screen runs the trials on many plays in turn, for one goroutine. It only tells which fail.
type Screen struct{ inspector inspector }

// Close ends any process that the screen started.
func (s *Screen) Close() { s.inspector.close() }

// Try returns a play's findings, less those that the scenario allows. They name no variable, and one of a
// kind that stops may be of the wrong such kind: ask [Examine]. After one that stops, the host is spent.
func (s *Screen) Try(ctx context.Context, g *game.Game, host engine.Host, beat func(), play Play) ([]report.Finding, error) {
	c := newChecker(g)
	s.inspector.game, s.inspector.faults = g, 0
	c.rough, c.inspector = true, &s.inspector
	c.session = &session{ctx: ctx, host: host, dt: float64(g.Timestep), beat: beat}
	c.tryPlay(play)
	result, err := conclude(g, c.result, c.err)
	return slices.DeleteFunc(result.Findings, func(f report.Finding) bool { return f.Allowed }), err
}

func (c *checker) tryPlay(play Play) {
	var sc *scene
	if sc, c.err = playedScene(c.game, play); c.err != nil || !c.game.Predicts || len(sc.bodies) == 0 || sc.steps == 0 {
		return
	}
	c.scenes, c.effort = []*scene{sc}, playedEffort
	if c.recordPlayed(sc); c.err != nil {
		return
	}
	// A draw may come out the same twice, so a world that draws is built more often. One that reads a clock waits.
	reads := func(kind string) bool {
		return slices.ContainsFunc(c.impurities, func(i impurity) bool { return i.Kind == kind })
	}
	if reads(clock) {
		c.pauses = 2
	}
	if builds := 32; !c.rough {
		c.repeatBodySteps = min(builds*len(sc.bodies)*sc.length, 2_000_000)
	} else if reads(random) {
		c.repeatBodySteps = builds / 8 * len(sc.bodies) * sc.length
	}
	if !c.pure() {
		return
	}
	if c.findOverflows(); c.findUnfilledPose() || !c.pureWithProxies(sc) {
		return
	}
	for _, trial := range []struct {
		kinds []string
		run   func()
	}{
		{[]string{serverOnly}, c.findServerOnly},
		{[]string{orderSensitive, queryCap}, c.findOrderSensitive},
		{[]string{proxy}, func() { c.findProxyEffect(sc) }},
		{[]string{perFrame, hiddenState}, c.findPerFrame},
		{[]string{hiddenState}, c.findHiddenState},
	} {
		if slices.ContainsFunc(trial.kinds, func(kind string) bool { return !c.allowsKind(kind) }) {
			trial.run()
		}
	}
}

package check

import (
	"slices"

	"simulate.example/simulate/internal/base/fewest"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
)

// nameBeneathSolver is for a difference that no variables cure. It names those that matter all the
// same, and blames the rest on the solver's data. It reports false if the world does not let it.
func (c *checker) nameBeneathSolver(d *difference, named []string) bool {
	if c.restoresInexactly || !c.canSave() {
		return false
	}
	for round, more := 1, true; more; round++ {
		var name string
		var at *difference
		if round > mostRounds+len(c.game.Scenario.Check.Allow) || !c.inspecting(func(s *session) (listed bool) {
			name, at, listed = c.findBeneath(s, named)
			return listed
		}) {
			return false
		}
		if more = at != nil; more {
			c.addVariable(at, name)
			named = append(named, name)
		}
	}
	f := c.add(hiddenState, d, "the solver keeps data between steps that no variable shows, and a rebase does not restore it: %s", d.replayed())
	f.Variable = cause.Solver
	f.Fix = `Most solvers do. Compare the values of prediction.rollback, and put "hidden-state:solver" in check.allow, which still fails on any variable of your own.`
	return true
}

// findBeneath returns one more variable that a replay depends on, if there is one.
func (c *checker) findBeneath(s *session, named []string) (name string, at *difference, listed bool) {
	steps := 0
	for _, sc := range c.driven() {
		steps += sc.length - sc.first
	}
	for _, sc := range c.driven() {
		b := s.startAt(sc, sc.first)
		for from, size := sc.first, 0; at == nil && s.err == nil; {
			next := from + max(detourSpan, 2*steps*size/c.listed)
			if next >= sc.length {
				break
			}
			b.tickThrough(from+1, next)
			from = next
			name, at, size = b.leftByReplay(from, named, withinEpsilon(c.game))
			listed = listed || size > 0
		}
		if b.close(); at != nil {
			break
		}
	}
	return name, at, listed
}

// leftByReplay replays from a step twice with the same solver's data: once with the variables of that step, and once
// with those of a later one, as a rebase leaves them. It also returns how many variables there are.
func (b *build) leftByReplay(from int, named []string, same judge) (name string, at *difference, size int) {
	saver, end := engine.AsSaver(b.world), b.scene.replayEnd(from, detourSpan)
	if saver == nil {
		return "", nil, 0
	}
	var then, later []engine.Variable
	b.listVariables(&then)
	saver.Save(0, nil)
	defer saver.Restore(0)
	b.runAhead(from, detourSpan)
	b.listVariables(&later)
	b.collect()
	replay := func(changes []engine.Change) frame {
		saver.Restore(0)
		b.writeBodies(b.scene.frames[end])
		for _, change := range changes {
			b.world.(engine.Inspector).SetVariables(change.Set)
		}
		b.writeBodies(b.scene.frames[from])
		b.runAhead(from, detourSpan)
		got := b.read()
		b.collect()
		return got
	}
	changes := slices.DeleteFunc(engine.Changes(then, later), func(c engine.Change) bool { return withinAny(c.Name, named) })
	if len(changes) == 0 || end == from {
		return "", nil, len(then)
	}
	want := replay(nil)
	differs := func(changes []engine.Change) bool {
		at = b.scene.differ(end, replay(changes), want, same)
		return at != nil && b.err == nil
	}
	if !differs(changes) {
		return "", nil, len(then)
	}
	needed := fewest.Of(changes, differs)
	if !differs(needed) {
		return "", nil, len(then)
	}
	at.restored = from
	return needed[0].Name, at, len(then)
}

// writeBodies is write, for a build that is then restored.
func (b *build) writeBodies(f frame) {
	for _, slot := range b.slots {
		b.world.Write(slot, filled(f[slot]))
	}
}

// namedVariables are those that have a finding so far.
func (c *checker) namedVariables() []string {
	named := slices.Clone(c.perFrameVariables)
	for _, f := range c.result.Findings {
		if f.Kind == hiddenState && f.Variable != "" {
			named = append(named, f.Variable)
		}
	}
	return named
}

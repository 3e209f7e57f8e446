package check

import (
	"simulate.example/simulate/internal/base/fewest"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
)

// inspector is the host of the worlds whose variables are set from outside. Such a world
// may throw through no fault of its own, so it does not share a host with the other trials.
type inspector struct {
	game   *game.Game
	host   engine.Host
	faults int
}

// mostInspectorFaults is how many hosts are spent on a world that cannot bear to be set.
const mostInspectorFaults = 4

func (i *inspector) close() {
	if i.host != nil {
		_ = i.host.Close() // any fault has come through Collect
		i.host = nil
	}
}

// inspecting reports whether a trial on inspected worlds held, and the worlds lived through it.
func (c *checker) inspecting(trial func(*session) bool) bool {
	i := c.inspector
	if c.err != nil || i.faults >= mostInspectorFaults {
		return false
	}
	if i.host == nil {
		if i.host, c.err = i.game.StartHost(); c.err != nil {
			return false
		}
	}
	s := &session{ctx: c.ctx, host: i.host, dt: c.dt, beat: c.beat, inspects: true}
	held := trial(s)
	if s.collect(); s.err != nil {
		i.close()
		i.faults, c.err = i.faults+1, c.ctx.Err()
	}
	return held && s.err == nil
}

// fewestThatCure names the changes that a cure needs, or none if all of them together are no cure.
func (c *checker) fewestThatCure(changes []engine.Change, cures func(*session, []engine.Variable) bool) (names []string) {
	suffice := func(changes []engine.Change) bool {
		var set []engine.Variable
		for _, change := range changes {
			set = append(set, change.Set...)
		}
		return c.inspecting(func(s *session) bool { return cures(s, set) })
	}
	if len(changes) == 0 || !suffice(changes) {
		return nil
	}
	for _, change := range fewest.Of(changes, suffice) {
		names = append(names, change.Name)
	}
	if c.inspector.faults >= mostInspectorFaults {
		return nil // some were kept only because they could not be tried
	}
	return names
}

// listVariables fills into by the next collect, if the world's language lets us look.
func (b *build) listVariables(into *[]engine.Variable) {
	if inspected, ok := b.world.(engine.Inspector); ok {
		inspected.Variables(into)
	}
}

// setVariables sets some variables, and then puts the bodies where a step left them.
func (b *build) setVariables(variables []engine.Variable, step int) {
	if inspected, ok := b.world.(engine.Inspector); ok && len(variables) > 0 {
		inspected.SetVariables(variables)
		b.write(b.scene.frames[step])
	}
}

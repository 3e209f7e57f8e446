package replay

import (
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/behave"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/world"
)

// Hidden state can take far longer to build up than the steps that an episode keeps. So the episode
// also keeps the values that the two sides held, and this trial starts two fresh worlds from them.

// tryHeld rebases a client that holds its values on a server that holds the server's.
func (s *savedEpisode) tryHeld(result *Result) error {
	first, _ := s.ServerSpan()
	at := min(max(lastOfStep(s.frames, first+s.Held.Step-s.From()), s.begin+1), s.end)
	changing, err := s.changingIn(at)
	if err != nil {
		return err
	}
	// A variable that has become a constant cannot hold the old value any more.
	var settled []string
	current := func(held []evidence.Setting) []evidence.Setting {
		return slices.DeleteFunc(slices.Clone(held), func(setting evidence.Setting) bool {
			name := nameOf(setting)
			if !changing[name] {
				settled = append(settled, name)
			}
			return !changing[name]
		})
	}
	server := s.inspected(world.Server, float64(s.game.Timestep), at)
	defer func() { server.Close() }()
	client := s.inspected(world.Client, s.tuning().Timestep, at)
	defer client.Close()
	if err := server.hold(current(s.Held.Server), at); err != nil {
		return err
	}
	if err := client.hold(current(s.Held.Client), at); err != nil {
		return err
	}
	if s.Culprit != nil && slices.Contains(settled, s.Culprit.Variable) {
		result.Notes = append(result.Notes, fmt.Sprintf("Today's world has no variable %s that play changes, so its saved values were not tried.", figure.Clip(s.Culprit.Variable, 80)))
	}
	// The server takes its own snapshot too, so that rounding plays no part.
	sent := server.snapshot()
	for _, t := range []*playback{server, client} {
		b := t.bodies[s.subject]
		b.today.Lay(sent, b.vector)
		t.Write(b.slot, b.vector)
		if err := t.play(at, s.end); err != nil {
			return err
		}
	}
	result.Difference = s.judge(client.bodies[s.subject], server.snapshot())
	return nil
}

func nameOf(setting evidence.Setting) string { return engine.Variable{Path: setting.Path}.Name() }

// inspected opens a world whose variables can be set, with the bodies as a frame found them.
func (s *savedEpisode) inspected(side world.Side, dt float64, at int) *playback {
	opened := s.host.Open(engine.Options{Side: side, QueryCap: s.game.Scenario.Server.QueryCap, Inspect: true})
	t := &playback{savedEpisode: s, replayedWorld: &replayedWorld{World: opened}, side: side, dt: dt, bodies: map[string]*body{}}
	t.rest(t.matchBodies(&s.frames[at]))
	return t
}

// rest puts bodies as the step before left them.
func (t *playback) rest(parts []part) {
	for _, p := range parts {
		t.put(t.bodies[p.name], p.rested)
	}
}

// variables is empty for a world that cannot be looked into.
func (t *playback) variables() (listed []engine.Variable, err error) {
	if inspector, ok := t.World.(engine.Inspector); ok {
		inspector.Variables(&listed)
	}
	err = t.collect()
	return listed, err
}

// hold gives the world's variables some saved values.
func (t *playback) hold(held []evidence.Setting, at int) error {
	listed, err := t.variables()
	if err != nil || len(listed) == 0 {
		return err
	}
	var variables []engine.Variable
	for _, setting := range held {
		slot := engine.NoBody
		if setting.OfBody {
			slot = t.bodies[t.subject].slot
		}
		for _, path := range pathsToday(listed, slot, setting.Path) {
			variables = append(variables, engine.Variable{Slot: slot, Path: path, Value: setting.Value})
		}
	}
	t.World.(engine.Inspector).SetVariables(variables)
	// A variable may since have become state, which the recording lacks.
	parts := t.matchBodies(&t.frames[at])
	err = t.readAll(parts)
	t.rest(parts)
	return err
}

// pathsToday finds a saved path again. Its scope is a line of the bundle, which any edit may move.
func pathsToday(listed []engine.Variable, slot int, path string) (paths []string) {
	scope, rest, scoped := strings.Cut(path, "}")
	if !scoped {
		return []string{path}
	}
	for _, v := range listed {
		today, root, scoped := strings.Cut(v.Path, "}")
		if !scoped || v.Slot != slot && v.Slot != engine.NoBody || !engine.Within(rest, root) || slices.Contains(paths, today+"}"+rest) {
			continue
		}
		if today == scope {
			return []string{path}
		}
		paths = append(paths, today+"}"+rest)
	}
	return paths
}

const (
	// To see which variables change, the episode's own steps go round for ownSteps, and then the bot's behaviour plays on.
	ownSteps, playedSteps = 160, 640
	// The bodies go back after each stint, so that they stay where the episode was.
	stint = 90
	// mostListed bounds all the listings together.
	mostListed = 300_000
)

// changingIn tells which of the held variables' names play changes in today's world, from a frame on.
func (s *savedEpisode) changingIn(at int) (map[string]bool, error) {
	t, changing := s.inspected(world.Server, float64(s.game.Timestep), at), map[string]bool{}
	defer t.Close()
	start, err := t.variables()
	parts, subject := s.frames[at].parts, t.bodies[s.subject]
	unseen := slices.Concat(s.Held.Client, s.Held.Server)
	chance := rng.New(uint64(s.Step), s.Bot, "held")
	driver := behave.New(s.game.Layout, s.game.Cohorts[s.game.CohortOf(s.Bot)].Behavior, s.game.Timestep, chance)
	input, every := make([]float64, len(s.game.Layout.Input)), 1+playedSteps*len(start)/mostListed
	for n := 1; n <= playedSteps && err == nil && len(start) > 0 && len(unseen) > 0; n++ {
		if n%stint == 0 {
			t.rest(parts)
		}
		for _, p := range s.frames[(at+n-1)%len(s.frames)].parts {
			b := t.bodies[p.name]
			if b == nil {
				continue
			}
			row := b.row(p.row)
			if n > ownSteps && b.today.Owned {
				driver.Next(subject.vector.Position(), input)
				b.today.Steer(input, row)
			}
			t.SetRow(b.slot, row)
		}
		t.Update(t.dt * (1 + float64(n%2)/2))
		if t.replayedWorld.Step(s.frames[at].step+int64(n), t.dt); chance.IntN(every) != 0 {
			continue
		}
		var now []engine.Variable
		now, err = t.variables()
		for _, change := range engine.Changes(start, now) {
			unseen = slices.DeleteFunc(unseen, func(setting evidence.Setting) bool {
				name := nameOf(setting)
				changing[name] = changing[name] || engine.Within(name, change.Name) || engine.Within(change.Name, name)
				return changing[name]
			})
		}
	}
	return changing, err
}

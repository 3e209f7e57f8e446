package check

import (
	"slices"
	"time"

	"simulate.example/simulate/world"
)

// mostRepeats is enough for two entries of a Go map, which keep their order 7 times in 8:
// they get through all of these about 3 times in a million.
const mostRepeats = 96

// pure runs the trials that are judged bit for bit, and reports the first that fails.
func (c *checker) pure() bool {
	if c.mayDifferByProcess() {
		if d := c.inNewProcess(c.replayRecording); d != nil {
			where := "in another process"
			if c.host.PID() == 0 {
				where = "in another instance"
			}
			c.blame(d, nondeterministic, where)
			return false
		}
	}
	if d := c.repeat(c.session); d != nil {
		c.blameRepeat(d)
	} else if d := c.interleave(c.session); d != nil {
		c.blameInterleave(d)
	} else if d := c.pace(); d != nil {
		c.blame(d, clock, "when real time passed between steps")
	} else {
		return c.err == nil
	}
	return false
}

// mayDifferByProcess reports whether to look for a number that is drawn once, as
// a program loads. Node is slow to start and tells us of such draws, so there
// the quick subset looks only if it saw one.
func (c *checker) mayDifferByProcess() bool {
	if c.rough {
		return false
	}
	if !c.quick || c.game.Scenario.World.Module == "" {
		return c.external()
	}
	return slices.ContainsFunc(c.impurities, func(i impurity) bool { return i.Kind == random || i.step == 0 })
}

// play steps a new build through the start of a scene. Between runs before each step.
func (s *session) play(sc *scene, side world.Side, steps int, same judge, between func(step int)) {
	if s.stopped() {
		return
	}
	b := s.start(sc, side)
	b.expect(0, same)
	for step := 1; step <= steps && !s.stopped(); step++ {
		if between != nil {
			between(step)
		}
		b.tick(step, sc.rows[step])
		b.expect(step, same)
	}
	b.close()
}

// replayRecording makes the very calls that the recording made, so that even a
// world with shared state gives the same numbers in a new process.
func (c *checker) replayRecording(s *session) *difference {
	for _, sc := range c.scenes {
		s.play(sc, world.Server, sc.steps, exactly, nil)
	}
	return s.finish()
}

// repeat builds the world again and again, one at a time.
func (c *checker) repeat(s *session) *difference {
	cost := 0
	for _, sc := range c.scenes {
		cost += len(sc.bodies)*sc.length + sc.spawns.cost(sc.length)
	}
	for range min(max(c.repeatBodySteps/cost, 1), mostRepeats) {
		for _, sc := range c.scenes {
			s.play(sc, world.Server, sc.length, exactly, nil)
		}
	}
	return s.finish()
}

// interleave steps a build in turn with a decoy that has other places and inputs.
func (c *checker) interleave(s *session) *difference {
	driven := c.driven()
	for i, sc := range driven {
		other := driven[(i+1)%len(driven)]
		var decoy *build
		s.play(sc, world.Server, sc.length, exactly, func(step int) {
			if decoy == nil {
				decoy = s.start(other, world.Client)
			}
			decoy.tick(step, other.rows[1+(step-1)%other.steps])
		})
		if decoy != nil {
			decoy.close()
		}
	}
	return s.finish()
}

// pace lets real time pass between steps, for clocks too coarse to differ at full speed.
func (c *checker) pace() *difference {
	const firstPause, pause = 10, 16 * time.Millisecond
	driven := c.driven()
	for _, sc := range driven[:min(len(driven), 2)] {
		from, steps := firstPause, min(sc.steps, 2*firstPause+c.pauses)
		if sc.cues != nil {
			// What is new in a room's play is at its end.
			from, steps = sc.steps+1-c.pauses, sc.steps
		}
		if c.pauses == 0 {
			break
		}
		c.play(sc, world.Server, steps, exactly, func(step int) {
			if step >= from && step < from+c.pauses {
				c.collect()
				time.Sleep(pause)
			}
		})
	}
	return c.finish()
}

// inNewProcess runs a trial on a host of its own.
func (c *checker) inNewProcess(trial func(*session) *difference) *difference {
	if c.err != nil {
		return nil
	}
	host, err := c.game.StartHost()
	if err != nil {
		c.err = err
		return nil
	}
	defer host.Close() //nolint:errcheck // any fault has come through Collect
	s := &session{ctx: c.ctx, host: host, dt: c.dt, beat: c.beat}
	d := trial(s)
	c.err = s.err
	return d
}

// recurs reports whether new processes that get the same calls go wrong in just
// the same way. Then the cause is what earlier builds left behind, and not chance.
func (c *checker) recurs(d *difference, trials ...func(*session) *difference) bool {
	for range 3 {
		again := c.inNewProcess(func(s *session) *difference {
			if c.replayRecording(s) != nil {
				return nil
			}
			for _, trial := range trials {
				if found := trial(s); found != nil {
					return found
				}
			}
			return nil
		})
		if again == nil || *again != *d {
			return false
		}
	}
	return true
}

func (c *checker) blameRepeat(d *difference) {
	if c.rough {
		c.blame(d, nondeterministic, "in a second build with the same inputs")
	} else if c.external() && c.recurs(d, c.repeat) || !c.external() && c.followsRule(d) {
		c.add(sharedState, d, "a world depends on those built before it: %v", d)
	} else {
		c.blame(d, nondeterministic, "in a second build with the same inputs")
	}
}

func (c *checker) blameInterleave(d *difference) {
	if c.rough || c.external() && c.recurs(d, c.repeat, c.interleave) || !c.external() && c.interleave(c.session) != nil && c.interleave(c.session) != nil {
		c.add(sharedState, d, "a world is affected by another that runs beside it: %v", d)
	} else {
		c.blame(d, nondeterministic, "in a second build with the same inputs")
	}
}

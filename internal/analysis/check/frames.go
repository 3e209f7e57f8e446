package check

import (
	"fmt"

	"simulate.example/simulate/internal/game/engine"
)

// unevenFrames are the frames that come before each step in turn, with their lengths in
// steps: a stall and its catching up, a fast screen, and jitter. They keep time overall.
var unevenFrames = [][]float64{{3}, {}, {}, {0.5, 0.5}, {1.25}, {0.75}, {1}}

// updateUnevenly runs the frames that come before a step.
func (b *build) updateUnevenly(step int) {
	for _, length := range unevenFrames[(step-b.scene.first-1)%len(unevenFrames)] {
		b.world.Update(length * b.dt)
	}
}

// playUnevenly starts a build, and plays it through a step with uneven frames. With a judge it compares each step.
func (s *session) playUnevenly(sc *scene, last int, same judge) *build {
	b := s.startAt(sc, sc.first)
	for step := sc.first + 1; step <= last && !s.stopped(); step++ {
		b.updateUnevenly(step)
		if b.replay(step, sc.rows[step]); same != nil {
			b.expect(step, same)
		}
	}
	return b
}

// findPerFrame looks for a result that depends on how the steps fall into frames.
func (c *checker) findPerFrame() {
	scenes := c.driven()
	if c.quick {
		scenes = scenes[:1]
	}
	for _, sc := range scenes {
		if !c.stopped() {
			c.playUnevenly(sc, sc.length, withinEpsilon(c.game)).close()
		}
	}
	d := c.finish()
	if d == nil {
		return
	}
	c.perFrame = true
	effect := fmt.Sprintf("with uneven frames, %v", d)
	at := c.changedByUpdate(d, func(b *build, _ int) { b.world.Update(b.dt) })
	if at == nil {
		at = c.changedByUpdate(d, (*build).updateUnevenly)
	}
	if at != nil {
		c.add(perFrame, at, "update changes the declared field %s of %s: %s", at.field(), at.bodyName(), effect).Hook = "update"
		return
	}
	// Screening needs the names only to keep them from being found again as hidden state.
	if !c.rough || c.allowsKind(perFrame) {
		c.perFrameVariables = c.readFromUpdate(d)
	}
	for _, name := range c.perFrameVariables {
		f := c.add(perFrame, d, "a step reads %s, which update changes: %s", name, effect)
		f.Variable, f.Hook = name, "update"
	}
	if len(c.perFrameVariables) == 0 {
		c.add(perFrame, d, "a step reads something that update changes: %s", effect).Hook = "update"
	}
}

// changedByUpdate returns where update itself first changed a field of the schema, on the way to a difference.
func (c *checker) changedByUpdate(d *difference, update func(b *build, step int)) *difference {
	sc := d.scene
	b := c.startAt(sc, sc.first)
	for step := sc.first + 1; step <= d.step && !c.stopped(); step++ {
		before := b.read()
		update(b, step)
		after := b.read()
		c.compare(func() *difference {
			at := sc.differ(step-1, after, before, exactlyAsMapped)
			if at != nil {
				at.step = step
			}
			return at
		})
		b.replay(step, sc.rows[step])
	}
	b.close()
	return c.finish()
}

// readFromUpdate names the variables through which uneven frames first change a result, however little.
func (c *checker) readFromUpdate(d *difference) []string {
	sc := d.scene
	c.playUnevenly(sc, d.step, exactlyAsMapped).close()
	first := c.finish()
	if first == nil {
		return nil
	}
	step := first.step
	var even, uneven []engine.Variable
	cures := func(s *session, set []engine.Variable) bool {
		b := s.playUnevenly(sc, step-1, nil)
		if b.updateUnevenly(step); uneven == nil {
			b.listVariables(&uneven)
		}
		b.setVariables(set, step-1)
		b.replay(step, sc.rows[step])
		b.expect(step, exactlyAsMapped)
		b.close()
		return s.finish() == nil
	}
	recurs := c.inspecting(func(s *session) bool {
		reference := s.startAt(sc, step-1)
		reference.world.Update(s.dt)
		reference.listVariables(&even)
		reference.close()
		return !cures(s, nil)
	})
	if !recurs {
		return nil
	}
	return c.fewestThatCure(engine.Changes(uneven, even), cures)
}

package check

import (
	"slices"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// findUnfilledPose reports whether a mapped channel went unread. The trials
// that write poses back would then only find the same fault again.
func (c *checker) findUnfilledPose() bool {
	if d := c.unfilled; d != nil {
		c.add(unfilledPose, d, "readPose left %s of %s unset %s", d.field(), d.bodyName(), d.place())
		c.note("Hidden state, creation order and server-only forces are not checked while readPose skips a mapped channel.")
		return true
	}
	if c.skipsChannels {
		c.note("readPose leaves some channels unset. The schema maps none of them, so nothing is lost.")
	}
	return false
}

// noteStillBodies says when a clean result is empty: a body that never changes cannot be mispredicted.
func (c *checker) noteStillBodies() {
	for _, collection := range c.game.Layout.Owned {
		if collection.Physical() && !c.changes(collection, 0, collection.Width()) {
			advice := "createBody makes a body for %[1]q, and that the behavior steers it."
			if c.game.Plain != nil {
				advice = "the step moves them, and that the behavior gives it inputs."
			}
			c.note("No body of %[1]s ever moved, so their prediction was not put to the test. Make sure that "+advice, collection.Name)
		}
	}
}

// changes reports whether some entries changed in the recording of any body of a collection.
func (c *checker) changes(collection *layout.Collection, from, to int) bool {
	for _, sc := range c.scenes {
		for i, b := range sc.bodies {
			differs := func(f frame) bool { return !slices.Equal(f[i][from:to], sc.frames[sc.first][i][from:to]) }
			if b.collection == collection && slices.ContainsFunc(sc.frames[sc.first:], differs) {
				return true
			}
		}
	}
	return false
}

func (c *checker) findServerOnly() {
	same := withinEpsilon(c.game)
	for _, sc := range c.scenes {
		c.play(sc, world.Client, sc.length, same, nil)
	}
	if d := c.finish(); d != nil {
		f := c.add(serverOnly, d, "a client's build differs from the server's: %v", d)
		if unit := diagnose.TurnApart(d.got, d.want); unit != "" && d.entry >= layout.PoseChannels {
			f.Fix = "The two values are a whole turn apart. If the field is an angle, give it the type " + unit + "."
		}
	}
}

func (c *checker) findOrderSensitive() {
	d := c.reorder()
	if d == nil {
		return
	}
	if limit := d.scene.queryCap; limit > 0 {
		d.scene.queryCap = 0
		uncapped := c.reorder()
		if d.scene.queryCap = limit; uncapped == nil {
			c.add(queryCap, d, "a query matches more than the cap of %d, and which hits it keeps depends on the order of the bodies: in another order, %v", limit, d)
			return
		}
		d = uncapped
	}
	c.add(orderSensitive, d, "with the bodies created in another order, %v", d)
}

// reorder holds a build with another creation order against one with the scene's.
func (c *checker) reorder() *difference {
	for i, sc := range c.driven() {
		slots := sc.slots()
		if slices.Reverse(slots); i%2 == 0 && sc.cues == nil {
			rng.New(seed, i, "order").Shuffle(len(slots), func(a, b int) { slots[a], slots[b] = slots[b], slots[a] })
		}
		if !c.stopped() {
			c.playPair(c.join(sc, world.Server, sc.slots()), c.join(sc, world.Server, slots), withinEpsilon(c.game))
		}
	}
	return c.finish()
}

// join builds a world at the first step that is judged.
func (s *session) join(sc *scene, side world.Side, slots []int) *build {
	if sc.first == 0 {
		return s.open(sc, side, sc.rows[0], slots)
	}
	return s.rebuild(sc, side, sc.first, slots)
}

// playPair holds one build against another, and closes both. A sum taken in another order differs in
// its last bit, and a crowd magnifies that in time, so both are put back on the recording now and then.
func (c *checker) playPair(control, variant *build, same judge) {
	const span = 15
	sc := control.scene
	for step := sc.first + 1; step <= sc.length && !c.stopped(); step++ {
		control.tick(step, sc.rows[step])
		variant.tick(step, sc.rows[step])
		want, got := control.read(), variant.read()
		c.compare(func() *difference {
			for slot, isProxy := range variant.proxies {
				if isProxy {
					clear(got[slot])
					clear(want[slot])
				}
			}
			return sc.differ(step, got, want, same)
		})
		if step%span == 0 {
			control.write(sc.frames[step])
			variant.write(sc.frames[step])
		}
	}
	control.close()
	variant.close()
}

package check

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// detour is something that befalls a world between a save and its restore.
type detour struct {
	// what completes "a restore is not exact".
	what string
	// take is given one of the build's slots.
	take func(b *build, slot int)
}

var detours = []detour{
	{"", func(*build, int) {}},
	{" once a body has been made since the save", func(b *build, slot int) {
		b.world.Create(len(b.scene.bodies)+len(b.scene.spawns.rows), b.scene.bodies[slot].collection, "1000", b.rows[slot])
	}},
	{" once a body has become a proxy since the save", func(b *build, slot int) {
		b.world.Pin(slot, &layout.Pin{Vector: filled(b.scene.frames[0][slot])})
	}},
	{" once a body has been removed since the save", func(b *build, slot int) {
		b.world.Remove(slot)
		b.slots = slices.DeleteFunc(slices.Clone(b.slots), func(other int) bool { return other == slot })
	}},
}

// detourSpan is how many steps a world runs past its save.
const detourSpan = 12

func (c *checker) canSave() bool {
	w := c.host.Open(engine.Options{Side: world.Server, Audit: true})
	defer w.Close()
	return engine.AsSaver(w) != nil
}

// findInexactRestore plays each scene with detours that a restore must undo, so that it follows the recording bit for bit.
func (c *checker) findInexactRestore() {
	if !c.canSave() {
		return
	}
	every := 2 * detourSpan
	if c.quick {
		every *= 2
	}
	for _, d := range detours {
		for _, sc := range c.driven() {
			c.playWithDetours(sc, d, every)
		}
		if found := c.finish(); found != nil {
			c.restoresInexactly = true
			c.add(inexactRestore, found, "a restore is not exact%s: after one, %v", d.what, found)
			return
		}
	}
}

func (c *checker) playWithDetours(sc *scene, d detour, every int) {
	if c.stopped() || len(sc.slots()) == 0 {
		return
	}
	b := c.start(sc, world.Server)
	defer b.close()
	saver := b.world.(engine.Saver)
	for step := 1; step <= sc.length && !c.stopped(); step++ {
		b.tick(step, sc.rows[step])
		if b.expect(step, exactly); step%every != detourSpan/2 {
			continue
		}
		// The second save must leave the first alone, and the first must last for a second restore.
		slots := b.slots
		saver.Save(0, nil)
		d.take(b, slots[step/every%len(slots)])
		b.runAhead(step, detourSpan)
		saver.Save(1, nil)
		saver.Restore(0)
		b.slots = slots
		b.runAhead(step, 1)
		saver.Restore(0)
	}
}

// runAhead steps on from a step, and keeps no account of it. A restore must follow.
func (b *build) runAhead(from, span int) {
	for step := from + 1; step <= b.scene.replayEnd(from, span); step++ {
		for _, slot := range b.slots {
			b.world.SetRow(slot, b.scene.rows[step][slot])
		}
		b.world.Step(int64(step), b.dt)
		b.beat()
	}
}

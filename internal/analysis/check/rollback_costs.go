package check

import (
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// Each cost is the least of timedRounds, since other work can only slow a round. One round has timedCalls.
const timedRounds, timedCalls = 5, 8

// timeRollbacks measures what each way of going back costs, in the scene with the most bodies.
func (c *checker) timeRollbacks() {
	if c.err != nil || !c.game.RollsBack("world") && !c.game.RollsBack("rebuild") && (c.quick || !c.canSave()) {
		return
	}
	sc := slices.MaxFunc(c.driven(), func(a, b *scene) int { return len(a.slots()) - len(b.slots()) })
	from := max(1, sc.length/2)
	rows := sc.rowsAfter(from)
	open := func() *build {
		b := &build{session: c.session, scene: sc, slots: sc.slots(), world: c.host.Open(engine.Options{Side: world.Client, EveryProxy: true})}
		for _, slot := range b.slots {
			b.world.Create(slot, sc.bodies[slot].collection, sc.bodies[slot].id, rows[slot])
		}
		b.writeBodies(sc.frames[from])
		return b
	}
	b := open()
	costs := &report.RollbackCosts{Bodies: len(b.slots)}
	costs.StepMs = c.milliseconds(func(int) { b.runAhead(from, 1) })
	costs.RowsMs = c.milliseconds(func(call int) { b.writeBodies(sc.frames[from-call%2]) })
	if saver := engine.AsSaver(b.world); saver != nil {
		var bytes int
		saver.Save(0, &bytes)
		costs.WorldMs = new(c.milliseconds(func(int) {
			saver.Restore(0)
			saver.Save(1, nil)
			b.writeBodies(sc.frames[from-1])
		}))
		if bytes > 0 {
			costs.SaveBytes = new(int64(bytes))
		}
	}
	costs.RebuildMs = c.milliseconds(func(int) {
		b.world.Close()
		b = open()
	})
	b.world.Close()
	if c.collect(); c.err == nil {
		c.result.Rollback = costs
	}
}

func (c *checker) milliseconds(call func(number int)) float64 {
	least := math.Inf(1)
	for range timedRounds {
		c.collect()
		start := time.Now()
		for number := range timedCalls {
			call(number)
			c.beat()
		}
		c.collect()
		least = min(least, time.Since(start).Seconds()*1000/timedCalls)
	}
	return least
}

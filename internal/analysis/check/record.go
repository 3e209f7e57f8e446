package check

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/world"
)

// record plays a scene on a server-side build, for the trials to be held against.
// It collects at every step, since behaviours look at the bodies and a fault needs its step.
func (c *checker) record(sc *scene) {
	rows := make([][]float64, len(sc.bodies))
	for i, b := range sc.bodies {
		rows[i] = b.spawn
	}
	b := c.open(sc, world.Server, rows, sc.slots())
	hands := c.newHands(sc)
	for step := 0; step <= sc.steps && !c.stopped(); step++ {
		if step > 0 {
			rows = hands.next(step)
			b.tick(step, rows)
		}
		sc.rows, sc.frames = append(sc.rows, rows), append(sc.frames, b.read())
		if c.recordSpawns(b, step); c.settle(sc, step) {
			c.inspect(sc, step)
		}
	}
	hands.close()
	b.close()
	c.collect()
}

// settle waits for a step, so that what went wrong in it has its number. It reports whether the world lives.
func (c *checker) settle(sc *scene, step int) bool {
	c.collect()
	c.noteImpurities(sc, step)
	if fault := (*fault.Fault)(nil); errors.As(c.err, &fault) {
		fault.Step = int64(step)
	}
	return c.err == nil
}

// inspect looks at one recorded frame for what is wrong even when all builds agree.
func (c *checker) inspect(sc *scene, step int) {
	for i, vector := range sc.frames[step] {
		if sc.rows[step][i] == nil {
			continue
		}
		if entry := vector.NonFinite(); entry >= 0 {
			c.err = nonFinite(&difference{scene: sc, step: step, body: i, entry: entry, got: vector[entry]})
			return
		}
		c.noteOverflows(sc.bodies[i].collection, sc.bodies[i].id, step, vector)
		if !slices.Contains(vector, engine.Unfilled) {
			continue
		}
		c.skipsChannels = true
		for _, binding := range sc.bodies[i].collection.Bindings {
			if c.unfilled == nil && vector[binding.Entry] == engine.Unfilled {
				c.unfilled = &difference{scene: sc, step: step, body: i, entry: binding.Entry}
			}
		}
	}
}

func nonFinite(at *difference) *fault.Fault {
	return &fault.Fault{
		Kind: fault.NonFinite, Step: int64(at.step), Body: at.bodyName(), Field: at.field(),
		Message: fmt.Sprintf("%s of %s became %v %s", at.field(), at.bodyName(), at.got, at.place()),
	}
}

// hash covers each mapped channel and state field, unrounded, at every step.
func hash(scenes []*scene) string {
	sum := sha256.New()
	var bytes []byte
	for _, sc := range scenes {
		if sc.extra {
			continue
		}
		for _, f := range sc.frames {
			bytes = bytes[:0]
			for i, b := range sc.bodies {
				for _, binding := range b.collection.Bindings {
					// Adding 0 turns -0 into 0: languages disagree on which min and max return.
					bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(f[i][binding.Entry]+0))
				}
			}
			sum.Write(bytes)
		}
		sc.spawns.hash(sum)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

package check_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"simulate.example/simulate/world"
)

// outside stands for a package's variables: all builds of one toy share it.
type outside struct {
	counter float64
	members map[*walker]bool
}

type plantedFault struct {
	name string
	// kinds are the right answers; the first is that in TypeScript.
	kinds []string
	// override applies to the faulty toy's scenario.
	override string
	build    func(mended bool, side world.Side, shared *outside) *toy
}

// plantedFaults has a module of each name in testdata/toys.
var plantedFaults = []plantedFault{
	{name: "random-kick", kinds: []string{"random", "nondeterministic"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			if w.takesOff() && mended {
				w.memo = math.Mod(float64(w.memo*75)+74, 65537)
				w.vx += w.memo / 65537
			} else if w.takesOff() {
				w.vx += rand.Float64()
			}
		})
	}},
	{name: "real-time", kinds: []string{"clock", "nondeterministic"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		last := time.Now()
		return &toy{quirk: func(t *toy) {
			elapsed := time.Since(last).Truncate(10 * time.Millisecond).Seconds()
			if last = time.Now(); mended {
				elapsed = 1.0 / 60
			}
			for _, w := range t.walkers {
				w.x += elapsed
			}
		}}
	}},
	{name: "outside-counter", kinds: []string{"shared-state"}, build: func(mended bool, _ world.Side, shared *outside) *toy {
		return each(func(w *walker) {
			if shared.counter++; mended {
				shared.counter = w.x // scratch, overwritten before use
			}
			w.vx += math.Sin(shared.counter)
		})
	}},
	{name: "outside-set", kinds: []string{"shared-state"}, build: func(mended bool, _ world.Side, shared *outside) *toy {
		if mended {
			return &toy{members: map[*walker]bool{}}
		}
		return &toy{members: shared.members}
	}},
	{name: "zero-vector", kinds: []string{"non-finite"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			if length := math.Abs(w.move); w.y > 0 && (length > 0 || !mended) {
				w.vx += w.move / length
			}
		})
	}},
	{name: "throws", kinds: []string{"crash"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			if w.y > 1 && !mended {
				panic("too high")
			}
		})
	}},
	{name: "coyote", kinds: []string{"hidden-state"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			grace := w.counter(mended)
			if *grace = max(*grace-1, 0); w.y == 0 {
				*grace = 6
			}
			if w.jump != 0 && *grace > 0 {
				w.vy = 8
			}
		})
	}},
	{name: "sleep-timer", kinds: []string{"hidden-state"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			still := w.counter(mended)
			if *still++; w.y > 0 {
				*still = 0
			}
			if *still > 30 {
				w.vx = 0
			}
		})
	}},
	{name: "warm-start", kinds: []string{"hidden-state"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			if mended {
				w.kept = 0
			}
			w.kept = (w.kept - w.vx) / 2
			w.vx += w.kept / 2
		})
	}},
	{
		name: "unmapped-velocity", kinds: []string{"hidden-state"}, override: "schema.walkers.body={x: x, y: y, vx: vx}",
		build: func(bool, world.Side, *outside) *toy { return &toy{} },
	},
	{name: "creation-order", kinds: []string{"order-sensitive"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return &toy{quirk: func(t *toy) {
			pushes := make([]float64, len(t.walkers))
			for i, a := range t.walkers {
				for _, b := range t.walkers {
					pushes[i] += overlap(a, b)
				}
				if !mended {
					a.x, pushes[i] = a.x+pushes[i], 0
				}
			}
			for i, a := range t.walkers {
				a.x += pushes[i]
			}
		}}
	}},
	{name: "server-wind", kinds: []string{"server-only"}, build: func(mended bool, side world.Side, _ *outside) *toy {
		return each(func(w *walker) {
			if side == world.Server || mended {
				w.vx += 0.01
			}
		})
	}},
	{name: "skipped-channel", kinds: []string{"unfilled-pose"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
		return &toy{skipsVX: !mended}
	}},
}

// contest is Go's own fault: two walkers in a map reach one pickup together.
var contest = plantedFault{name: "map-order", kinds: []string{"nondeterministic"}, build: func(mended bool, _ world.Side, _ *outside) *toy {
	return &toy{quirk: func(t *toy) {
		near := map[string]*walker{}
		for _, w := range t.walkers {
			if w.memo != 0 {
				return
			}
			if w.id == "p0" || w.id == "p1" {
				near[w.id] = w
			}
		}
		rivals := slices.Collect(maps.Values(near))
		if mended {
			slices.SortFunc(rivals, func(a, b *walker) int { return cmp.Compare(a.id, b.id) })
		}
		if len(rivals) == 2 && math.Abs(rivals[0].x) < 5 && math.Abs(rivals[1].x) < 5 {
			rivals[0].memo = 1
		}
	}}
}}

func (p plantedFault) definition(mended bool) world.Definition {
	shared := &outside{members: map[*walker]bool{}}
	return world.Definition{Name: "toy", New: func(c world.Context) world.Stepper { return p.build(mended, c.Side, shared) }}
}

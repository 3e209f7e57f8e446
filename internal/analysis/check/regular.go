package check

import (
	"math"
	"slices"

	"simulate.example/simulate/world"
)

// followsRule reports whether the value that differed is regular over many
// builds, as it is under a package-level counter and is not under chance. It
// stands in for a new process, which a world compiled into this one cannot have.
func (c *checker) followsRule(d *difference) bool {
	if d.spawned.collection != nil {
		return false
	}
	// A counter may go round in just these steps, so try one more as well.
	for extra := range 2 {
		values := c.outcomes(d, extra)
		if slices.ContainsFunc(values, func(value float64) bool { return value != d.want }) {
			return periodic(values) || smooth(values)
		}
	}
	return false
}

// outcomes returns the value in builds made one after another, fewer if they are costly.
func (c *checker) outcomes(d *difference, extraSteps int) (values []float64) {
	const fewest, most, bodySteps = 96, 600, 1_000_000
	builds := min(max(bodySteps/(len(d.scene.bodies)*(d.step+1)), fewest), most)
	for c.err == nil && len(values) < builds {
		b := c.start(d.scene, world.Server)
		for step := 1; step <= d.step; step++ {
			b.tick(step, d.scene.rows[step])
		}
		f := b.read()
		for range extraSteps {
			b.tick(d.step+1, d.scene.rows[d.step])
		}
		b.close()
		c.collect()
		values = append(values, f[d.body][d.entry])
	}
	return values
}

func periodic(values []float64) bool {
	for period := 1; period <= len(values)/3; period++ {
		if slices.Equal(values[period:], values[:len(values)-period]) {
			return true
		}
	}
	return false
}

// smooth reports whether most values lie on one line or one wave. In both, each
// rise is the same multiple of the sum of the rises beside it.
func smooth(values []float64) bool {
	if len(slices.Compact(slices.Sorted(slices.Values(values)))) <= len(values)/3 {
		return false
	}
	var ratios []float64
	for i := 3; i < len(values); i++ {
		ratios = append(ratios, (values[i]-values[i-1]+values[i-2]-values[i-3])/(values[i-1]-values[i-2]))
	}
	slices.Sort(ratios)
	median, near := ratios[len(ratios)/2], 0
	for _, ratio := range ratios {
		if math.Abs(ratio-median) < 1e-6 {
			near++
		}
	}
	return near > len(ratios)/2
}

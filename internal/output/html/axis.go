package html

import "math"

// A tick is a labelled place on an axis.
type tick struct {
	Value float64
	Label string
}

// An axis runs from its first tick to its last.
type axis []tick

// percent is how far along the axis a value lies.
func (a axis) percent(value float64) float64 {
	low, high := a[0].Value, a[len(a)-1].Value
	share := (value - low) / (high - low)
	if math.IsNaN(share) {
		return 0
	}
	return math.Round(min(max(share, 0), 1)*1e4) / 100
}

// largest keeps an axis from overflowing.
const largest = 1e100

// drawable rules out what was not measured, and what no axis reaches.
func drawable(v float64) bool { return math.Abs(v) < largest }

// ticks covers low to high with about four round steps.
func ticks(low, high float64, whole bool, format func(float64) string) axis {
	low, high = max(low, -largest), min(high, largest)
	if high-low <= max(1e-12, 1e-9*math.Abs(high)) {
		high = low + max(1, 1e-6*math.Abs(low))
	}
	rough := (high - low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	if whole {
		step = max(step, 1)
	}
	var result axis
	for n := math.Floor(low / step); ; n++ {
		result = append(result, tick{Value: n * step, Label: format(n * step)})
		if n*step >= high-step*1e-9 {
			return result
		}
	}
}

// ticksWithin keeps an axis to exactly its ends, which have a label only if they are round.
func ticksWithin(low, high float64, whole bool, format func(float64) string) axis {
	all := ticks(low, high, whole, format)
	if first := &all[0]; first.Value < low {
		*first = tick{Value: low}
	}
	if last := &all[len(all)-1]; last.Value > high && high > low {
		*last = tick{Value: high}
	}
	return all
}

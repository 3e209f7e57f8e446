package check

import (
	"math"
	"slices"
)

// regular reports whether the outcomes of successive builds follow a rule, as
// those of a package-level counter do and those of chance do not. It stands in
// for a new process, which a world compiled into this one cannot be given.
func regular(values []float64) bool { return periodic(values) || smooth(values) }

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

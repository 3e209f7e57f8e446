package compare

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// estimate is one run's figure, with the variance that the run shows for it.
type estimate struct {
	value, variance float64
	// freedom is the variance's degrees of freedom.
	freedom float64
	// atLeast says that the true figure may be any higher.
	atLeast bool
	// fewerThan, if set, is all that is known of the figure, whose value is then 0.
	fewerThan int
	// greatest is the largest sample behind a percentile.
	greatest float64
}

// unknown is the variance of a figure whose noise one run cannot show.
var unknown = math.Inf(1)

const manyDegrees = 1000

// cluster is some events that are not independent of each other.
type cluster struct{ part, whole float64 }

func square(x float64) float64 { return x * x }

// ratioOf estimates a ratio of sums, taking the clusters as independent.
func ratioOf(clusters []cluster) estimate {
	var total cluster
	for _, c := range clusters {
		total.part, total.whole = total.part+c.part, total.whole+c.whole
	}
	n := float64(len(clusters))
	e := estimate{value: total.part / total.whole, variance: unknown, freedom: n - 1}
	if n > 1 {
		var residuals float64
		for _, c := range clusters {
			residuals += square(c.part - e.value*c.whole)
		}
		e.variance = residuals / square(total.whole) * n / (n - 1)
	}
	return e
}

// batches is how many stretches a long run is cut into, to catch noise that lasts longer than a second.
const batches = 10

func overTime(seconds []cluster) estimate {
	e := ratioOf(seconds)
	if len(seconds) >= 2*batches {
		stretches := make([]cluster, batches)
		for i, second := range seconds {
			stretch := &stretches[i*batches/len(seconds)]
			stretch.part, stretch.whole = stretch.part+second.part, stretch.whole+second.whole
		}
		if slow := ratioOf(stretches); slow.variance > e.variance {
			return slow
		}
	}
	return e
}

// sumOf adds variances, with Satterthwaite's degrees of freedom.
func sumOf(estimates ...estimate) (variance, freedom float64) {
	var spread float64
	for _, e := range estimates {
		variance += e.variance
		spread += square(e.variance) / max(e.freedom, 1)
	}
	if spread == 0 || variance == unknown {
		return variance, manyDegrees
	}
	return variance, square(variance) / spread
}

func mean(estimates []estimate) *float64 {
	if len(estimates) == 0 {
		return nil
	}
	var sum float64
	for _, e := range estimates {
		sum += e.value / float64(len(estimates))
	}
	return &sum
}

// halfWidth is half the interval for the difference of two sides' means: the
// wider of what the runs show within themselves and between repeats. It is
// infinite if neither is known.
func halfWidth(base, next []estimate) float64 {
	var within []estimate
	var squares float64
	for _, side := range [][]estimate{base, next} {
		centre := *mean(side)
		for _, e := range side {
			within = append(within, estimate{variance: e.variance / square(float64(len(side))), freedom: e.freedom})
			squares += square(e.value - centre)
		}
	}
	variance, freedom := sumOf(within...)
	width := student(freedom) * math.Sqrt(variance)
	if spare := float64(len(base) + len(next) - 2); spare > 0 {
		between := student(spare) * math.Sqrt(squares/spare*(1/float64(len(base))+1/float64(len(next))))
		if variance == unknown || between > width {
			return between
		}
	}
	return width
}

// student is how many standard errors an interval reaches each way.
func student(freedom float64) float64 {
	if math.IsNaN(freedom) {
		return unknown
	}
	freedom = min(max(freedom, 1), manyDegrees)
	return math.Sqrt(freedom * (1/mathext.InvRegIncBeta(freedom/2, 0.5, 1-confidence) - 1))
}

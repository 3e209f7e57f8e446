package html

import (
	"math"
	"strconv"

	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

// nines spreads out the tail: 90% is 1, 99% is 2, 99.9% is 3.
func nines(percentile float64) float64 { return -math.Log10(1 - percentile/100) }

// curves plots each spread under a path against its percentiles.
func curves(r *report.Report, under string) []plot {
	var plots []plot
	for _, spread := range spreadsUnder(under) {
		samples, _ := r.Figure(spread.Path + ".count")
		p := percentileCurve(r.Curves[spread.Path], samples)
		p.title, p.note, p.format = spread.Name, "by percentile", view.Format(spread.Path)
		if spread.Path == "tick.work_ms" || spread.Path == "validity.bot_lag_ms" {
			p.limit = budget(r)
		}
		if len(p.at) > 0 {
			plots = append(plots, p)
		}
	}
	return plots
}

// percentileCurve ends in the maximum, which has no place among the nines and so stands one step past them.
// It leaves out the percentiles that so few samples cannot tell from the maximum.
func percentileCurve(curve []report.CurvePoint, samples float64) plot {
	p, l, last := plot{}, line{name: "at most"}, 0.0
	for _, point := range curve {
		if x := nines(point.Percentile); x >= last && x <= min(math.Log10(samples), 9) {
			last = x
			p.at, l.values = append(p.at, x), append(l.values, point.Value)
			p.labels = append(p.labels, "p"+strconv.FormatFloat(point.Percentile, 'g', 6, 64))
		}
	}
	end := math.Max(math.Floor(last+1e-6)+1, 2)
	p.xTicks = axis{{}, {Value: nines(50), Label: "p50"}}
	for n := 1.0; n < end; n++ {
		p.xTicks = append(p.xTicks, tick{Value: n, Label: "p" + strconv.FormatFloat(100-100/math.Pow(10, n), 'g', 10, 64)})
	}
	p.xTicks = append(p.xTicks, tick{Value: end, Label: "max"})
	if len(curve) > 0 && curve[len(curve)-1].Percentile == 100 {
		p.at, p.labels, l.values = append(p.at, end), append(p.labels, "max"), append(l.values, curve[len(curve)-1].Value)
	}
	p.lines = []line{l}
	return p
}

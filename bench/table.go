//go:build unix

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
)

// row is one line of the table: a figure of ours over a baseline's.
type row struct {
	measure, unit string
	// against names the baseline. With none, the target applies to our figure itself.
	against string
	target  float64
	atLeast bool

	ours, baselines, ratios []float64
	// doubted is set when a sample came from a run that did not keep up, or a round measured nothing.
	doubted bool
}

// add records one round. A ratio is taken within its round, whose two figures
// saw the same machine.
func (r *row) add(ours, baseline float64, trusted bool) {
	ratio := ours
	if r.against != "" {
		ratio /= baseline
	}
	if math.IsNaN(ratio) || math.IsInf(ratio, 0) {
		r.doubted = true
		return
	}
	r.ours, r.baselines, r.ratios = append(r.ours, ours), append(r.baselines, baseline), append(r.ratios, ratio)
	r.doubted = r.doubted || !trusted
}

func (r *row) outcome() string {
	if len(r.ratios) == 0 {
		return "not measured"
	}
	outcome := "missed"
	if ratio := median(r.ratios); ratio == r.target || ratio > r.target == r.atLeast {
		outcome = "met"
	}
	if r.doubted {
		return "inconclusive (" + outcome + ")"
	}
	return outcome
}

func writeTable(w io.Writer, rows []*row) {
	fmt.Fprintln(w, "| Measure | simulate | Baseline | Ratio (range in rounds) | Target | Outcome |")
	fmt.Fprintln(w, "|---|---|---|---|---|---|")
	for _, r := range rows {
		var ours, baseline, ratio string
		target := "at most " + digits(r.target)
		if r.atLeast {
			target = "at least " + digits(r.target)
		}
		if len(r.ratios) > 0 {
			ours = digits(median(r.ours)) + r.unit
		}
		if r.against != "" {
			target += "x"
			if len(r.ratios) > 0 {
				baseline = r.against + ": " + digits(median(r.baselines)) + r.unit
				ratio = digits(median(r.ratios)) + "x"
			}
			if len(r.ratios) > 1 {
				ratio += fmt.Sprintf(" (%s to %s in %d)", digits(slices.Min(r.ratios)), digits(slices.Max(r.ratios)), len(r.ratios))
			}
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s |\n", r.measure, ours, baseline, ratio, target, r.outcome())
	}
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// digits writes three significant digits, or a whole number.
func digits(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

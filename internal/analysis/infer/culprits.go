package infer

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
)

// Culprits sums up the findings that say the same, most frequent first. The timestep is the client's.
func Culprits(findings []Finding, timestep float64) (culprits []report.Culprit) {
	type kind struct {
		cause          cause.Kind
		field, message string
	}
	groups := map[kind][]*Finding{}
	for i := range findings {
		if f := &findings[i]; f.Message != "" {
			key := kind{f.Cause, f.Field, f.Message}
			groups[key] = append(groups[key], f)
		}
	}
	for key, group := range groups {
		message := key.message
		switch key.cause {
		case cause.Timestep:
			message += " " + typical(group, func(dt float64) float64 { return dt * 1000 }) + " ms, not " + figure.Millis(timestep*1000)
		case cause.ServerSide:
			if group[0].Amount != 0 { // a string or a null is off by no amount
				message += " " + typical(group, math.Abs) + " " + direction(group) + " than the shared step gives"
			}
			message += period(group, timestep)
		case cause.DroppedInput, cause.RepeatedInput:
			message += period(group, timestep)
		}
		culprits = append(culprits, report.Culprit{Cause: string(key.cause), Count: int64(len(group)), Field: key.field, Message: message})
	}
	slices.SortFunc(culprits, func(a, b report.Culprit) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Message, b.Message))
	})
	return culprits
}

// typical is the median amount if most are near it, and otherwise the range of the middle eight tenths.
func typical(group []*Finding, scale func(float64) float64) string {
	var amounts []float64
	for _, f := range group {
		amounts = append(amounts, scale(f.Amount))
	}
	slices.Sort(amounts)
	last := len(amounts) - 1
	if median := amounts[last/2]; amounts[last-last/4]-amounts[last/4] <= median/50 {
		return figure.Number(median)
	}
	return figure.Number(amounts[last/10]) + " to " + figure.Number(amounts[last-last/10])
}

func direction(group []*Finding) string {
	more := 0
	for _, f := range group {
		if f.Amount > 0 {
			more++
		}
	}
	switch {
	case more*10 >= len(group)*9:
		return "more"
	case more*10 <= len(group):
		return "less"
	}
	return "more or less"
}

// shortestPeriod, in seconds, is well above the time between snapshots, of which every gap is a multiple.
const shortestPeriod = 0.25

// period says how often a finding returns to one bot, if it does so regularly. Some
// are not examined and some do no harm, so a gap may be several periods long.
func period(group []*Finding, timestep float64) string {
	steps := map[int][]int64{}
	for _, f := range group {
		steps[f.Bot] = append(steps[f.Bot], f.Step)
	}
	var gaps []float64
	for _, bot := range slices.Sorted(maps.Keys(steps)) {
		slices.Sort(steps[bot])
		for i, step := range steps[bot][1:] {
			gaps = append(gaps, float64(step-steps[bot][i])*timestep)
		}
	}
	if slices.Sort(gaps); len(gaps) < 3 || gaps[len(gaps)/10] < shortestPeriod {
		return ""
	}
	shortest := gaps[len(gaps)/10]
	single, _ := slices.BinarySearch(gaps, shortest*1.25)
	usual, regular := gaps[single/2], 0
	for _, gap := range gaps {
		if math.Abs(gap/usual-math.Round(gap/usual)) < 0.15 {
			regular++
		}
	}
	if regular*10 < len(gaps)*9 {
		return ""
	}
	digits := math.Pow(10, 1-math.Floor(math.Log10(usual)))
	return ", about every " + figure.Number(math.Round(usual*digits)/digits) + " s"
}

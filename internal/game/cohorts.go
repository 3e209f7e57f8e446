package game

import (
	"cmp"
	"slices"

	"simulate.example/simulate/scenarios"
)

func (g *Game) formCohorts() {
	s := g.Scenario
	declared := slices.Concat(s.Cohorts, []scenarios.Cohort{{Name: "default", Play: s.Play}})
	sizes, shrunk := apportion(s.Cohorts, s.Bots)
	if shrunk {
		g.note("The cohorts ask for more than the run's %d bots, so each is shrunk in proportion.", s.Bots)
	}
	s.Cohorts = nil
	for i, c := range declared {
		isDefault := i == len(declared)-1
		if sizes[i] == 0 {
			if !isDefault {
				g.note("Cohort %q is skipped: none of the %d bots falls to it.", c.Name, s.Bots)
			}
			continue
		}
		if !isDefault {
			s.Cohorts = append(s.Cohorts, c)
		}
		c.Predict = c.Predict && g.Predicts
		g.Cohorts = append(g.Cohorts, Cohort{Name: c.Name, Bots: sizes[i], Play: c.Play, Tuning: g.tuning(c.Prediction)})
	}
	g.cohortOf = interleave(g.Cohorts, s.Bots)
}

// apportion returns each cohort's size and then the number of bots in none.
// Bots left over by rounding down go to the largest remainders.
func apportion(cohorts []scenarios.Cohort, bots int) (sizes []int, shrunk bool) {
	var quotas []float64
	var asked float64
	for _, c := range cohorts {
		quota := cmp.Or(float64(c.Share*float64(bots)), float64(c.Count))
		quotas = append(quotas, quota)
		asked += quota
	}
	shrunk = asked > float64(bots)+1e-6
	quotas = append(quotas, max(float64(bots)-asked, 0))
	left := bots
	sizes = make([]int, len(quotas))
	for i := range quotas {
		if shrunk {
			quotas[i] = quotas[i] * float64(bots) / asked
		}
		sizes[i] = int(quotas[i])
		quotas[i] -= float64(sizes[i])
		left -= sizes[i]
	}
	for ; left > 0; left-- {
		i := slices.Index(quotas, slices.Max(quotas))
		sizes[i]++
		quotas[i] = -1
	}
	return sizes, shrunk
}

// interleave gives each bot in turn to the cohort that is furthest behind its
// share, so that any run of consecutive bots, such as a shard, is a fair sample.
func interleave(cohorts []Cohort, bots int) []uint16 {
	cohortOf := make([]uint16, bots)
	owed := make([]int, len(cohorts))
	for bot := range cohortOf {
		for i, c := range cohorts {
			owed[i] += c.Bots
		}
		next := slices.Index(owed, slices.Max(owed))
		owed[next] -= bots
		cohortOf[bot] = uint16(next)
	}
	return cohortOf
}

package nearest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFindAgreesWithSortingEveryPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// Few distinct coordinates make ties common.
	place := func(spread int) [3]float64 {
		return [3]float64{float64(random.IntN(spread)), float64(random.IntN(2)), float64(random.IntN(spread))}
	}
	byRank := func(a, b Hit) int { return cmp.Or(cmp.Compare(a.Squared, b.Squared), a.Index-b.Index) }
	var tree Tree
	for range 300 {
		spread, k := 1+random.IntN(50), 1+random.IntN(40)
		at := place(spread)
		var want []Hit
		tree.Points = tree.Points[:0]
		for i := range random.IntN(300) {
			p := place(spread)
			dx, dy, dz := p[0]-at[0], p[1]-at[1], p[2]-at[2]
			tree.Points, want = append(tree.Points, Point{p, i}), append(want, Hit{dx*dx + dy*dy + dz*dz, i})
		}
		slices.SortFunc(want, byRank)
		tree.Build()
		got, _ := tree.Find(at, k, float64(random.IntN(200)))
		if slices.SortFunc(got, byRank); !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("the %d nearest of %d: got %v", k, len(want), got)
		}
	}
}

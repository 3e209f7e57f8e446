package fewest_test

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/base/fewest"
)

func TestEveryNeededSubsetIsFound(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	for mask := range 1 << len(all) {
		needed := slices.DeleteFunc(slices.Clone(all), func(n int) bool { return mask&(1<<n) == 0 })
		got := fewest.Of(all, func(some []int) bool {
			return !slices.ContainsFunc(needed, func(n int) bool { return !slices.Contains(some, n) })
		})
		if !slices.Equal(got, needed) {
			t.Fatalf("got %v, want %v", got, needed)
		}
	}
}

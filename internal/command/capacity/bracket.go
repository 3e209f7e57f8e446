package capacity

// precision is the share of the capacity to which the bracket is narrowed.
const precision = 0.03

// bracket finds the largest count that holds, on a machine whose trials are noisy.
// It doubles, then bisects, and believes neither end until two trials agree on it.
type bracket struct {
	least, most, first int
	// held and failed count the trials at each count.
	held, failed map[int]int
}

func newBracket(least, most, first int) *bracket {
	return &bracket{least, most, min(max(first, least), most), map[int]int{}, map[int]int{}}
}

func (b *bracket) record(count int, held bool) {
	if held {
		b.held[count]++
	} else {
		b.failed[count]++
	}
}

// ends returns the fewest that fail and the most below it that hold, by majority. 0 is none.
func (b *bracket) ends() (low, high int) {
	for count, failures := range b.failed {
		if failures >= b.held[count] && (high == 0 || count < high) {
			high = count
		}
	}
	for count, holds := range b.held {
		if holds > b.failed[count] && count > low && (high == 0 || count < high) {
			low = count
		}
	}
	return low, high
}

// next returns the count to try, or 0 when the search is over.
func (b *bracket) next() int {
	low, high := b.ends()
	switch {
	case low == 0 && high == 0:
		return b.first
	case high != 0 && b.held[high] == b.failed[high]:
		return high
	case high == 0 && low < b.most:
		return min(2*low, b.most)
	case low == 0 && high > b.least:
		return max(high/2, b.least)
	case low != 0 && high-low > max(1, int(precision*float64(low))):
		return (low + high) / 2
	case high != 0 && b.failed[high] < 2:
		return high
	case low != 0 && b.held[low] < 2:
		return low
	}
	return 0
}

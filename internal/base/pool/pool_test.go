package pool

import "testing"

func TestLogsThatSharePagesKeepTheirOwnEntries(t *testing.T) {
	var pages Pages[int64]
	logs := []Log[int64]{{Pages: &pages}, {Pages: &pages}}
	for position := range int64(20 * pageSize) {
		for i := range logs {
			log, oldest := &logs[i], max(0, position-int64(300*i))
			log.Append(position * int64(i+1))
			log.Forget(oldest)
			if got := *log.At(oldest); got != oldest*int64(i+1) || len(log.pages) > 3 {
				t.Fatalf("log %d has %d at %d, on %d pages", i, got, oldest, len(log.pages))
			}
		}
	}
}

func TestAWarmPoolAllocatesNothing(t *testing.T) {
	var p Pool[[]float64]
	values := []float64{1, 2, 3}
	if allocations := testing.AllocsPerRun(100, func() {
		a, b := p.Get(), p.Get()
		*a, *b = p.Copy(*a, values), p.Copy(*b, values[1:])
		if (*a)[0] != 1 || (*b)[0] != 2 {
			t.Fatal(*a, *b)
		}
		p.Put(b)
		p.Put(a)
	}); allocations != 0 {
		t.Error(allocations)
	}
}

package pool

import "sync"

const pageSize = 256

// Pages is the memory that any number of logs share, so that all of them
// together take what they need now, and not each what it once needed.
type Pages[T any] struct{ spare sync.Pool }

// Log is a sequence that grows at its end and is forgotten from its start.
type Log[T any] struct {
	Pages *Pages[T]
	pages []*[pageSize]T
	last  *[pageSize]T
	// start is the position of the first page's first entry.
	start, end int64
}

// End is the position of the next entry.
func (l *Log[T]) End() int64 { return l.end }

// At returns an entry that has not been forgotten.
func (l *Log[T]) At(position int64) *T {
	index := uint64(position - l.start)
	return &l.pages[index/pageSize][index%pageSize]
}

// Append adds an entry.
func (l *Log[T]) Append(entry T) {
	at := uint64(l.end) % pageSize
	if at == 0 {
		l.grow()
	}
	l.last[at] = entry
	l.end++
}

func (l *Log[T]) grow() {
	page, ok := l.Pages.spare.Get().(*[pageSize]T)
	if !ok {
		page = new([pageSize]T)
	}
	l.pages, l.last = append(l.pages, page), page
}

// Forget lets go of the whole pages before a position.
func (l *Log[T]) Forget(position int64) {
	stale := 0
	for ; l.start+pageSize <= position; l.start, stale = l.start+pageSize, stale+1 {
		l.Pages.spare.Put(l.pages[stale])
	}
	if stale > 0 {
		kept := copy(l.pages, l.pages[stale:])
		clear(l.pages[kept:])
		l.pages = l.pages[:kept]
	}
}

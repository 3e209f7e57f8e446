// Package pool recycles the small objects that come and go as bodies enter and
// leave a view. It also keeps one owner's objects side by side in memory: a bot
// walks all of them in every step, and spends most of that time on cache misses.
package pool

import "unsafe"

// chunk is how many objects are allocated together.
const chunk = 8

const cacheLine = 64

// Pool hands out objects of one type. The zero value is ready.
type Pool[T any] struct {
	free   []*T
	unused []T
	floats []float64
	// blocks is all that the pool has allocated, for Warm.
	blocks [][]byte
	// warmth keeps the compiler from dropping Warm's reads.
	warmth byte
}

// Warm brings the pool's memory into the processor's cache. Its reads do not
// depend on each other, so their misses overlap, where those of the real work
// would come one after another.
func (p *Pool[T]) Warm() {
	var sum byte
	for _, block := range p.blocks {
		for i := 0; i < len(block); i += cacheLine {
			sum += block[i]
		}
	}
	p.warmth = sum
}

func bytesOf[T any](block []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&block[0])), len(block)*int(unsafe.Sizeof(block[0])))
}

// Get returns a new object, or one as it was when it was put back.
func (p *Pool[T]) Get() (object *T) {
	if last := len(p.free) - 1; last >= 0 {
		object, p.free = p.free[last], p.free[:last]
		return object
	}
	if len(p.unused) == 0 {
		p.unused = make([]T, chunk)
		p.blocks = append(p.blocks, bytesOf(p.unused))
	}
	object, p.unused = &p.unused[0], p.unused[1:]
	return object
}

// Put takes an object back.
func (p *Pool[T]) Put(object *T) { p.free = append(p.free, object) }

// Floats returns n numbers of any value, in an object's old ones if they fit.
func (p *Pool[T]) Floats(old []float64, n int) (floats []float64) {
	if cap(old) >= n {
		return old[:n]
	}
	if len(p.floats) < n {
		p.floats = make([]float64, chunk*n)
		p.blocks = append(p.blocks, bytesOf(p.floats))
	}
	floats, p.floats = p.floats[:n:n], p.floats[n:]
	return floats
}

// Copy is Floats, filled from values.
func (p *Pool[T]) Copy(old, values []float64) []float64 {
	floats := p.Floats(old, len(values))
	copy(floats, values)
	return floats
}

// Package pool recycles the small objects that come and go as bodies enter and
// leave a view. It also keeps one owner's objects side by side in memory: a bot
// walks all of them in every step, and spends most of that time on cache misses.
package pool

// chunk is how many objects are allocated together.
const chunk = 8

// Pool hands out objects of one type. The zero value is ready.
type Pool[T any] struct {
	free   []*T
	unused []T
	floats []float64
}

// Get returns a new object, or one as it was when it was put back.
func (p *Pool[T]) Get() (object *T) {
	if last := len(p.free) - 1; last >= 0 {
		object, p.free = p.free[last], p.free[:last]
		return object
	}
	if len(p.unused) == 0 {
		p.unused = make([]T, chunk)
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

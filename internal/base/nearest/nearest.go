// Package nearest finds the k points closest to a position. It is rebuilt for
// every snapshot, so it allocates nothing once warm.
package nearest

import "math"

// Point is a position and the caller's number for it.
type Point struct {
	At    [3]float64
	Index int
}

// Hit is a point and its squared distance from the query.
type Hit struct {
	Squared float64
	Index   int
}

// Tree is a k-d tree laid out in one slice: each range splits at its middle.
type Tree struct {
	// Points is filled by the caller and reordered by Build.
	Points []Point

	axes []uint8 // by the index of a range's middle
	hits []Hit
}

const leafSize = 12

// Build indexes Points.
func (t *Tree) Build() {
	t.axes = append(t.axes[:0], make([]uint8, len(t.Points))...)
	t.split(0, len(t.Points))
}

func (t *Tree) split(low, high int) {
	if high-low <= leafSize {
		return
	}
	points, middle := t.Points[low:high], (low+high)/2
	axis := widestAxis(points)
	t.hits = t.hits[:0]
	for i, p := range points {
		t.hits = append(t.hits, Hit{p.At[axis], i})
	}
	Select(t.hits, middle-low)
	// Reorder through the spare room behind the points.
	count := len(t.Points)
	t.Points = append(t.Points, points...)
	for i, hit := range t.hits {
		t.Points[low+i] = t.Points[count+hit.Index]
	}
	t.Points, t.axes[middle] = t.Points[:count], uint8(axis)
	t.split(low, middle)
	t.split(middle+1, high)
}

func widestAxis(points []Point) (widest int) {
	var width float64
	for axis := range 3 {
		least, greatest := points[0].At[axis], points[0].At[axis]
		for i := range points {
			if at := points[i].At[axis]; at < least {
				least = at
			} else if at > greatest {
				greatest = at
			}
		}
		if greatest-least > width {
			widest, width = axis, greatest-least
		}
	}
	return widest
}

// Find returns the k nearest points in no order, valid until the next call, and
// the squared distance of the farthest. Passing that back as guess makes the
// next search near the same place cheap; it never changes the answer.
func (t *Tree) Find(at [3]float64, k int, guess float64) (hits []Hit, reach float64) {
	for _, limit := range [...]float64{guess * 1.15, guess * 4, math.Inf(1)} {
		t.hits = t.hits[:0]
		t.gather(0, len(t.Points), &at, limit)
		if len(t.hits) >= k {
			Select(t.hits, k-1)
			return t.hits[:k], t.hits[k-1].Squared
		}
	}
	return t.hits, math.Inf(1)
}

func (t *Tree) gather(low, high int, at *[3]float64, limit float64) {
	for high-low > leafSize {
		middle := (low + high) / 2
		t.consider(t.Points[middle:middle+1], at, limit)
		gap := at[t.axes[middle]] - t.Points[middle].At[t.axes[middle]]
		switch {
		case gap*gap <= limit:
			t.gather(low, middle, at, limit)
			low = middle + 1
		case gap < 0:
			high = middle
		default:
			low = middle + 1
		}
	}
	t.consider(t.Points[low:high], at, limit)
}

func (t *Tree) consider(points []Point, at *[3]float64, limit float64) {
	for i := range points {
		p := &points[i]
		dx, dy, dz := p.At[0]-at[0], p.At[1]-at[1], p.At[2]-at[2]
		if squared := float64(dx*dx) + float64(dy*dy) + float64(dz*dz); squared <= limit {
			t.hits = append(t.hits, Hit{squared, p.Index})
		}
	}
}

func (h Hit) before(other Hit) bool {
	return h.Squared < other.Squared || h.Squared == other.Squared && h.Index < other.Index
}

// Select moves the hit of rank k to index k, with the nearer ones before it.
// Ties go to the lower index.
func Select(hits []Hit, k int) {
	for low, high := 0, len(hits)-1; low < high; {
		pivot, i, j := hits[k], low, high
		for i <= j {
			for hits[i].before(pivot) {
				i++
			}
			for pivot.before(hits[j]) {
				j--
			}
			if i <= j {
				hits[i], hits[j] = hits[j], hits[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
}

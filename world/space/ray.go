package space

import (
	"math"

	"simulate.example/simulate/world"
)

// Hit is where a ray met a body.
type Hit[T comparable] struct {
	Body T
	// Normal has length 1 and points out of the body.
	Position, Normal world.Vec3
	Distance         float64
}

// Raycast returns the first body on a ray, no further than maxDistance, which
// may be infinite. The direction may have any length but 0, which hits nothing.
// A ray that starts inside a body hits it at distance 0, with a normal that faces
// back along the ray. The report counts the query under site.
func (x *Index[T]) Raycast(site string, origin, direction world.Vec3, maxDistance float64, filter Filter[T]) (hit Hit[T], found bool) {
	r := ray{axesOf(origin), axesOf(direction)}
	best := impact{index: -1, distance: maxDistance}
	if length := math.Sqrt(r.direction.dot(r.direction)); length > 0 {
		r.direction = r.direction.over(length)
		x.march(r, &filter, &best)
	}
	if best.index < 0 {
		x.queries.KeepAt(site, 0, origin)
		return hit, false
	}
	x.queries.KeepAt(site, 1, origin)
	return Hit[T]{x.bodies[best.index], r.at(best.distance).vec3(), best.normal.vec3(), best.distance}, true
}

type ray struct{ origin, direction axes }

type impact struct {
	index    int32
	distance float64
	normal   axes
}

// march searches the ray a stretch at a time, and stops at the first that holds a
// hit. Once that has cost about as much as testing every shape, it does that.
func (x *Index[T]) march(r ray, filter *Filter[T], best *impact) {
	half := x.grid.cellSize
	for stretch := range len(x.shapes) / fewShapes {
		middle := float64(float64(2*stretch+1) * half)
		region := shape{center: r.at(middle)}
		for axis := range 3 {
			region.half[axis] = math.Abs(r.direction[axis] * half)
		}
		x.strike(r, x.grid.near(x.shapes, &region), filter, best)
		if best.distance <= middle+half {
			return
		}
	}
	x.strike(r, x.grid.every(len(x.shapes)), filter, best)
}

func (x *Index[T]) strike(r ray, candidates []int32, filter *Filter[T], best *impact) {
	for _, i := range candidates {
		distance, normal, met := r.meet(&x.shapes[i])
		if !met || !(distance <= best.distance) || !x.passes(i, filter) {
			continue
		}
		if distance < best.distance || best.index < 0 || x.breakTie(i, best.index) < 0 {
			*best = impact{i, distance, normal}
		}
	}
}

func (r ray) at(distance float64) (point axes) {
	for axis := range 3 {
		point[axis] = r.origin[axis] + float64(r.direction[axis]*distance)
	}
	return point
}

func (r ray) meet(s *shape) (distance float64, normal axes, met bool) {
	if s.touches(&shape{center: r.origin}) {
		return 0, axes{}.minus(r.direction), true
	}
	switch {
	case s.radius > 0 && s.half != axes{}:
		return r.meetRounded(s)
	case s.radius > 0:
		return r.meetSphere(s)
	}
	return r.meetBox(s)
}

func (r ray) meetSphere(s *shape) (distance float64, normal axes, met bool) {
	closest := s.center.minus(r.origin).dot(r.direction)
	miss := r.at(closest).minus(s.center)
	depth := float64(s.radius*s.radius) - miss.dot(miss)
	if !(closest >= 0 && depth >= 0) {
		return 0, normal, false
	}
	distance = max(closest-math.Sqrt(depth), 0)
	return distance, r.at(distance).minus(s.center).over(s.radius), true
}

// meetBox cuts the ray down to the part between each pair of faces.
func (r ray) meetBox(s *shape) (distance float64, normal axes, met bool) {
	leaves := math.Inf(1)
	for axis := range 3 {
		offset, speed := s.center[axis]-r.origin[axis], r.direction[axis]
		if speed == 0 {
			if !(math.Abs(offset) <= s.half[axis]) {
				return 0, normal, false
			}
			continue
		}
		half := math.Copysign(s.half[axis], speed)
		if enters := (offset - half) / speed; enters > distance {
			distance, normal = enters, axes{}
			normal[axis] = math.Copysign(1, -speed)
		}
		leaves = min(leaves, (offset+half)/speed)
	}
	return distance, normal, distance <= leaves
}

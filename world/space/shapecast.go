package space

import (
	"cmp"
	"math"
	"slices"

	"simulate.example/simulate/world"
)

// Solid is what a shapecast moves: a box that reaches Half along each axis, padded
// by Radius. Half alone is a box, Radius alone a sphere, and Half.Y with Radius an upright capsule.
type Solid struct {
	Half   world.Vec3
	Radius float64
}

// Contact is where a moving solid first touched a body.
type Contact[T comparable] struct {
	Body T
	// Point is on the body. Normal has length 1 and points out of it.
	Point, Normal world.Vec3
	// Fraction is the part of the motion done by then, from 0 to 1.
	Fraction float64
}

// Shapecast moves a solid from origin by motion, and returns the bodies that it
// touches, first touched first, up to the cap. A body that it touches at the start
// has fraction 0 and a normal that faces back along the motion, or is zero if there is
// none. The report counts the query, and what the cap dropped, under site. The slice
// is valid until the next shapecast.
func (x *Index[T]) Shapecast(site string, solid Solid, origin, motion world.Vec3, filter Filter[T]) []Contact[T] {
	r, half := ray{axesOf(origin), axesOf(motion)}, axesOf(solid.Half)
	swept := shape{center: r.at(0.5), radius: solid.Radius}
	for axis := range 3 {
		swept.half[axis] = half[axis] + float64(math.Abs(r.direction[axis])*0.5)
	}
	length := math.Sqrt(r.direction.dot(r.direction))
	if length > 0 {
		r.direction = r.direction.over(length)
	}

	x.impacts = x.impacts[:0]
	for _, i := range x.grid.near(x.shapes, &swept) {
		// The solid touches a body where its centre meets the body grown by the solid.
		grown := x.shapes[i]
		grown.radius += solid.Radius
		for axis := range 3 {
			grown.half[axis] += half[axis]
		}
		if distance, normal, met := r.meet(&grown); met && distance <= length && x.passes(i, &filter) {
			x.impacts = append(x.impacts, impact{i, distance, normal})
		}
	}
	slices.SortFunc(x.impacts, func(a, b impact) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), x.breakTie(a.index, b.index))
	})

	x.contacts = x.contacts[:0]
	for _, hit := range x.impacts[:x.queries.KeepAt(site, len(x.impacts), origin)] {
		contact := Contact[T]{Body: x.bodies[hit.index], Normal: hit.normal.vec3()}
		contact.Point = x.shapes[hit.index].nearest(r.at(hit.distance), half).vec3()
		if length > 0 {
			contact.Fraction = hit.distance / length
		}
		x.contacts = append(x.contacts, contact)
	}
	return x.contacts
}

// nearest returns a point of the shape that is nearest to a box.
func (s *shape) nearest(center, half axes) (point axes) {
	var gap axes
	for axis := range 3 {
		point[axis] = clamp(center[axis], s.center[axis], s.half[axis])
		gap[axis] = clamp(point[axis], center[axis], half[axis]) - point[axis]
	}
	length := math.Sqrt(gap.dot(gap))
	if length == 0 {
		return point
	}
	return ray{point, gap.over(length)}.at(min(length, s.radius))
}

func clamp(value, middle, reach float64) float64 {
	return min(max(value, middle-reach), middle+reach)
}

// meetRounded tries each face, edge and corner of a padded box. Seen along the
// axes that it spans, each of them is a sphere.
func (r ray) meetRounded(s *shape) (distance float64, normal axes, met bool) {
	for part := range 27 {
		sides := axes{float64(part%3 - 1), float64(part/3%3 - 1), float64(part/9 - 1)}
		var seen ray
		ball := shape{radius: s.radius}
		for axis, side := range sides {
			if side != 0 {
				seen.origin[axis], seen.direction[axis] = r.origin[axis], r.direction[axis]
				ball.center[axis] = s.center[axis] + float64(side*s.half[axis])
			}
		}
		speed := math.Sqrt(seen.direction.dot(seen.direction))
		// A ray that starts beyond the end of an edge or face, and in line with it, meets another part first.
		if speed == 0 || ball.touches(&shape{center: seen.origin}) {
			continue
		}
		seen.direction = seen.direction.over(speed)
		along, outward, hit := seen.meetSphere(&ball)
		along /= speed
		for axis, at := range r.at(along) {
			hit = hit && (sides[axis] != 0 || math.Abs(at-s.center[axis]) <= s.half[axis])
		}
		if hit && (!met || along < distance) {
			distance, normal, met = along, outward, true
		}
	}
	return distance, normal, met
}

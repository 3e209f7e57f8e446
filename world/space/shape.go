package space

import (
	"math"

	"simulate.example/simulate/world"
)

// Products are wrapped in float64 so that no processor fuses them with a sum.

// axes is a vector that can be looped over.
type axes [3]float64

func axesOf(v world.Vec3) axes { return axes{v.X, v.Y, v.Z} }

func (a axes) vec3() world.Vec3    { return world.Vec3{X: a[0], Y: a[1], Z: a[2]} }
func (a axes) minus(b axes) axes   { return axes{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a axes) over(d float64) axes { return axes{a[0] / d, a[1] / d, a[2] / d} }

func (a axes) dot(b axes) float64 {
	return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2])
}

// shape is a box, or a sphere: a box of no size with a radius around it.
type shape struct {
	center, half axes
	radius       float64
	group        uint32 // one bit
}

// touches holds the gap between two boxes against their radii, which is exact
// for any pair of spheres and boxes. A shape with NaN in it touches nothing.
func (s *shape) touches(other *shape) bool {
	radius, squares := s.radius+other.radius, 0.0
	for axis := range 3 {
		gap := math.Abs(s.center[axis]-other.center[axis]) - (s.half[axis] + other.half[axis])
		if !(gap <= radius) {
			return false
		}
		if gap > 0 {
			squares += float64(gap * gap)
		}
	}
	return squares <= float64(radius*radius)
}

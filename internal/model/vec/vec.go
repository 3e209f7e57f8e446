// Package vec is arithmetic on [world.Vec3] that gives the same bits on every
// processor: the conversions keep products from being fused with sums.
package vec

import "simulate.example/simulate/world"

// Add returns a + b.
func Add(a, b world.Vec3) world.Vec3 { return world.Vec3{X: a.X + b.X, Y: a.Y + b.Y, Z: a.Z + b.Z} }

// Subtract returns a - b.
func Subtract(a, b world.Vec3) world.Vec3 {
	return world.Vec3{X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z}
}

// Scale multiplies a vector by a number.
func Scale(v world.Vec3, by float64) world.Vec3 {
	return world.Vec3{X: float64(v.X * by), Y: float64(v.Y * by), Z: float64(v.Z * by)}
}

// Dot is the scalar product.
func Dot(a, b world.Vec3) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

// Cross is the vector product.
func Cross(a, b world.Vec3) world.Vec3 {
	return world.Vec3{
		X: float64(a.Y*b.Z) - float64(a.Z*b.Y),
		Y: float64(a.Z*b.X) - float64(a.X*b.Z),
		Z: float64(a.X*b.Y) - float64(a.Y*b.X),
	}
}

package vec

import "simulate.example/simulate/world"

// Rotation is a unit quaternion.
type Rotation struct {
	Axis world.Vec3
	W    float64
}

// RotationOf takes a quaternion left at zero for no rotation.
func RotationOf(p world.Pose) Rotation {
	q := Rotation{world.Vec3{X: p.QX, Y: p.QY, Z: p.QZ}, p.QW}
	if q == (Rotation{}) {
		q.W = 1
	}
	return q
}

// Apply turns a vector.
func (q Rotation) Apply(v world.Vec3) world.Vec3 {
	t := Scale(Cross(q.Axis, v), 2)
	return Add(Add(v, Scale(t, q.W)), Cross(q.Axis, t))
}

// Times is the rotation p and then q.
func (q Rotation) Times(p Rotation) Rotation {
	dot := Dot(q.Axis, p.Axis)
	return Rotation{Add(Add(Scale(p.Axis, q.W), Scale(q.Axis, p.W)), Cross(q.Axis, p.Axis)), float64(q.W*p.W) - dot}
}

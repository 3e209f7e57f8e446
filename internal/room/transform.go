package room

import "simulate.example/simulate/world"

// Products are wrapped in float64 so that no processor fuses them with a sum.

// rotation is a unit quaternion.
type rotation struct {
	axis world.Vec3
	w    float64
}

// rotationOf takes a quaternion left at zero for no rotation.
func rotationOf(p world.Pose) rotation {
	q := rotation{world.Vec3{X: p.QX, Y: p.QY, Z: p.QZ}, p.QW}
	if q == (rotation{}) {
		q.w = 1
	}
	return q
}

// compose places a local pose in its parent's frame, moving rigidly with it.
func compose(parent, local world.Pose) world.Pose {
	turn, spin := rotationOf(parent), world.Vec3{X: parent.WX, Y: parent.WY, Z: parent.WZ}
	arm := turn.apply(local.Position())
	pose := poseOf(add(parent.Position(), arm), turn.times(rotationOf(local)))
	swing := cross(spin, arm)
	pose.VX, pose.VY, pose.VZ = parent.VX+swing.X, parent.VY+swing.Y, parent.VZ+swing.Z
	pose.WX, pose.WY, pose.WZ = spin.X, spin.Y, spin.Z
	return pose
}

// relative is the local pose that compose turns back into pose.
func relative(parent, pose world.Pose) world.Pose {
	undo := rotationOf(parent)
	undo.axis = scale(undo.axis, -1)
	return poseOf(undo.apply(add(pose.Position(), scale(parent.Position(), -1))), undo.times(rotationOf(pose)))
}

func poseOf(at world.Vec3, q rotation) world.Pose {
	return world.Pose{X: at.X, Y: at.Y, Z: at.Z, QX: q.axis.X, QY: q.axis.Y, QZ: q.axis.Z, QW: q.w}
}

func (q rotation) apply(v world.Vec3) world.Vec3 {
	t := scale(cross(q.axis, v), 2)
	return add(add(v, scale(t, q.w)), cross(q.axis, t))
}

func (q rotation) times(p rotation) rotation {
	dot := float64(q.axis.X*p.axis.X) + float64(q.axis.Y*p.axis.Y) + float64(q.axis.Z*p.axis.Z)
	return rotation{add(add(scale(p.axis, q.w), scale(q.axis, p.w)), cross(q.axis, p.axis)), float64(q.w*p.w) - dot}
}

func add(a, b world.Vec3) world.Vec3 { return world.Vec3{X: a.X + b.X, Y: a.Y + b.Y, Z: a.Z + b.Z} }

func scale(v world.Vec3, by float64) world.Vec3 {
	return world.Vec3{X: float64(v.X * by), Y: float64(v.Y * by), Z: float64(v.Z * by)}
}

func cross(a, b world.Vec3) world.Vec3 {
	return world.Vec3{
		X: float64(a.Y*b.Z) - float64(a.Z*b.Y),
		Y: float64(a.Z*b.X) - float64(a.X*b.Z),
		Z: float64(a.X*b.Y) - float64(a.Y*b.X),
	}
}

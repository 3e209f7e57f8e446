package room

import (
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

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
	pose := poseOf(vec.Add(parent.Position(), arm), turn.times(rotationOf(local)))
	swing := vec.Cross(spin, arm)
	pose.VX, pose.VY, pose.VZ = parent.VX+swing.X, parent.VY+swing.Y, parent.VZ+swing.Z
	pose.WX, pose.WY, pose.WZ = spin.X, spin.Y, spin.Z
	return pose
}

// relative is the local pose that compose turns back into pose.
func relative(parent, pose world.Pose) world.Pose {
	undo := rotationOf(parent)
	undo.axis = vec.Scale(undo.axis, -1)
	return poseOf(undo.apply(vec.Add(pose.Position(), vec.Scale(parent.Position(), -1))), undo.times(rotationOf(pose)))
}

func poseOf(at world.Vec3, q rotation) world.Pose {
	return world.Pose{X: at.X, Y: at.Y, Z: at.Z, QX: q.axis.X, QY: q.axis.Y, QZ: q.axis.Z, QW: q.w}
}

func (q rotation) apply(v world.Vec3) world.Vec3 {
	t := vec.Scale(vec.Cross(q.axis, v), 2)
	return vec.Add(vec.Add(v, vec.Scale(t, q.w)), vec.Cross(q.axis, t))
}

func (q rotation) times(p rotation) rotation {
	dot := vec.Dot(q.axis, p.axis)
	return rotation{vec.Add(vec.Add(vec.Scale(p.axis, q.w), vec.Scale(q.axis, p.w)), vec.Cross(q.axis, p.axis)), float64(q.w*p.w) - dot}
}

package room

import (
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// compose places a local pose in its parent's frame, moving rigidly with it.
func compose(parent, local world.Pose) world.Pose {
	turn, spin := vec.RotationOf(parent), world.Vec3{X: parent.WX, Y: parent.WY, Z: parent.WZ}
	arm := turn.Apply(local.Position())
	pose := poseOf(vec.Add(parent.Position(), arm), turn.Times(vec.RotationOf(local)))
	swing := vec.Cross(spin, arm)
	pose.VX, pose.VY, pose.VZ = parent.VX+swing.X, parent.VY+swing.Y, parent.VZ+swing.Z
	pose.WX, pose.WY, pose.WZ = spin.X, spin.Y, spin.Z
	return pose
}

// relative is the local pose that compose turns back into pose.
func relative(parent, pose world.Pose) world.Pose {
	undo := vec.RotationOf(parent)
	undo.Axis = vec.Scale(undo.Axis, -1)
	return poseOf(undo.Apply(vec.Add(pose.Position(), vec.Scale(parent.Position(), -1))), undo.Times(vec.RotationOf(pose)))
}

func poseOf(at world.Vec3, q vec.Rotation) world.Pose {
	return world.Pose{X: at.X, Y: at.Y, Z: at.Z, QX: q.Axis.X, QY: q.Axis.Y, QZ: q.Axis.Z, QW: q.W}
}

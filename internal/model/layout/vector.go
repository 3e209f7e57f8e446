package layout

import (
	"math"

	"simulate.example/simulate/world"
)

// Vector is all that a rebase restores of one body, unrounded: the 13 pose
// channels, then the collection's state fields.
type Vector []float64

// Indexes of the pose channels in a Vector.
const (
	X = iota
	Y
	Z
	QX
	QY
	QZ
	QW
	VX
	VY
	VZ
	WX
	WY
	WZ
	PoseChannels
)

// ChannelNames are the pose channels in Vector order.
var ChannelNames = [PoseChannels]string{"x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"}

// Pose returns the pose channels.
func (v Vector) Pose() (pose world.Pose) {
	v.CopyPose(&pose)
	return pose
}

// CopyPose is Pose without a second copy.
func (v Vector) CopyPose(p *world.Pose) {
	_ = v[WZ]
	p.X, p.Y, p.Z = v[X], v[Y], v[Z]
	p.QX, p.QY, p.QZ, p.QW = v[QX], v[QY], v[QZ], v[QW]
	p.VX, p.VY, p.VZ = v[VX], v[VY], v[VZ]
	p.WX, p.WY, p.WZ = v[WX], v[WY], v[WZ]
}

// SetPose replaces the pose channels.
func (v Vector) SetPose(p *world.Pose) {
	*(*[PoseChannels]float64)(v) = [...]float64{p.X, p.Y, p.Z, p.QX, p.QY, p.QZ, p.QW, p.VX, p.VY, p.VZ, p.WX, p.WY, p.WZ}
}

// Position returns x, y and z.
func (v Vector) Position() world.Vec3 { return world.Vec3{X: v[X], Y: v[Y], Z: v[Z]} }

// NonFinite returns the index of the first NaN or infinity, or -1.
func (v Vector) NonFinite() int {
	for i, value := range v {
		if math.IsNaN(value - value) {
			return i
		}
	}
	return -1
}

// Distance is the length between two points, with the same bits on every processor.
func Distance(a, b world.Vec3) float64 { return math.Sqrt(DistanceSquared(a, b)) }

// DistanceSquared is the square of Distance.
func DistanceSquared(a, b world.Vec3) float64 {
	dx, dy, dz := a.X-b.X, a.Y-b.Y, a.Z-b.Z
	return float64(dx*dx) + float64(dy*dy) + float64(dz*dz)
}

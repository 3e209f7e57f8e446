package world

// Vec3 is a point or a direction, in the world's own units.
type Vec3 struct{ X, Y, Z float64 }

// Pose is a body's position, rotation quaternion, and linear and angular
// velocity per second.
type Pose struct {
	X, Y, Z        float64
	QX, QY, QZ, QW float64
	VX, VY, VZ     float64
	WX, WY, WZ     float64
}

// Position returns the pose's x, y and z.
func (p Pose) Position() Vec3 { return Vec3{p.X, p.Y, p.Z} }

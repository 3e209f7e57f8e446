package layout

import "simulate.example/simulate/world"

// Pin says where a proxy stands at every step, so that it is sent once per
// snapshot and not once per step.
type Pin struct {
	Vector Vector
	// Drift is added to the position for each step after From, for at most Span steps.
	Drift      world.Vec3
	From, Span int64
}

// PoseAt returns the pose that is written before a step.
func (p *Pin) PoseAt(step int64) world.Pose {
	pose := p.Vector.Pose()
	Drift(&pose, p.Drift, min(step-p.From, p.Span))
	return pose
}

// Drift moves a pose by so many steps.
func Drift(pose *world.Pose, by world.Vec3, steps int64) {
	if steps > 0 {
		pose.X += float64(by.X * float64(steps))
		pose.Y += float64(by.Y * float64(steps))
		pose.Z += float64(by.Z * float64(steps))
	}
}

package layout

import "simulate.example/simulate/world"

// Near moves each coordinate that is an angle by whole turns, so that a straight
// line from the result to the other position goes the short way round.
func (c *Collection) Near(position, other world.Vec3) world.Vec3 {
	if !c.Circular {
		return position
	}
	at, to := [...]float64{position.X, position.Y, position.Z}, [...]float64{other.X, other.Y, other.Z}
	for _, b := range c.Bindings {
		if b.Entry <= Z {
			at[b.Entry] = b.Near(at[b.Entry], to[b.Entry])
		}
	}
	return world.Vec3{X: at[0], Y: at[1], Z: at[2]}
}

package layout

import (
	"fmt"
	"strings"

	"simulate.example/simulate/world"
)

// Unit is a direction in x, y and z, of length 1.
type Unit [3]float64

// Direction is the way from one vector's position or velocity to another's,
// whichever of the two an entry is part of. For any other entry it is nil.
func Direction(entry int, from, to Vector) *Unit {
	for _, x := range []int{X, VX} {
		way := world.Vec3{X: to[x] - from[x], Y: to[x+1] - from[x+1], Z: to[x+2] - from[x+2]}
		if length := Distance(way, world.Vec3{}); entry >= x && entry < x+3 && length > 0 {
			return &Unit{way.X / length, way.Y / length, way.Z / length}
		}
	}
	return nil
}

func (u *Unit) String() string {
	return strings.ReplaceAll(fmt.Sprintf("(%.2f, %.2f, %.2f)", u[0], u[1], u[2]), "-0.00", "0.00")
}

package layout

import (
	"math"
	"slices"

	"simulate.example/simulate/world"
)

// ShapeProblem says why the collection's rows cannot have a shape, or is empty.
func (c *Collection) ShapeProblem(shape *world.Shape) string {
	sizes := []float64{shape.Radius, shape.Half.X, shape.Half.Y, shape.Half.Z}
	switch {
	case !(slices.Min(sizes) >= 0 && slices.Max(sizes) > 0) || math.IsInf(slices.Max(sizes), 1) || shape.Radius > 0 && shape.Half != (world.Vec3{}):
		return "must be either a sphere or a box, with a size above 0"
	case !slices.ContainsFunc(c.Bindings, func(b Binding) bool { return b.Entry <= Z }):
		return "needs a position; map x, y or z under `body`"
	}
	return ""
}

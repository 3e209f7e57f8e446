package recording

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// maxOthers bounds the paths in an episode.
const maxOthers = 4

// Path is where another body was at each moment of an episode, to be drawn. A
// place is nil where the client had no such body, or the server's account has none.
type Path struct {
	Body string        `json:"body"`
	Seen []*[3]float32 `json:"seen"`
	True []*[3]float32 `json:"true"`
}

// Place is a position in as many digits as a picture needs, or nil if it is nowhere.
func Place(at *world.Vec3) *[3]float32 {
	if at == nil || !(math.Abs(at.X)+math.Abs(at.Y)+math.Abs(at.Z) < math.MaxFloat32) {
		return nil
	}
	return &[3]float32{float32(at.X), float32(at.Y), float32(at.Z)}
}

// pathsOfOthers follows the culprit's body and, where the cause lies in other bodies, those that came nearest.
func pathsOfOthers(schema *layout.Schema, e *Episode, c *evidence.Case, truth *evidence.Truth) (paths []Path) {
	subject, crowded := c.Bodies[c.Subject].Serial, e.Has(cause.OtherBody) || e.Has(cause.QueryCap)
	names, nearness := map[uint32]string{}, map[uint32]float64{}
	for step := e.From(); step <= e.Step; step++ {
		own := truth.Find(step+e.Offset, subject)
		for _, fact := range truth.At(step + e.Offset) {
			if own == nil || fact.Serial == subject {
				continue
			}
			name := engine.BodyName(schema.Collections[fact.Collection].Name, fact.ID)
			distance := layout.Distance(own.After.Position(), fact.After.Position())
			if e.Culprit != nil && e.Culprit.Body == name {
				distance = -1
			} else if !crowded {
				continue
			}
			if least, met := nearness[fact.Serial]; !met || distance < least {
				names[fact.Serial], nearness[fact.Serial] = name, distance
			}
		}
	}
	serials := slices.SortedFunc(maps.Keys(names), func(a, b uint32) int { return cmp.Or(cmp.Compare(nearness[a], nearness[b]), cmp.Compare(a, b)) })
	for _, serial := range serials[:min(len(serials), maxOthers)] {
		path := Path{Body: names[serial]}
		for step := e.From(); step <= e.Step; step++ {
			var actual *world.Vec3
			if fact := truth.Find(step+e.Offset, serial); fact != nil {
				actual = new(fact.After.Position())
			}
			path.Seen, path.True = append(path.Seen, Place(seenAt(c, serial, step))), append(path.True, Place(actual))
		}
		paths = append(paths, path)
	}
	return paths
}

// seenAt is where the client had a body in a step, or nil if it had none.
func seenAt(c *evidence.Case, serial uint32, step int64) *world.Vec3 {
	for _, b := range c.Bodies {
		switch at := step - c.From; {
		case b.Serial != serial:
		case b.Vectors != nil:
			return new(b.Vectors[at].Position())
		case b.Pins[at] != nil:
			pose := b.Pins[at].PoseAt(step)
			return new(pose.Position())
		}
	}
	return nil
}

package luascript

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/space"
)

// spatial is the rows of the collections that have a shape.
type spatial struct {
	index *space.Index[*entity]
	// indexedIn is the call for which the index was filled, or 0.
	indexedIn int
}

func (s *Scripts) bodies(l *lua.LState) *space.Index[*entity] {
	if s.index == nil {
		s.index = space.New[*entity](s.meter, s.cellSize(l))
	}
	if s.indexedIn == s.calls {
		return s.index
	}
	s.indexedIn = s.calls
	s.index.Reset()
	for _, c := range s.ordered {
		if c.shape == nil {
			continue
		}
		for _, e := range s.entitiesOf(c) {
			if c.shape.Radius > 0 {
				s.index.AddSphere(e, e.bodyPosition(), c.shape.Radius, 0)
			} else {
				s.index.AddBox(e, e.bodyPosition(), c.shape.Half, 0)
			}
		}
	}
	return s.index
}

// cellSize suits the smallest shape, of which there are likely to be the most.
func (s *Scripts) cellSize(l *lua.LState) float64 {
	size := math.Inf(1)
	for _, c := range s.ordered {
		if shape := c.shape; shape != nil {
			size = min(size, 8*max(shape.Radius, shape.Half.X, shape.Half.Y, shape.Half.Z))
		}
	}
	if math.IsInf(size, 1) {
		luavm.Fail(l, "no collection has a shape for a query to find; give one a shape in the scenario, as in `shapes: {players: {sphere: 0.5}}`")
	}
	return size
}

// bodyPosition leaves out a script's write, which reaches the body only with the next step.
func (e *entity) bodyPosition() world.Vec3 {
	if at, stepped := e.row.Rested(); stepped && e.movedAfter == e.scripts.room.Step() {
		if e.heldBy != (author{}) {
			return e.heldAt.Position()
		}
		return at
	}
	return e.row.Pose().Position()
}

// filter reads a query's last argument: an entity to ignore, a query or a collection to keep to, or nothing.
func (s *Scripts) filter(l *lua.LState, argument int) space.Filter[*entity] {
	accept := func(*entity) bool { return true }
	given := l.Get(argument)
	if q, ok := luavm.As[*query](given); ok {
		accept = func(e *entity) bool { return slices.Contains(q.collections, e.collection) }
	} else if given.Type() == lua.LTString {
		only := s.checkCollection(l, argument)
		if only.shape == nil {
			luavm.Fail(l, "%s has no shape for a query to find; give it one in the scenario, as in `shapes: {%[1]s: {sphere: 0.5}}`", only.Name)
		}
		accept = func(e *entity) bool { return e.collection == only }
	} else if given != lua.LNil {
		ignored := luavm.Check[*entity](l, argument, "an entity to ignore, a query or a collection's name")
		accept = func(e *entity) bool { return !attached(e.row, ignored.row) }
	}
	return space.Filter[*entity]{Accept: func(e *entity) bool { return !e.row.Removed() && accept(e) }}
}

// attached reports whether a row is another, or follows it or anything that it is welded to.
func attached(row, to Row) bool {
	for leader, _, welded := to.Leader(); leader != nil && welded; leader, _, welded = to.Leader() {
		to = leader.(Row)
	}
	for row != to {
		leader, _, _ := row.Leader()
		if leader == nil {
			return false
		}
		row = leader.(Row)
	}
	return true
}

// hits returns a count and a list. Each hit counts as an instruction, so that a crowd has a price.
func hits[T any](l *lua.LState, found []T, value func(T) lua.LValue) int {
	luavm.Charge(l, len(found))
	list := luavm.List(l, len(found))
	for _, hit := range found {
		list.Append(value(hit))
	}
	return luavm.Return(l, lua.LNumber(len(found)), list)
}

func entityValue(e *entity) lua.LValue { return &e.value }

func checkSize(l *lua.LState, argument int) float64 {
	size := checkFinite(l, argument)
	if size < 0 {
		luavm.Fail(l, "a size cannot be negative")
	}
	return size
}

func checkPoint(l *lua.LState, argument int) world.Vec3 {
	v := luavm.CheckVector(l, argument)
	if sum := v.X + v.Y + v.Z; math.IsNaN(sum) || math.IsInf(sum, 0) {
		luavm.Fail(l, "expected a finite Vector3, and got %v, %v, %v", v.X, v.Y, v.Z)
	}
	return v
}

func checkHalf(l *lua.LState, argument int) world.Vec3 {
	half := checkPoint(l, argument)
	if min(half.X, half.Y, half.Z) < 0 {
		luavm.Fail(l, "a size cannot be negative")
	}
	return half
}

func (s *Scripts) overlapSphere(l *lua.LState) int {
	return hits(l, s.bodies(l).OverlapSphere(s.vm.Location(), checkPoint(l, 1), checkSize(l, 2), s.filter(l, 3)), entityValue)
}

func (s *Scripts) overlapBox(l *lua.LState) int {
	return hits(l, s.bodies(l).OverlapBox(s.vm.Location(), checkPoint(l, 1), checkHalf(l, 2), s.filter(l, 3)), entityValue)
}

var (
	rayHit     = []string{"Position", "Normal", "Entity", "Distance"}
	contactHit = []string{"Entity", "Point", "Normal", "Fraction"}
)

func (s *Scripts) raycast(l *lua.LState) int {
	hit, found := s.bodies(l).Raycast(s.vm.Location(), checkPoint(l, 1), checkPoint(l, 2), float64(l.CheckNumber(3)), s.filter(l, 4))
	if !found {
		return luavm.Return(l, lua.LNil)
	}
	return luavm.Return(l, luavm.Record(l, rayHit, s.vm.Vector(hit.Position), s.vm.Vector(hit.Normal), &hit.Body.value, lua.LNumber(hit.Distance)))
}

func (s *Scripts) shapecast(l *lua.LState) int {
	contacts := s.bodies(l).Shapecast(s.vm.Location(), checkSolid(l, 1), checkPoint(l, 3), checkPoint(l, 4), s.filter(l, 5))
	return hits(l, contacts, func(c space.Contact[*entity]) lua.LValue {
		return luavm.Record(l, contactHit, &c.Body.value, s.vm.Vector(c.Point), s.vm.Vector(c.Normal), lua.LNumber(c.Fraction))
	})
}

// checkSolid reads a kind of shape, and then its size.
func checkSolid(l *lua.LState, argument int) space.Solid {
	kind, kinds := l.CheckString(argument), []string{"Box", "Sphere", "Capsule"}
	switch at := slices.IndexFunc(kinds, func(known string) bool { return strings.EqualFold(known, kind) }); {
	case at < 0:
		luavm.Fail(l, "%s", suggest.Unknown("shape", kind, kinds))
	case kinds[at] == "Sphere":
		return space.Solid{Radius: checkSize(l, argument+1)}
	case kinds[at] == "Capsule":
		half := checkHalf(l, argument+1)
		return space.Solid{Half: world.Vec3{Y: max(half.Y-half.X, 0)}, Radius: half.X}
	}
	return space.Solid{Half: checkHalf(l, argument+1)}
}

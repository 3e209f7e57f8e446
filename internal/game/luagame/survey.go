package luagame

import (
	"math"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/behave"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// The size of the rehearsal, and of what it looks at.
const (
	rehearsedPlayers, rehearsedSteps = 3, 300
	surveyedSpawns                   = 32
	maxDepth                         = 8
	maxChildren                      = 256
)

// kinds is a set of the kinds of value.
type kinds uint16

const (
	nilKind kinds = 1 << iota
	numberKind
	boolKind
	stringKind
	vectorKind
	tableKind
	// sharedKind is a table that is not the player's alone, and otherKind a function or a coroutine.
	sharedKind
	otherKind

	scalarKinds = nilKind | numberKind | boolKind | stringKind
)

func kindOf(value lua.LValue) kinds {
	switch value.Type() {
	case lua.LTNil:
		return nilKind
	case lua.LTNumber:
		return numberKind
	case lua.LTBool:
		return boolKind
	case lua.LTString:
		return stringKind
	case lua.LTTable:
		return tableKind
	}
	if _, ok := luavm.AsVector(value); ok {
		return vectorKind
	}
	return otherKind
}

// node is all that has been seen at one path of a player.
type node struct {
	key   lua.LValue
	kinds kinds
	// samples counts its values, and entered the tables among them that were looked into.
	samples, entered int
	children         []*node
	byKey            map[lua.LValue]*node
	// irregular says that a table's keys are too many or too odd, and varies that a shared table is not always the same.
	irregular, varies bool
	shared            *lua.LTable
}

// survey is what a rehearsal saw.
type survey struct {
	root   node
	shared map[*lua.LTable]bool
	// trail has a copy of one player's numbers after each step, by path.
	trail []map[string]float64
	dt    float64
	// sharesState says that something outside the players changed, through which they may affect each other.
	sharesState bool
}

func (p *plan) rehearse(m *module, patterns map[string]scenarios.Pattern, dt float64) *survey {
	before := newWalker(m, nil)
	before.walk()
	s := &survey{shared: before.tables(), dt: dt}
	var intents layout.Schema
	for _, f := range p.inputs {
		intents.Input = append(intents.Input, world.Field{Name: f.name, Type: f.wire})
	}
	var drivers []*behave.Driver
	for number := range rehearsedPlayers {
		random := rng.New(1, number, "plain rehearsal")
		m.bodies = append(m.bodies, &body{id: strconv.Itoa(number), player: m.newPlayer(random)})
		drivers = append(drivers, behave.New(&intents, scenarios.Behavior{Intents: patterns}, pace.Timestep(dt), random))
	}
	s.findShared(m.bodies[0].player, m.bodies[1].player)
	for step := 0; step <= rehearsedSteps; step++ {
		s.trail = append(s.trail, map[string]float64{})
		for i, b := range m.bodies {
			s.look(m, b.player, i == 0)
			b.intents = make([]float64, len(p.inputs))
			drivers[i].Next(world.Vec3{}, b.intents)
		}
		m.Step(dt)
	}
	after := newWalker(m, nil)
	after.walk()
	s.sharesState = !slices.Equal(before.listed, after.listed) || len(after.listed) >= engine.MaxVariables
	for number := range surveyedSpawns {
		s.look(m, m.newPlayer(rng.New(1, number, "plain spawn")), false)
	}
	return s
}

// findShared adds the tables that spawn gave to two players.
func (s *survey) findShared(a, b *lua.LTable) {
	var pairs func(a, b *lua.LTable, depth int)
	met := map[*lua.LTable]bool{}
	pairs = func(a, b *lua.LTable, depth int) {
		for key, value := range luavm.Pairs(a) {
			mine, _ := value.(*lua.LTable)
			theirs, _ := b.RawGet(key).(*lua.LTable)
			if mine == nil || theirs == nil || met[mine] {
				continue
			}
			if met[mine] = true; mine == theirs {
				s.shared[mine] = true
			} else if depth < maxDepth {
				pairs(mine, theirs, depth+1)
			}
		}
	}
	pairs(a, b, 0)
}

// look adds one player as it is now. A table with two paths goes by the shorter.
func (s *survey) look(m *module, player *lua.LTable, traced bool) {
	type place struct {
		node  *node
		table *lua.LTable
		path  string
		depth int
	}
	met := map[*lua.LTable]bool{player: true}
	for queue := []place{{&s.root, player, "", 0}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		at.node.entered++
		for key, value := range luavm.Pairs(at.table) {
			child := at.node.child(key)
			if child == nil {
				break
			}
			kind, path := kindOf(value), at.path+key.String()
			table, _ := value.(*lua.LTable)
			switch {
			case table == nil:
				if traced {
					s.trace(path, value)
				}
			case met[table]:
				kind = sharedKind
			case s.shared[table] || slices.ContainsFunc(m.bodies, func(b *body) bool { return b.player == table }):
				kind, child.varies, child.shared = sharedKind, child.varies || child.shared != nil && child.shared != table, table
			case at.depth == maxDepth:
				child.irregular = true
			}
			// Where the player has had a table of its own, a shared one stands in for it, as a zero vector does.
			if (kind == tableKind || kind == sharedKind && child.kinds&tableKind != 0) && at.depth < maxDepth {
				met[table], queue = true, append(queue, place{child, table, path + ".", at.depth + 1})
			}
			child.kinds, child.samples = child.kinds|kind, child.samples+1
		}
	}
}

func (s *survey) trace(path string, value lua.LValue) {
	numbers := s.trail[len(s.trail)-1]
	if number, ok := value.(lua.LNumber); ok {
		numbers[path] = float64(number)
	} else if v, ok := luavm.AsVector(value); ok {
		numbers[path+".x"], numbers[path+".y"], numbers[path+".z"] = v.X, v.Y, v.Z
	}
}

// child returns nil, and marks the table, for a key that a row cannot follow.
func (n *node) child(key lua.LValue) *node {
	if found := n.byKey[key]; found != nil {
		return found
	}
	if !lua.LVCanConvToString(key) || len(n.children) == maxChildren {
		n.irregular = true
		return nil
	}
	if n.byKey == nil {
		n.byKey = map[lua.LValue]*node{}
	}
	n.byKey[key] = &node{key: key}
	n.children = append(n.children, n.byKey[key])
	return n.byKey[key]
}

// perStep reports whether a velocity is nearer to the distance moved in a step than in a second.
func (s *survey) perStep(position, velocity []*field) bool {
	var moved, speeds float64
	for step := 1; step < len(s.trail); step++ {
		for axis := range velocity {
			if position[axis] != nil && velocity[axis] != nil {
				// A respawn or a wrap is no part of the pace.
				speed := math.Abs(s.trail[step][velocity[axis].name])
				moved += min(math.Abs(s.trail[step][position[axis].name]-s.trail[step-1][position[axis].name]), 2*speed)
				speeds += speed
			}
		}
	}
	return moved > speeds*math.Sqrt(s.dt)
}

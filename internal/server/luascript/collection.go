package luascript

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// collection is what scripts look up in one of the schema's.
type collection struct {
	*layout.Collection
	fields map[string]int
	// mapped has the pose channels that its rows carry.
	mapped [layout.PoseChannels]bool
	shape  *world.Shape
	// entities are its rows when they were last asked for.
	entities []*entity
}

// The parts of a pose that a query can name, and the channels of each.
var (
	componentNames    = []string{"Position", "Rotation", "Velocity"}
	componentChannels = [][2]int{{layout.X, layout.QX}, {layout.QX, layout.VX}, {layout.VX, layout.WX}}
)

func (s *Scripts) describeCollections() {
	s.collections = map[string]*collection{}
	for _, compiled := range s.game.Layout.Collections {
		c := &collection{Collection: compiled, fields: map[string]int{}, shape: compiled.Shape}
		if shape, stated := s.game.Scenario.Shapes[c.Name]; stated {
			c.shape = &shape
		}
		for i, field := range c.Fields {
			c.fields[field.Name] = i
		}
		for channel, name := range layout.ChannelNames {
			_, c.mapped[channel] = c.Body[name]
		}
		s.collections[c.Name], s.ordered = c, append(s.ordered, c)
	}
}

func (s *Scripts) checkCollection(l *lua.LState, argument int) *collection {
	c := s.collections[l.CheckString(argument)]
	if c == nil {
		luavm.Fail(l, "%s", suggest.Unknown("collection", l.CheckString(argument), slices.Sorted(maps.Keys(s.collections))))
	}
	return c
}

// has reports whether a query's name fits the collection.
func (c *collection) has(name string) bool { return name == c.Name || c.holds(name) }

// holds reports whether the rows have a field or a component.
func (c *collection) holds(name string) bool {
	if at := slices.Index(componentNames, name); at >= 0 && slices.Contains(c.mapped[componentChannels[at][0]:componentChannels[at][1]], true) {
		return true
	}
	_, found := c.fields[name]
	return found
}

func (c *collection) fieldNames() (names []string) {
	for _, field := range c.Fields {
		names = append(names, field.Name)
	}
	return names
}

func (c *collection) toLua(field int, value float64) lua.LValue {
	switch codec := c.Codecs[field]; {
	case codec.Bool:
		return lua.LBool(value != 0)
	case codec.Words != nil:
		return lua.LString(codec.Word(value))
	}
	return lua.LNumber(value)
}

func (c *collection) fromLua(l *lua.LState, field int, value lua.LValue) float64 {
	if number, ok := value.(lua.LNumber); ok {
		return float64(number)
	}
	codec, name := c.Codecs[field], c.Fields[field].Name
	if codec.Words == nil || value.Type() != lua.LTString && value.Type() != lua.LTBool {
		luavm.Fail(l, "%s.%s is of type %s, and cannot hold a %s", c.Name, name, c.Fields[field].Type, value.Type())
	}
	number, err := codec.Lookup(value.String())
	if err != nil {
		luavm.Fail(l, "%s.%s: %v", c.Name, name, err)
	}
	return number
}

// entitiesOf lists a collection's rows in creation order. Most are where they were last time.
func (s *Scripts) entitiesOf(c *collection) []*entity {
	rows := s.room.Rows(c.Name)
	c.entities = c.entities[:min(len(c.entities), len(rows))]
	for i, row := range rows {
		if i == len(c.entities) {
			c.entities = append(c.entities, s.entityOf(row))
		} else if c.entities[i].key != row {
			c.entities[i] = s.entityOf(row)
		}
	}
	return c.entities
}

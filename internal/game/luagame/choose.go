package luagame

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/inferred"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// chooseFields lays out what the rehearsal saw, as far as the game syncs it.
func (p *plan) chooseFields(seen *survey, synced lua.LValue) error {
	if seen.root.irregular {
		return fmt.Errorf("a player has over %d keys, or one that is not a string or a number; put those in a table of their own", maxChildren)
	}
	p.flatten(&seen.root, "", nil, nil)
	p.whole, p.known = synced == lua.LNil, &seen.root
	if !p.whole {
		if err := p.keepSynced(synced); err != nil {
			return err
		}
	}
	switch {
	case len(p.fields) == 0:
		return errors.New("the player has no number, boolean or string to carry")
	case len(p.fields)+len(p.inputs) > layout.MaxFields:
		return fmt.Errorf("the player has %d fields, and a row holds %d with the inputs; list what your netcode sends in `synced`", len(p.fields), layout.MaxFields)
	}
	return nil
}

func (p *plan) flatten(table *node, prefix string, keys []lua.LValue, parts []*node) {
	for _, n := range table.children {
		name, keys := prefix+n.key.String(), append(slices.Clip(keys), n.key)
		if n.samples < table.entered {
			n.kinds |= nilKind
		}
		switch {
		case n.kinds&^scalarKinds == 0:
			p.addField(&field{name: name, keys: keys, parts: parts, kinds: n.kinds})
		case n.kinds == vectorKind:
			for axis, letter := range layout.ChannelNames[:3] {
				p.addField(&field{name: name + "." + letter, keys: keys, parts: parts, axis: axis + 1, kinds: numberKind})
			}
		case n.kinds&^sharedKind == tableKind && !n.irregular && !n.changesLength():
			p.flatten(n, name+".", keys, append(slices.Clip(parts), n))
		case (n.kinds == sharedKind || n.kinds == otherKind) && !n.irregular && !n.varies:
		default:
			n.irregular, p.uncarried = true, append(p.uncarried, name)
		}
	}
}

func (n *node) changesLength() bool {
	return slices.ContainsFunc(n.children, func(item *node) bool { return item.key.Type() == lua.LTNumber && item.samples < n.entered })
}

func (p *plan) addField(f *field) {
	switch f.channel = noChannel; f.kinds {
	case boolKind:
		f.setType(world.Bool)
	case stringKind:
		f.setType(world.U32)
	default:
		f.setType(world.F64)
	}
	p.fields = append(p.fields, f)
}

// keepSynced reads a list of paths, or a table of wire types by path.
func (p *plan) keepSynced(synced lua.LValue) error {
	table, ok := synced.(*lua.LTable)
	if !ok {
		return errors.New("`synced` must be a list of paths, or a table of their types")
	}
	kept := map[*field]bool{}
	for key, value := range luavm.Pairs(table) {
		path := key.String()
		if key.Type() == lua.LTNumber {
			path, value = value.String(), lua.LTrue
		}
		if at := slices.IndexFunc(p.uncarried, func(name string) bool { return engine.Within(name, path) || engine.Within(path, name) }); at >= 0 {
			return fmt.Errorf("in `synced`, %s cannot be carried: it comes and goes, changes its length, or is shared; give it a fixed shape, or leave it out", p.uncarried[at])
		}
		wire, err := readType(value)
		if err != nil {
			return fmt.Errorf("in `synced`, %s: %w", path, err)
		}
		if err := requireKnown("synced", path, names(p.fields)); err != nil {
			return err
		}
		for _, f := range p.fields {
			if !engine.Within(f.name, path) {
				continue
			}
			if kept[f] = value != lua.LFalse; wire != "" {
				f.setType(wire)
			}
		}
	}
	p.fields = slices.DeleteFunc(p.fields, func(f *field) bool {
		if !kept[f] {
			p.unsynced = append(p.unsynced, f.name)
		}
		return !kept[f]
	})
	return nil
}

// readType returns "" for a boolean.
func readType(value lua.LValue) (wire world.Type, err error) {
	if value.Type() == lua.LTBool {
		return "", nil
	}
	text, err := json.Marshal(toJSON(value, 0))
	if err == nil {
		err = wire.UnmarshalJSON(text)
	}
	if err == nil {
		_, err = fieldtype.Parse(string(wire))
	}
	return wire, err
}

// toJSON converts the small tables in which a game describes itself.
func toJSON(value lua.LValue, depth int) any {
	switch v := value.(type) {
	case lua.LNumber, lua.LBool, lua.LString:
		return v
	case *lua.LTable:
		var list []any
		named := map[string]any{}
		for key, item := range luavm.Pairs(v) {
			if depth < 3 && key.Type() == lua.LTNumber {
				list = append(list, toJSON(item, depth+1))
			} else if depth < 3 {
				named[key.String()] = toJSON(item, depth+1)
			}
		}
		if len(named) == 0 {
			return list
		}
		return named
	}
	return nil
}

func requireKnown(export, path string, known []string) error {
	if !slices.ContainsFunc(known, func(name string) bool { return engine.Within(name, path) }) {
		return fmt.Errorf("in `%s`, %s", export, suggest.Unknown("field", path, known))
	}
	return nil
}

// mapPose finds the position and the velocity. It returns a velocity that is per step, which stays state.
func (p *plan) mapPose(seen *survey, m *module) (perStep []*field, err error) {
	position, err := p.findVector(m, "position", inferred.PositionNames)
	if err != nil {
		return nil, err
	}
	assign(position, layout.X)
	velocity, err := p.findVector(m, "velocity", append(slices.Clip(inferred.VelocityNames), "d"))
	if seen.perStep(position, velocity) {
		return slices.DeleteFunc(velocity, func(f *field) bool { return f == nil }), err
	}
	assign(velocity, layout.VX)
	return nil, err
}

func assign(axes []*field, firstChannel int) {
	for axis, f := range axes {
		if f != nil {
			f.channel = firstChannel + axis
		}
	}
}

func (p *plan) findVector(m *module, export string, usual []string) ([]*field, error) {
	free, axes := make([]string, len(p.fields)), make([]*field, 3)
	for i, f := range p.fields {
		if f.kinds == numberKind && f.channel == noChannel {
			free[i] = strings.ReplaceAll(f.name, "_", "")
		}
	}
	path, _ := m.export(export).(lua.LString) // a global of this name may be the game's own
	found, ok := inferred.FindVector(free, strings.ReplaceAll(string(path), "_", ""), usual, 1)
	if !ok && path != "" {
		return axes, fmt.Errorf("in `%s`, %s", export, suggest.Unknown("vector", string(path), names(p.fields)))
	}
	for axis, at := range found {
		if at >= 0 {
			axes[axis] = p.fields[at]
		}
	}
	return axes, nil
}

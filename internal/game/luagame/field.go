package luagame

import (
	"hash/crc32"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/world"
)

const noChannel = -1

// field is one value in a player or an input.
type field struct {
	name string
	// keys lead to it, or to the Vector3 of which it is an axis.
	keys []lua.LValue
	// parts are the tables of a player that lie on the way.
	parts []*node
	// axis is from 1, or 0 if it is no part of a Vector3.
	axis    int
	wire    world.Type
	codec   *fieldtype.Codec
	kinds   kinds
	channel int
	// choices, if set, are an input's values by their place.
	choices []lua.LValue
}

func (f *field) setType(wire world.Type) { f.wire, f.codec = wire, fieldtype.Of(string(wire)) }

func (f *field) String() string {
	switch {
	case f.hashed():
		return f.name + " (string)"
	case f.wire != world.F64:
		return f.name + " (" + string(f.wire) + ")"
	case f.kinds != numberKind:
		return f.name + " (any)"
	}
	return f.name
}

func names(fields []*field) (all []string) {
	for _, f := range fields {
		all = append(all, f.name)
	}
	return all
}

func (f *field) hashed() bool { return f.kinds == stringKind && f.wire == world.U32 }

func hash(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// A row holds only finite numbers, so the rest are multiples of this, as in TypeScript.
const special = 0x1p120

// specials are by that multiple, from 1. A string's is its hash, counted from firstString.
var specials = [...]lua.LValue{1: lua.LNumber(math.Inf(1)), 2: lua.LNumber(math.Inf(-1)), 4: lua.LNil, 5: lua.LFalse, 6: lua.LTrue, 7: lua.LNumber(math.NaN())}

const firstString = 16

func axesOf(v *world.Vec3) [3]*float64 { return [...]*float64{&v.X, &v.Y, &v.Z} }

// value is the field as the player holds it.
func (f *field) value(m *module, player *lua.LTable) lua.LValue {
	var value lua.LValue = player
	for _, key := range f.keys {
		table, ok := value.(*lua.LTable)
		if !ok {
			m.fail(m.step, "the table that holds the player's %s is now a %s; keep it, or leave it out of `synced`", f.name, value.Type())
		}
		value = table.RawGet(key)
	}
	if f.axis == 0 {
		return value
	}
	v, ok := luavm.AsVector(value)
	if !ok {
		m.fail(m.step, "the Vector3 that holds the player's %s is now a %s; keep it, or leave it out of `synced`", f.name, value.Type())
	}
	return lua.LNumber(*axesOf(&v)[f.axis-1])
}

func (f *field) read(m *module, player *lua.LTable) float64 {
	value := f.value(m, player)
	number, isNumber := value.(lua.LNumber)
	switch kind := kindOf(value); {
	case f.codec.Words != nil:
		if at := slices.Index(f.codec.Words, value.String()); at >= 0 && f.codec.Bool == (kind == boolKind) {
			return float64(at)
		}
	case f.hashed():
		if kind == stringKind {
			return float64(m.remember(value.String()))
		}
	// A position that is not finite is left as it is, to be reported as a fault.
	case isNumber && (f.channel != noChannel || math.Abs(float64(number)) <= math.MaxFloat64):
		return float64(number)
	case f.channel != noChannel || !f.codec.Float():
	case kind == stringKind && f.wire == world.F64:
		return float64(firstString+int64(m.remember(value.String()))) * special
	case isNumber && math.IsNaN(float64(number)):
		return float64(len(specials)-1) * special
	case slices.Contains(specials[:], value):
		return float64(slices.Index(specials[:], value)) * special
	}
	shown := "a " + value.Type().String()
	if kindOf(value)&scalarKinds != 0 {
		shown = value.String()
	}
	m.fail(m.step, "the player's %v cannot hold %.60q, which its first steps did not show; keep it to one type, or give it another in `synced`", f, shown)
	return 0
}

func (m *module) remember(text string) uint32 {
	const mostLearned = 100_000
	number := hash(text)
	if _, known := m.strings[number]; !known && len(m.learned) < mostLearned {
		m.learned[number] = text
	}
	return number
}

func (m *module) recall(f *field, number uint32) lua.LValue {
	text, known := m.strings[number]
	if !known {
		if text, known = m.learned[number]; !known {
			m.fail(m.step, "the player's %s is a string that only another side has made; spell out its values in the code, or leave it out of `synced`", f.name)
		}
	}
	return lua.LString(text)
}

func (f *field) decode(m *module, number float64) lua.LValue {
	switch multiple := number / special; {
	case f.choices != nil:
		return f.choices[min(max(int(number), 0), len(f.choices)-1)]
	case f.codec.Bool:
		return lua.LBool(number != 0)
	case f.codec.Words != nil:
		return lua.LString(f.codec.Word(number))
	case f.hashed():
		return m.recall(f, uint32(number))
	case multiple < 1 || multiple != math.Floor(multiple):
	case multiple < float64(len(specials)) && specials[int(multiple)] != nil:
		return specials[int(multiple)]
	case multiple >= firstString && multiple <= firstString+math.MaxUint32:
		return m.recall(f, uint32(multiple-firstString))
	}
	return lua.LNumber(number)
}

// restore writes a body's field. A table that may be held elsewhere too, as a constant of the game's is, is first copied.
func (f *field) restore(m *module, b *body, number float64) {
	table := b.player
	for _, part := range f.parts {
		inner, ok := table.RawGet(part.key).(*lua.LTable)
		if !ok {
			break
		}
		if last := b.written[part]; part.kinds&sharedKind != 0 || last != nil && last != inner {
			copied := m.vm.NewRecord(len(part.children))
			for key, value := range luavm.Pairs(inner) {
				copied.RawSet(key, value)
			}
			copied.Metatable, inner = inner.Metatable, copied
			table.RawSet(part.key, copied)
		}
		b.written[part], table = inner, inner
	}
	f.write(m, b.player, number)
}

// write changes the player's own tables, so that they keep their metatables. It makes those that are missing.
func (f *field) write(m *module, table *lua.LTable, number float64) {
	last := f.keys[len(f.keys)-1]
	for _, key := range f.keys[:len(f.keys)-1] {
		inner, ok := table.RawGet(key).(*lua.LTable)
		if !ok {
			inner = m.vm.NewRecord(4)
			table.RawSet(key, inner)
		}
		table = inner
	}
	value := f.decode(m, number)
	if f.axis > 0 {
		v, _ := luavm.AsVector(table.RawGet(last))
		*axesOf(&v)[f.axis-1] = float64(lua.LVAsNumber(value))
		value = m.vm.Vector(v)
	}
	table.RawSet(last, value)
}

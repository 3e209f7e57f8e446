package luagame

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// inspected is the [engine.Inspector] of a Lua world. It reaches the players, the globals, and the upvalues of their functions.
type inspected struct {
	engine.World
	host *host
	// bodies are by slot.
	bodies map[int]*body
}

func (w *inspected) Create(slot int, c *layout.Collection, id string, row []float64) {
	w.World.Create(slot, c, id, row)
	if b, ok := w.Body(slot).(*body); ok {
		w.bodies[slot] = b
	}
}

func (w *inspected) Remove(slot int) {
	w.World.Remove(slot)
	delete(w.bodies, slot)
}

func (w *inspected) Variables(into *[]engine.Variable) { *into = w.walk(nil) }

func (w *inspected) SetVariables(variables []engine.Variable) { w.walk(variables) }

func (w *inspected) walk(wanted []engine.Variable) []engine.Variable {
	if w.host.Collect() != nil {
		return nil
	}
	k := newWalker(w.Stepper().(*stepper).module, w.bodies)
	for _, v := range wanted {
		if at := strings.LastIndexAny(v.Path, ".["); at >= 0 {
			k.wanted[v.Path[:at]] = append(k.wanted[v.Path[:at]], v)
		}
	}
	k.walk()
	return k.listed
}

// walker goes through a world's variables, the nearest first, and sets those that are wanted.
type walker struct {
	module *module
	bodies map[int]*body
	// wanted are by the path of what holds them.
	wanted map[string][]engine.Variable
	listed []engine.Variable
	queue  []holder
	// texts has what stands for each table, function and upvalue met so far, and values the reverse for tables.
	texts  map[any]string
	values map[string]lua.LValue
	slots  map[lua.LValue]int
}

// holder is a table or a function that has yet to be opened.
type holder struct {
	slot  int
	path  string
	value lua.LValue
}

func newWalker(m *module, bodies map[int]*body) *walker {
	return &walker{
		module: m, bodies: bodies, wanted: map[string][]engine.Variable{},
		texts: map[any]string{}, values: map[string]lua.LValue{}, slots: map[lua.LValue]int{},
	}
}

// tables are all that the walk reached.
func (k *walker) tables() map[*lua.LTable]bool {
	found := map[*lua.LTable]bool{}
	for value := range k.texts {
		if table, ok := value.(*lua.LTable); ok {
			found[table] = true
		}
	}
	return found
}

func (k *walker) walk() {
	for _, slot := range slices.Sorted(maps.Keys(k.bodies)) {
		k.slots[k.bodies[slot].player] = slot
		k.meet(holder{slot, "", k.bodies[slot].player})
	}
	m := k.module
	// These come with each step, and are no part of what the game keeps.
	k.texts[m.context], k.texts[m.others] = "context", "others"
	k.meet(holder{engine.NoBody, "{global}", m.vm.Globals})
	k.meet(holder{engine.NoBody, "{exports}", m.exports})
	k.drain()
	for name, module := range m.vm.Modules() {
		k.meet(holder{engine.NoBody, "{" + escape(name) + "}", module})
	}
	k.drain()
}

func (k *walker) drain() {
	for ; len(k.queue) > 0; k.queue = k.queue[1:] {
		switch at := k.queue[0]; value := at.value.(type) {
		case *lua.LTable:
			k.openTable(at, value)
		case *lua.LFunction:
			k.openFunction(at, value)
		}
	}
}

// meet returns the text that stands for a value. A table is its first path, which a second reference repeats.
func (k *walker) meet(at holder) string {
	switch value := at.value.(type) {
	case *lua.LNilType:
		return ""
	case lua.LNumber:
		return strconv.FormatFloat(float64(value), 'g', -1, 64)
	case lua.LString:
		return strconv.Quote(string(value))
	case lua.LBool:
		return value.String()
	case *lua.LTable, *lua.LFunction:
		if text, met := k.texts[value]; met {
			return text
		}
		k.texts[value], k.queue = fmt.Sprintf("%s at %d%s", value.Type(), at.slot, at.path), append(k.queue, at)
		k.values[k.texts[value]] = value
	}
	if v, ok := luavm.AsVector(at.value); ok {
		return fmt.Sprintf("vector %v %v %v", v.X, v.Y, v.Z)
	}
	return at.value.Type().String()
}

// parse turns a text back into a value. It reports false for one that cannot be made.
func (k *walker) parse(text string, held lua.LValue) (lua.LValue, bool) {
	var v world.Vec3
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return lua.LNumber(number), true
	} else if unquoted, err := strconv.Unquote(text); err == nil {
		return lua.LString(unquoted), true
	} else if _, err := fmt.Sscanf(text, "vector %g %g %g", &v.X, &v.Y, &v.Z); err == nil {
		return k.module.vm.Vector(v), true
	}
	switch _, met := k.texts[held]; {
	case text == "":
		return lua.LNil, true
	case text == "true" || text == "false":
		return lua.LBool(text == "true"), true
	case text == "table" && (met || held.Type() != lua.LTTable):
		return luavm.NewTable(), true
	}
	return k.values[text], k.values[text] != nil
}

func (k *walker) list(at holder) {
	if text := k.meet(at); text != "" && len(k.listed) < engine.MaxVariables {
		k.listed = append(k.listed, engine.Variable{Slot: at.slot, Path: at.path, Value: text})
	}
}

func (k *walker) openTable(at holder, table *lua.LTable) {
	for _, v := range k.wanted[at.path] {
		if key := k.key(at, v); key != nil {
			if value, ok := k.parse(v.Value, table.RawGet(key)); ok {
				table.RawSet(key, value)
			}
		}
	}
	for key, value := range luavm.Pairs(table) {
		if slot, segment := k.segment(at, key); segment != "" {
			k.list(holder{slot, at.path + segment, value})
		}
	}
	k.meet(holder{at.slot, at.path + ".metatable", table.Metatable})
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// segment spells a key, and says whose the entry is. It is empty for a key that has no spelling.
func (k *walker) segment(at holder, key lua.LValue) (slot int, segment string) {
	if owner, ok := k.slots[key]; ok && at.slot == engine.NoBody {
		return owner, "[body]"
	}
	if key.Type() == lua.LTString && identifier.MatchString(key.String()) {
		return at.slot, "." + key.String()
	}
	if kindOf(key)&scalarKinds == 0 {
		return at.slot, ""
	}
	return at.slot, "[" + escape(k.meet(holder{value: key})) + "]"
}

// key is the reverse of segment. It is nil if the variable is not one of this table's.
func (k *walker) key(at holder, v engine.Variable) lua.LValue {
	switch segment := v.Path[len(at.path):]; {
	case segment == "[body]" && k.bodies[v.Slot] != nil:
		return k.bodies[v.Slot].player
	case v.Slot != at.slot:
		return nil
	case segment[0] == '.':
		return lua.LString(segment[1:])
	default:
		text, _ := url.QueryUnescape(strings.Trim(segment, "[]")) // only segment wrote it
		key, _ := k.parse(text, lua.LNil)
		return key
	}
}

// openFunction names an upvalue after the first function that is found to have it.
func (k *walker) openFunction(at holder, function *lua.LFunction) {
	if function.IsG {
		return
	}
	scope := "{" + escape(at.path) + "}"
	for i, upvalue := range function.Upvalues {
		if _, met := k.texts[upvalue]; met {
			continue
		}
		k.texts[upvalue] = ""
		path := scope + "." + function.Proto.DbgUpvalues[i]
		for _, v := range k.wanted[scope] {
			if value, ok := k.parse(v.Value, upvalue.Value()); ok && v.Path == path && v.Slot == at.slot {
				upvalue.SetValue(value)
			}
		}
		k.list(holder{at.slot, path, upvalue.Value()})
	}
}

// escape leaves no dot, bracket or brace in a text.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), ".", "%2E") }

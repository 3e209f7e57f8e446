package engine

import (
	"cmp"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// inspectedWorld is the [Inspector] of a Go world. It reaches all that the
// stepper and its bodies point to, exported or not.
type inspectedWorld struct {
	*nativeWorld
	ids map[int]string // by slot
}

func (w *inspectedWorld) Create(slot int, collection *layout.Collection, id string, row []float64) {
	w.ids[slot] = id
	w.nativeWorld.Create(slot, collection, id, row)
}

func (w *inspectedWorld) Variables(into *[]Variable) { *into = w.walk(nil) }

func (w *inspectedWorld) SetVariables(variables []Variable) { w.walk(variables) }

// cell is a variable that can be assigned to.
type cell struct {
	slot  int
	path  string
	value reflect.Value
	// store puts value back, where it is a copy of what a map or an interface holds.
	store func()
}

func (p cell) part(segment string, value reflect.Value) cell {
	return cell{p.slot, p.path + segment, value, p.store}
}

// copyOf is a cell for what cannot be changed where it is.
func (p cell) copyOf(segment string, value reflect.Value, put func(reflect.Value)) cell {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return cell{p.slot, p.path + segment, copied, func() { put(copied); p.store() }}
}

// walker goes through a world's variables, the nearest first, and sets those that are wanted.
type walker struct {
	wanted map[Variable]string
	listed []Variable
	queue  []cell
	// names has the text that stands for each value met so far, by its address, and pointers the reverse.
	names    map[any]string
	pointers map[string]reflect.Value
	// owners has the slot of each body and each id.
	owners map[any]int
}

func (w *inspectedWorld) walk(wanted []Variable) []Variable {
	if w.host.fault != nil {
		return nil
	}
	defer w.host.catch()
	k := &walker{wanted: map[Variable]string{}, names: map[any]string{}, pointers: map[string]reflect.Value{}, owners: map[any]int{}}
	for _, v := range wanted {
		k.wanted[Variable{Slot: v.Slot, Path: v.Path}] = v.Value
	}
	k.root(NoBody, w.stepper)
	for slot, b := range w.slots {
		if b == nil || b.body == nil {
			continue
		}
		k.root(slot, b.body)
		for _, key := range []any{b.body, w.ids[slot]} {
			if !reflect.ValueOf(key).Comparable() {
				continue
			}
			if _, taken := k.owners[key]; !taken {
				k.owners[key] = slot
			}
		}
	}
	for at := 0; at < len(k.queue) && len(k.listed) < MaxVariables; at++ {
		k.parts(k.queue[at])
	}
	return k.listed[:min(len(k.listed), MaxVariables)]
}

func (k *walker) root(slot int, object any) {
	if value := reflect.ValueOf(object); value.Kind() == reflect.Pointer && !value.IsNil() {
		k.enter(cell{slot: slot, value: value.Elem(), store: func() {}})
	}
}

// enter queues a value's parts, unless they have been met under another name.
func (k *walker) enter(p cell) {
	if address := p.value.Addr(); k.names[address.Interface()] == "" {
		name := fmt.Sprintf("&%d:%s", p.slot, p.path)
		k.names[address.Interface()], k.pointers[name], k.queue = name, address, append(k.queue, p)
	}
}

func (k *walker) parts(p cell) {
	switch v := p.value; v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			part := p.part("."+field.Name, reflect.NewAt(field.Type, value.Addr().UnsafePointer()).Elem())
			if !field.Anonymous || value.Kind() != reflect.Struct {
				k.visit(part)
			} else if part.path = p.path; !isOurs(field.Type) {
				k.parts(part)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Len() <= MaxVariables/4; i++ {
			segment, slot := k.key(p, reflect.ValueOf(i))
			k.visit(cell{slot, p.path + segment, v.Index(i), p.store})
		}
	case reflect.Map:
		k.entries(p)
	default: // what a pointer leads to
		k.visit(p.part("[0]", v))
	}
}

// isOurs reports whether a type is simulate's or Go's own business, and no part of the game.
// The rows lead to the engine's pools, which hold pointers as bytes: to set those would corrupt the heap.
func isOurs(t reflect.Type) bool {
	return t == reflect.TypeFor[world.Context]() || t == reflect.TypeFor[nativeRows]() ||
		t.PkgPath() == "sync" || strings.HasPrefix(t.PkgPath(), "simulate.example/simulate/internal/model/")
}

func (k *walker) visit(p cell) {
	if p.value.Kind() == reflect.Interface && !p.value.IsNil() && p.value.Elem().Kind() != reflect.Pointer {
		p = p.copyOf("", p.value.Elem(), p.value.Set)
	}
	text := k.describe(p.value)
	if text == "" {
		return
	}
	if wanted := k.wanted[Variable{Slot: p.slot, Path: p.path}]; wanted != "" && wanted != text {
		k.assign(p.value, wanted)
		p.store()
	}
	k.listed = append(k.listed, Variable{p.slot, p.path, text})
	switch v := pointerIn(p.value); v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			k.enter(p.part("", v.Elem()))
		}
	case reflect.Struct, reflect.Slice, reflect.Array, reflect.Map:
		k.enter(p)
	}
}

func pointerIn(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		return v.Elem()
	}
	return v
}

// describe is a value's text, or empty if it is not listed.
func (k *walker) describe(v reflect.Value) string {
	switch v = pointerIn(v); {
	case isOurs(v.Type()), v.Kind() == reflect.Pointer && isOurs(v.Type().Elem()):
		return ""
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	}
	switch v.Kind() {
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Slice, reflect.Array:
		return fmt.Sprint("list ", v.Len())
	case reflect.Struct, reflect.Map:
		return "{}"
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return "null"
		}
		return cmp.Or(k.names[v.Interface()], "{}")
	}
	return ""
}

// assign reverses describe. A text that does not suit the value leaves it as it was.
func (k *walker) assign(v reflect.Value, text string) {
	switch target := k.pointers[text]; {
	case text == "null":
		v.SetZero()
	case target.IsValid() && target.Type().AssignableTo(v.Type()):
		v.Set(target)
	case v.Kind() == reflect.Pointer && text == "{}":
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() == reflect.Slice:
		if length, err := strconv.Atoi(strings.TrimPrefix(text, "list ")); err == nil && length >= 0 {
			resized := reflect.MakeSlice(v.Type(), length, length)
			reflect.Copy(resized, v)
			v.Set(resized)
		}
	case v.Kind() == reflect.String:
		if unquoted, err := strconv.Unquote(text); err == nil {
			v.SetString(unquoted)
		}
	case v.Kind() == reflect.Bool, v.CanInt(), v.CanUint(), v.CanFloat():
		_, _ = fmt.Sscan(text, v.Addr().Interface())
	}
}

// key is the last part of the path to an element, and the slot that the element belongs to.
func (k *walker) key(of cell, key reflect.Value) (segment string, slot int) {
	owner, owned := k.owners[key.Interface()]
	switch key = pointerIn(key); {
	case owned && of.slot == NoBody && key.Kind() == reflect.String:
		return "[id]", owner
	case owned && of.slot == NoBody:
		return "[body]", owner
	}
	return "[" + strings.ReplaceAll(url.QueryEscape(k.describe(key)), ".", "%2E") + "]", of.slot
}

// entries adds and deletes a map's keys as wanted, and visits its values in a fixed order.
func (k *walker) entries(p cell) {
	m := p.value
	for v, text := range k.wanted {
		if key := k.keyOf(p, v); key.IsValid() && text == "" {
			m.SetMapIndex(key, reflect.Value{})
		} else if key.IsValid() && !m.MapIndex(key).IsValid() {
			if m.IsNil() {
				m.Set(reflect.MakeMap(m.Type()))
				p.store()
			}
			m.SetMapIndex(key, reflect.Zero(m.Type().Elem()))
		}
	}
	var entries []cell
	for key, value := range m.Seq2() {
		// Keys that are structs or strange pointers have no text to tell them apart.
		if segment, slot := k.key(p, key); slot != p.slot || k.describe(key) != "{}" {
			entry := p.copyOf(segment, value, func(changed reflect.Value) { m.SetMapIndex(key, changed) })
			entry.slot = slot
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b cell) int { return cmp.Or(cmp.Compare(a.slot, b.slot), cmp.Compare(a.path, b.path)) })
	for _, entry := range entries {
		k.visit(entry)
	}
}

// keyOf reverses key, for a variable that is an element of the map in a cell.
func (k *walker) keyOf(p cell, v Variable) (none reflect.Value) {
	segment, found := strings.CutPrefix(v.Path, p.path+"[")
	if !found || strings.Index(segment, "]") != len(segment)-1 {
		return none
	}
	key := reflect.New(p.value.Type().Key()).Elem()
	for candidate, slot := range k.owners {
		if value := reflect.ValueOf(candidate); slot == v.Slot && value.Type().AssignableTo(key.Type()) {
			if its, owner := k.key(p, value); its == "["+segment && owner == v.Slot {
				return value
			}
		}
	}
	text, _ := url.QueryUnescape(strings.TrimSuffix(segment, "]")) // the test below finds a bad one
	k.assign(key, text)
	if its, slot := k.key(p, key); its != "["+segment || slot != v.Slot {
		return none
	}
	return key
}

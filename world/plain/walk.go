package plain

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/world"
)

// maxFields is the most that a row holds.
const maxFields = 64

// losslessTypes has the wire type of each kind of value that can be carried.
var losslessTypes = map[reflect.Kind]world.Type{
	reflect.Bool: world.Bool, reflect.Float32: world.F32, reflect.Float64: world.F64,
	reflect.Int8: world.I8, reflect.Int16: world.I16, reflect.Int32: world.I32, reflect.Int64: world.F64, reflect.Int: world.F64,
	reflect.Uint8: world.U8, reflect.Uint16: world.U16, reflect.Uint32: world.U32, reflect.Uint64: world.F64, reflect.Uint: world.F64,
}

// walker lists the fields of a struct type.
type walker struct {
	synced []string
	types  map[string]world.Type

	fields              []field
	unsynced, leftAlone []string
}

func (w *walker) walkStruct(t reflect.Type) error {
	if t.Kind() != reflect.Struct {
		return fmt.Errorf("%v is not a struct", t)
	}
	return w.walk(t, "", 0, "")
}

// walk gets the wire type that the nearest path around this one was given, if any.
func (w *walker) walk(t reflect.Type, path string, offset uintptr, wire world.Type) error {
	named := slices.ContainsFunc(w.synced, func(s string) bool { return within(s, path) })
	if w.synced != nil && !named && !slices.ContainsFunc(w.synced, func(s string) bool { return within(path, s) }) {
		w.unsynced = append(w.unsynced, path)
		return nil
	}
	wire = cmp.Or(w.types[path], wire)
	switch t.Kind() {
	case reflect.Struct:
		for member := range t.Fields() {
			if member.Name == "_" {
				continue
			}
			if err := w.walk(member.Type, join(path, lowerFirstWord(member.Name)), offset+member.Offset, wire); err != nil {
				return err
			}
		}
	case reflect.Array:
		if t.Len() > maxFields && (!named || slices.Contains(w.synced, path)) {
			return fmt.Errorf("%s has %d items, and a row holds %d fields; list what your netcode sends in Synced", path, t.Len(), maxFields)
		}
		for i := range t.Len() {
			if err := w.walk(t.Elem(), join(path, strconv.Itoa(i)), offset+uintptr(i)*t.Elem().Size(), wire); err != nil {
				return err
			}
		}
	default:
		return w.leaf(field{path: path, name: path, kind: t.Kind(), offset: offset, wire: wire, channel: noChannel}, named)
	}
	return nil
}

func (w *walker) leaf(f field, named bool) error {
	if f.kind == reflect.String && f.wire != "" && f.wire != world.Bool {
		f.names = fieldtype.Of(string(f.wire)).Words
	}
	lossless, carried := losslessTypes[f.kind]
	switch {
	case f.kind == reflect.Uint64 && f.wire == "":
		// A generator's state uses all 64 bits, which no one number on the wire holds.
		low, high := f, f
		low.name, low.wire, low.half = f.name+".low", world.U32, true
		high.name, high.wire, high.half, high.shift = f.name+".high", world.U32, true, 32
		w.fields = append(w.fields, low, high)
	case carried || f.names != nil:
		f.wire = cmp.Or(f.wire, lossless)
		w.fields = append(w.fields, f)
	case f.kind == reflect.String && w.synced != nil:
		return fmt.Errorf("%s is a string; list its values in Types, with world.Names", f.path)
	case named:
		return fmt.Errorf("%s is a %v, so it cannot be carried; keep it in numbers, booleans, structs and arrays", f.path, f.kind)
	case f.kind != reflect.Func:
		w.leftAlone = append(w.leftAlone, f.path)
	}
	if len(w.fields) > maxFields {
		return fmt.Errorf("%s is past the %d fields that a row holds; list what your netcode sends in Synced", f.path, maxFields)
	}
	return nil
}

// within reports whether a path is another, or lies under it.
func within(path, outer string) bool {
	return outer == "" || strings.HasPrefix(path+".", outer+".")
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

// lowerFirstWord turns OnGround, VX and HPBar into onGround, vx and hpBar.
func lowerFirstWord(name string) string {
	letters := []rune(name)
	for i, letter := range letters {
		if !unicode.IsUpper(letter) || i > 0 && i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
			break
		}
		letters[i] = unicode.ToLower(letter)
	}
	return string(letters)
}

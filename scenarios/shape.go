package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
)

// shape ties a part of the file to a Go value. One tree of shapes reads a
// scenario, lists its settings and describes it to editors, so they cannot disagree.
type shape struct {
	read func(*node)
	// show adds the value's settings under a dotted path.
	show func(path string, into map[string]string)
	// schema returns its JSON Schema.
	schema func() object
	// keys are the names of a section's keys.
	keys []string
}

type object = map[string]any

// key is one entry of a section.
type key struct {
	name  string
	shape shape
	help  string
}

// section is a mapping with fixed keys. They are read in the order given here,
// so a later one may depend on an earlier.
func section(keys ...key) shape {
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	return shape{
		keys: names,
		read: func(n *node) {
			for _, entry := range n.entries() {
				if !slices.Contains(names, entry.key) && !n.doc.full() {
					n.doc.fail(entry.place, "%s", unknownKey(entry.key, keys))
				}
			}
			for _, k := range keys {
				if entry := n.child(k.name); entry != nil && n.isMapping() {
					k.shape.read(entry)
				}
			}
		},
		show: func(path string, into map[string]string) {
			for _, k := range keys {
				k.shape.show(join(path, k.name), into)
			}
		},
		schema: func() object {
			properties := object{}
			for _, k := range keys {
				property := k.shape.schema()
				property["description"] = k.help
				properties[k.name] = property
			}
			return object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
		},
	}
}

// unknownKey also finds a key that was written beside its section and not in it.
func unknownKey(name string, keys []key) string {
	if before, _, glued := strings.Cut(name, ":"); glued {
		return fmt.Sprintf("unknown key %.100q; put a space after %.100q", name, before+":")
	}
	var known []string
	for _, k := range keys {
		if slices.Contains(k.shape.keys, name) {
			return "unknown key " + strconv.Quote(name) + "; it belongs under " + k.name
		}
		known = append(known, k.name)
	}
	return suggest.Unknown("key", name, known)
}

// list is a sequence of items of one shape.
func list[T any](items *[]T, item func(*T) shape) shape {
	return shape{
		read: func(n *node) {
			*items = nil
			for _, child := range n.items() {
				if n.doc.full() {
					return
				}
				var value T
				item(&value).read(child)
				*items = append(*items, value)
			}
		},
		show: func(path string, into map[string]string) {
			for i := range *items {
				item(&(*items)[i]).show(join(path, strconv.Itoa(i)), into)
			}
		},
		schema: func() object {
			one := item(new(T)).schema()
			return object{"anyOf": []object{{"type": []string{"array", "null"}, "items": one}, one}}
		},
	}
}

// dictionary is a mapping whose keys the user chooses. It adds to a copy of the
// map, which a cohort may share with the scenario.
func dictionary[M ~map[string]T, T any](entries *M, item func(*T) shape) shape {
	return shape{
		read: func(n *node) {
			read := M{}
			maps.Copy(read, *entries)
			for _, child := range n.entries() {
				var value T
				item(&value).read(child)
				read[child.key] = value
				*entries = read
			}
		},
		show: func(path string, into map[string]string) {
			for name, value := range *entries {
				item(&value).show(join(path, name), into)
			}
		},
		schema: func() object {
			return object{"type": []string{"object", "null"}, "additionalProperties": item(new(T)).schema()}
		},
	}
}

// ordered is a dictionary kept in the file's order. item also returns where an entry keeps its name.
func ordered[S ~[]T, T any](entries *S, item func(*T) (*string, shape)) shape {
	return shape{
		read: func(n *node) {
			for _, child := range n.entries() {
				var value T
				name, entry := item(&value)
				*name = child.key
				checkName(child, child.key)
				entry.read(child)
				*entries = append(*entries, value)
			}
		},
		show: func(path string, into map[string]string) {
			for _, value := range *entries {
				name, entry := item(&value)
				entry.show(join(path, *name), into)
			}
		},
		schema: func() object {
			_, entry := item(new(T))
			return object{"type": "object", "additionalProperties": entry.schema()}
		},
	}
}

// optional is a value that stays nil unless it is written.
func optional[T any](pointer **T, value func(*T) shape) shape {
	return shape{
		read: func(n *node) {
			*pointer = new(T)
			value(*pointer).read(n)
		},
		show: func(path string, into map[string]string) {
			if *pointer != nil {
				value(*pointer).show(path, into)
			}
		},
		schema: value(new(T)).schema,
	}
}

// orShort lets a single value stand for a mapping.
func (long shape) orShort(short shape) shape {
	return shape{
		read: func(n *node) {
			if n.isMapping() || n.null() {
				long.read(n)
			} else {
				short.read(n)
			}
		},
		show:   long.show,
		keys:   long.keys,
		schema: func() object { return object{"anyOf": []object{short.schema(), long.schema()}} },
	}
}

// then runs a further step on a value that was read without a mistake.
func (s shape) then(step func(*node)) shape {
	read := s.read
	s.read = func(n *node) {
		before := len(n.doc.problems)
		if read(n); len(n.doc.problems) == before && !n.doc.full() {
			step(n)
		}
	}
	return s
}

// require makes a section's key compulsory.
func (s shape) require(name, example string) shape {
	read, schema := s.read, s.schema
	s.read = func(n *node) {
		if read(n); n.child(name) == nil && (n.isMapping() || n.null()) {
			n.fail("%q is missing; add it, such as `%s: %s`", name, name, example)
		}
	}
	s.schema = func() object {
		described := schema()
		described["required"] = []string{name}
		return described
	}
	return s
}

// atMost refuses a long list or dictionary before reading any of it.
func (s shape) atMost(limit int) shape {
	read := s.read
	s.read = func(n *node) {
		if len(n.children) > limit {
			n.fail("has %d entries, past the limit of %d; remove some", len(n.children), limit)
			return
		}
		read(n)
	}
	return s
}

// shownIf leaves a value out of the settings when it says nothing.
func (s shape) shownIf(shown bool) shape {
	if !shown {
		s.show = func(string, map[string]string) {}
	}
	return s
}

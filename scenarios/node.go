package scenarios

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// node is one value of a scenario, which knows where it was written.
type node struct {
	doc *document
	place
	// path is the dotted path to the value, and key its last part.
	path, key string
	kind      yaml.Kind
	tag, text string
	// bare says that a single value was written with no quotes or tag.
	bare     bool
	children []*node
}

// fail notes a mistake in the value. Reading goes on, so that all are reported at once.
func (n *node) fail(format string, args ...any) {
	if n.path == "" {
		n.doc.fail(n.place, format, args...)
		return
	}
	n.doc.fail(n.place, "%s: %s", printable(n.path), fmt.Sprintf(format, args...))
}

// printable keeps a user's text from steering the terminal or filling it.
func printable(text string) string {
	quoted := fmt.Sprintf("%.200q", text)
	return quoted[1 : len(quoted)-1]
}

func (n *node) null() bool { return n.kind == yaml.ScalarNode && n.tag == "!!null" }

func (n *node) isMapping() bool { return n.kind == yaml.MappingNode }

// want notes that the value is not of the right kind.
func (n *node) want(what string) {
	found := fmt.Sprintf("%.60q", n.text)
	switch {
	case n.isMapping():
		found = "keys and values"
	case n.kind == yaml.SequenceNode:
		found = "a list"
	case n.null():
		found = "nothing"
	}
	n.fail("expected %s, found %s", what, found)
}

// scalar returns the value's text, or "" if it is not a single value.
func (n *node) scalar() string {
	if n.null() {
		return ""
	}
	return strings.TrimSpace(n.text)
}

// entries returns a mapping's values. A section with nothing under it has none.
func (n *node) entries() []*node {
	if n.doc.full() {
		return nil
	}
	if !n.isMapping() && !n.null() {
		n.want("keys and values, such as {key: value}")
		return nil
	}
	return n.children
}

// items returns a list's values. One value alone is a list of one.
func (n *node) items() []*node {
	if n.kind == yaml.SequenceNode || n.null() {
		return n.children
	}
	return []*node{n}
}

// child returns the value under a key or at an index, or nil.
func (n *node) child(key string) *node {
	for i, child := range n.children {
		if child.key == key || n.kind == yaml.SequenceNode && key == strconv.Itoa(i) {
			return child
		}
	}
	return nil
}

// exactlyOne notes a mistake unless the mapping has just one of some keys.
func (n *node) exactlyOne(keys ...string) {
	found := 0
	for _, key := range keys {
		if n.child(key) != nil {
			found++
		}
	}
	if found != 1 {
		n.fail("needs exactly one of %s", strings.Join(keys, ", "))
	}
}

func (n *node) notePlaces(into map[string]place) {
	into[n.path] = n.place
	for _, child := range n.children {
		child.notePlaces(into)
	}
}

package scenarios

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"simulate.example/simulate/internal/base/suggest"
)

// shorthands has the key that a section's short form stands for, so that
// `network.loss=5%` over `network: mobile` keeps the rest of the preset.
var shorthands = map[string]string{"network": "preset", "epsilon": "default"}

// override lays one "dotted.key=value" over the document's root.
func (n *node) override(text string) {
	at := place{source: "--set " + printable(text)}
	path, value, ok := strings.Cut(text, "=")
	keys := strings.Split(strings.TrimSpace(path), ".")
	if !ok || slices.Contains(keys, "") || len(keys) > maxDepth {
		n.doc.fail(at, "write KEY=VALUE, such as network.rtt=100ms")
		return
	}
	// A plain game's fields have dots in their names.
	if i := slices.Index(keys, "epsilon"); i > 0 && keys[0] != "params" && keys[i-1] == "prediction" && i+2 < len(keys) {
		keys = append(keys[:i+1], strings.Join(keys[i+1:], "."))
	}
	for i, key := range keys {
		if n.kind == yaml.ScalarNode {
			n.expand()
		}
		child := n.child(key)
		if child == nil && !n.isMapping() {
			var known []string
			for _, item := range n.children {
				known = append(known, printable(item.key))
			}
			n.doc.fail(at, "%s: %s", printable(n.path), suggest.Unknown("item", key, known))
			return
		}
		if child == nil {
			child = &node{doc: n.doc, place: at, path: join(n.path, key), key: key, kind: yaml.MappingNode}
			n.children = append(n.children, child)
		}
		if i == len(keys)-1 {
			n.replace(child, n.doc.parse(at, child.path, []byte(value)))
		}
		n = child
	}
}

// expand turns a single value into a mapping that keys can be added to.
func (n *node) expand() {
	if key, ok := shorthands[n.key]; ok && !n.null() && !strings.HasPrefix(n.path, "params.") {
		short := *n
		short.key, short.path = key, join(n.path, key)
		n.children = []*node{&short}
	}
	n.kind, n.tag, n.text = yaml.MappingNode, "!!map", ""
}

// replace swaps a child for another value, or removes it for nil or null.
func (n *node) replace(child, with *node) {
	i := slices.Index(n.children, child)
	if with == nil || with.null() {
		n.children = slices.Delete(n.children, i, i+1)
		return
	}
	with.key = child.key
	n.children[i] = with
}

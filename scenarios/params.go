package scenarios

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

func params(values *map[string]any) shape {
	return dictionary(values, func(value *any) shape {
		return scalar(value, object{}, (*node).plain, func(value any) string {
			encoded, _ := json.Marshal(value) // plain returns only what encodes
			return string(encoded)
		})
	}).atMost(maxEntries)
}

// Params have no types to catch these. Each would reach the world as something that was not meant.
var (
	switchWord  = regexp.MustCompile(`^(?i:yes|no|on|off)$`)
	commaNumber = regexp.MustCompile(`^[-+]?\d+(,\d+)+(\.\d+)?$`)
	// strayKey is what is left of {size:40}, or of {size: 1,5}.
	strayKey = regexp.MustCompile(`:|^[\d.]+$`)
)

// plain returns the value as encoding/json would decode it.
func (n *node) plain() any {
	switch {
	case n.isMapping():
		entries := map[string]any{}
		for _, child := range n.children {
			entries[child.key] = child.plain()
		}
		return entries
	case n.kind == yaml.SequenceNode:
		items := []any{}
		for _, child := range n.children {
			items = append(items, child.plain())
		}
		return items
	case n.null():
		if n.text == "" && strayKey.MatchString(n.key) {
			n.fail("has no value; put a space after each colon, and write numbers with no comma, such as 1.5 or 1000")
		}
		return nil
	case n.tag == "!!bool":
		return strings.EqualFold(n.text, "true")
	case n.tag == "!!int" || n.tag == "!!float":
		return n.plainNumber()
	case n.bare && switchWord.MatchString(n.text):
		n.fail("%s is ambiguous; write true or false, or put it in quotes to keep it as text", n.text)
	case n.bare && commaNumber.MatchString(n.text):
		n.fail("%.60s is ambiguous; write a number with no comma, such as 1.5 or 1000, or a list in [ ]", n.text)
	}
	return n.text
}

func (n *node) plainNumber() float64 {
	// The YAML library takes 040 for octal, which no other key of a scenario does.
	value, decimal := parseNumber(n.text)
	if decimal {
		return value
	}
	err := (&yaml.Node{Kind: yaml.ScalarNode, Value: n.text}).Decode(&value)
	if _, notJSON := json.Marshal(value); errors.Join(err, notJSON) != nil {
		n.want("a finite number")
	}
	return value
}

package scenarios

import (
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
)

var warnings = []string{"hidden-state", "order-sensitive", "server-only", "unfilled-pose", "overflow", "per-frame", "query-cap", "proxy", "inexact-restore"}

// warning is an entry of check.allow: a kind in any letter case, and for two kinds, a name after a colon.
func warning(entry *string) shape {
	schema := object{"anyOf": []object{{"enum": warnings}, {"type": "string", "pattern": "^(hidden-state|overflow):.+$"}}}
	return scalar(entry, schema, func(n *node) string {
		given, name, narrowed := strings.Cut(n.scalar(), ":")
		kind, name := strings.ToLower(strings.TrimSpace(given)), strings.TrimSpace(name)
		switch {
		case kind == "":
			n.want("one of " + strings.Join(warnings, ", ") + ", or hidden-state:VARIABLE with no space after the colon")
		case !slices.Contains(warnings, kind):
			n.fail("%s", suggest.Unknown("warning", given, warnings))
		case !narrowed:
		case kind != "hidden-state" && kind != "overflow":
			n.fail("only hidden-state takes a variable, and only overflow a field; write %s alone", kind)
		case name == "" || len(name) > maxTextBytes:
			n.fail("needs a name of 1 to %d bytes after the colon, as in hidden-state:contactCache", maxTextBytes)
		default:
			return kind + ":" + name
		}
		return kind
	}, func(text string) string { return text })
}
